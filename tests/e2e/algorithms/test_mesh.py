"""`mesh`: constrained Delaunay triangulation, breaklines, contours and rasters."""

import numpy as np
import pytest
from harness import (
    CASES_DIRECTORY,
    assert_contains,
    group_by_field,
    read_features,
    read_report_problems,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from oracle import assert_coverage, assert_partition, get_geometries, get_parts
from osgeo import gdal
from rasters import read_raster
from shapely.affinity import rotate
from shapely.geometry import LineString, MultiLineString, Point, Polygon, box


def test_mesh_preserves_holes_and_interpolates_z(tmp_path, output_path):
    def compute_z(x, y):
        return 0.1 * x - 0.2 * y

    parcel = box(500, 500, 540, 530) - box(515, 510, 525, 520)
    corners = [(500, 500), (540, 500), (540, 530), (500, 530)]
    near_boundary, interior, in_hole = (520, 500 + 5e-7), (508, 515), (520, 515)
    coordinates = [*corners, near_boundary, interior, interior, in_hole]
    results = run_algorithm(
        "mesh",
        INPUT=write_layer(
            tmp_path / "in.geojson", [Point(x, y, compute_z(x, y)) for x, y in coordinates]
        ),
        PARCELS=write_layer(tmp_path / "parcels.gpkg", [parcel]),
        OUTPUT=output_path,
    )
    triangles = read_features(results["OUTPUT"])
    assert_partition(get_geometries(triangles), parcel)
    assert_coverage(get_geometries(triangles), parcel.length)
    for triangle in triangles:
        vertices = get_parts(triangle.geometry)[0].exterior.coords
        assert [z for _, _, z in vertices] == pytest.approx(
            [compute_z(x, y) for x, y, _ in vertices]
        )
        assert triangle["area_m2"] == pytest.approx(triangle.geometry.area)
        # Without snapping, the site near the boundary would create a sliver.
        assert triangle["min_angle"] > 10
    site_ids = {triangle[f"site_{number}"] for triangle in triangles for number in (1, 2, 3)}
    assert site_ids == {0, 1, 2, 3, 4, 5, None}
    assert results["DUPLICATE_SITES"] == 1
    assert results["SITES_OUTSIDE"] == 1


def test_mesh_without_parcels_triangulates_convex_hull_in_geographic_crs(tmp_path, output_gpkg):
    coordinates = [(9, 60), (9.002, 60), (9.001, 60.001)]
    sites = write_layer(tmp_path / "in.gpkg", map(Point, coordinates), 4326)
    [triangle] = read_features(run_algorithm("mesh", INPUT=sites, OUTPUT=output_gpkg)["OUTPUT"])
    assert triangle.geometry.equals(Polygon(coordinates))
    # The base and the height are both 111.5 m, so the apex angle is 2 atan(1/2).
    assert triangle["area_m2"] == pytest.approx(111.5**2 / 2, rel=1e-3)
    assert triangle["min_angle"] == pytest.approx(53.13, abs=0.2)


def test_mesh_without_parcels_rejects_collinear_sites(tmp_path, output_gpkg):
    points = [Point(500 + 0.1 * index, 500 + 0.3 * index) for index in range(5)]
    sites = write_layer(tmp_path / "in.gpkg", points)
    assert_contains(
        run_expecting_error("mesh", INPUT=sites, OUTPUT=output_gpkg), "INPUT", "PARCELS"
    )


def test_mesh_triangulates_parcel_without_sites(output_gpkg):
    parcels = CASES_DIRECTORY / "03_few_sites_parcels.geojson"
    sites = CASES_DIRECTORY / "03_few_sites_sites.geojson"
    results = run_algorithm("mesh", INPUT=sites, PARCELS=parcels, OUTPUT=output_gpkg)
    triangles_by_parcel = group_by_field(read_features(results["OUTPUT"]))
    for parcel in read_features(parcels):
        assert_partition(get_geometries(triangles_by_parcel[parcel.id]), parcel.geometry)


@pytest.mark.parametrize("has_parcels", [True, False])
def test_mesh_of_scatter_boundary_points_has_no_slivers(tmp_path, output_gpkg, has_parcels):
    parcel = rotate(box(412_000, 5_623_000, 412_230, 5_623_047), 27)
    parcels = write_layer(tmp_path / "in.gpkg", [parcel])
    sample = run_algorithm(
        "scatter", INPUT=parcels, SPACING=8, BOUNDARY="single", OUTPUT=output_gpkg
    )
    parameters = {"PARCELS": parcels} if has_parcels else {}
    results = run_algorithm("mesh", INPUT=sample["OUTPUT"], OUTPUT=output_gpkg, **parameters)
    triangles = read_features(results["OUTPUT"])
    assert_partition(get_geometries(triangles), parcel)
    # A maximal Poisson-disk sample gives 30° in the interior; the boundary is allowed less.
    assert min(triangle["min_angle"] for triangle in triangles) >= 20


def test_mesh_fails_if_snapping_collapses_the_only_parcel(tmp_path, output_gpkg):
    error_message = run_expecting_error(
        "mesh",
        INPUT=write_layer(tmp_path / "in.gpkg", [Point(500, 500)]),
        PARCELS=write_layer(tmp_path / "parcels.gpkg", [box(500, 500, 501, 501)]),
        SNAP=2,
        OUTPUT=output_gpkg,
    )
    assert "SNAP" in error_message


def write_square_sites(tmp_path, extra_coordinates=(), epsg=25832):
    """Writes the corners of box(500, 500, 600, 600) at the elevation 10."""
    corners = [(x, y, 10) for x in (500, 600) for y in (500, 600)]
    return write_layer(tmp_path / "in.gpkg", map(Point, [*corners, *extra_coordinates]), epsg)


def read_vertex_elevations(uri):
    """Returns Z by (x, y), rounded to micrometers. Asserts that the surface is continuous."""
    vertices = {
        (round(x, 6), round(y, 6), round(z, 6))
        for triangle in read_features(uri)
        for x, y, z in get_parts(triangle.geometry)[0].exterior.coords
    }
    elevations = {(x, y): z for x, y, z in vertices}
    assert len(elevations) == len(vertices)
    return elevations


def test_mesh_nodes_breaklines_and_reports_conflicts(tmp_path, output_gpkg):
    lines = [
        LineString([(510, 550, 20), (590, 550, 28)]),
        MultiLineString([[(530, 510, 22), (530, 590, 22)], [(570, 510, 16), (570, 590, 16)]]),
        Point(550, 520, 0),
    ]
    results = run_algorithm(
        "mesh",
        INPUT=write_square_sites(tmp_path, [(550, 550, 11), (550, 551, 12)]),
        BREAKLINES=write_layer(tmp_path / "lines.gpkg", lines),
        OUTPUT=output_gpkg,
        REPORT=output_gpkg,
    )
    triangles = get_geometries(read_features(results["OUTPUT"]))
    assert_partition(triangles, box(500, 500, 600, 600))
    assert_coverage(triangles, 400)
    assert not any(line.crosses(triangle) for line in lines[:1] for triangle in triangles)
    assert not any(line.crosses(triangle) for line in lines[1].geoms for triangle in triangles)
    elevations = read_vertex_elevations(results["OUTPUT"])
    # The lines agree at x = 530, a site is at x = 550, and the lines have 26 and 16 at x = 570.
    assert [elevations[x, 550] for x in (510, 530, 550, 570, 590)] == [20, 22, 24, 21, 28]
    assert elevations[550, 551] == 12
    _skipped, site_conflict, line_conflict = read_features(results["REPORT"])
    assert_contains(site_conflict["detail"], "(550, 550)", "breakline 1", "site 5")
    assert_contains(line_conflict["detail"], "(570, 550)", "breakline 1", "breakline 2", "26", "16")
    assert (results["ELEVATION_CONFLICTS"], results["SKIPPED"]) == (2, 1)


def test_mesh_clips_breaklines_to_parcels_and_interpolates_along_them(tmp_path, output_gpkg):
    """The surface is a roof with its ridge at y = 550. The second line is draped on it."""
    lines = [
        "LINESTRING Z (500 550 20, 600 550 20)",
        "LINESTRING (530 530, 535 540)",
        "LINESTRING Z (500 500 10, 600 500 10)",
    ]
    parcels = [box(520, 520, 550, 580), box(550, 520, 580, 580)]
    results = run_algorithm(
        "mesh",
        INPUT=write_square_sites(tmp_path),
        PARCELS=write_layer(tmp_path / "parcels.gpkg", parcels),
        BREAKLINES=write_layer(tmp_path / "lines.gpkg", lines),
        OUTPUT=output_gpkg,
    )
    assert_coverage(get_geometries(read_features(results["OUTPUT"])), 240)
    elevations = read_vertex_elevations(results["OUTPUT"])
    assert {(520, 550), (550, 550), (580, 550), (535, 540)} < set(elevations)
    assert elevations == pytest.approx({(x, y): 20 - abs(y - 550) / 5 for x, y in elevations})
    assert results["SKIPPED"] == 1


def test_mesh_converts_breakline_polygons_to_crs_and_z_unit_of_sites(tmp_path, output_gpkg):
    """EPSG:2264 is EPSG:32119 in US survey feet."""
    corners = [(1_443_000 + x, 541_000 + y, 0) for x in (0, 900) for y in (0, 900)]
    outline = Polygon([(439_900, 165_000, 12), (440_000, 165_000, 12), (440_000, 165_100, 24)])
    results = run_algorithm(
        "mesh",
        INPUT=write_layer(tmp_path / "in.gpkg", map(Point, corners), 2264),
        BREAKLINES=write_layer(tmp_path / "lines.gpkg", [outline], 32119),
        OUTPUT=output_gpkg,
    )
    elevations = read_vertex_elevations(results["OUTPUT"])
    assert sorted(elevations.values()) == pytest.approx([0] * 4 + [39.37, 39.37, 78.74])


def test_mesh_removes_triangles_beyond_max_edge_length_in_meters(tmp_path, output_gpkg):
    """The sites form a U, 10 feet apart. A diagonal is 4.3 m long."""
    coordinates = [
        (1_443_000 + 10 * i, 541_000 + 10 * j)
        for i in range(7)
        for j in range(5)
        if j < 2 or i < 2 or i > 4
    ]
    sites = write_layer(tmp_path / "in.gpkg", map(Point, coordinates), 2264)
    results = run_algorithm(
        "mesh", INPUT=sites, MAX_EDGE_LENGTH=4.4, OUTPUT=output_gpkg, REPORT=output_gpkg
    )
    triangles = get_geometries(read_features(results["OUTPUT"]))
    # The U has 12 squares, and one triangle in each inner corner.
    assert [triangle.area for triangle in triangles] == [50] * 26
    assert results["LONG_TRIANGLES"] == 7
    assert read_report_problems(results) == [(None, "long triangle")]
    message = run_expecting_error("mesh", INPUT=sites, MAX_EDGE_LENGTH=3, OUTPUT=output_gpkg)
    assert "MAX_EDGE_LENGTH" in message


def test_mesh_writes_exact_contours_and_raster_of_pyramid(tmp_path, output_gpkg):
    results = run_algorithm(
        "mesh",
        INPUT=write_square_sites(tmp_path, [(550, 550, 20)]),
        CONTOUR_INTERVAL=2.5,
        CELL_SIZE=4,
        OUTPUT=output_gpkg,
        CONTOURS=output_gpkg,
        SURFACE=tmp_path / "surface.tif",
    )
    contours = read_features(results["CONTOURS"])
    levels = [(contour["elevation"], contour["major"]) for contour in contours]
    assert levels == [(10, 0), (12.5, 1), (15, 0), (17.5, 0)]
    for contour in contours:
        inset = 5 * (contour["elevation"] - 10)
        assert contour.geometry.is_closed
        assert contour.geometry.equals(
            box(500 + inset, 500 + inset, 600 - inset, 600 - inset).exterior
        )
        assert {z for _, _, z in contour.geometry.coords} == {contour["elevation"]}
    assert gdal.Open(results["SURFACE"]).GetGeoTransform() == (500, 4, 0, 600, 0, -4)
    distances = np.abs(np.arange(2, 100, 4) - 50)
    expected = 20 - np.maximum.outer(distances, distances) / 5
    np.testing.assert_allclose(read_raster(results["SURFACE"]), expected, rtol=1e-6)


def test_mesh_clips_contours_and_raster_to_parcels(tmp_path, output_gpkg):
    parcels = [box(500, 500, 540, 600), box(560, 500, 600, 600)]
    coordinates = [(x, y, y / 10) for x in (500, 600) for y in (500, 600)]
    results = run_algorithm(
        "mesh",
        INPUT=write_layer(tmp_path / "in.gpkg", map(Point, coordinates)),
        PARCELS=write_layer(tmp_path / "parcels.gpkg", parcels),
        OUTPUT=output_gpkg,
        CONTOURS=output_gpkg,
        SURFACE=tmp_path / "surface.tif",
    )
    contours_by_parcel = group_by_field(read_features(results["CONTOURS"]))
    for parcel_id in (1, 2):
        contours = contours_by_parcel[parcel_id]
        assert [contour["elevation"] for contour in contours] == [50 + i / 2 for i in range(21)]
        assert [contour.geometry.length for contour in contours] == pytest.approx([40] * 21)
    is_nodata = np.isnan(read_raster(results["SURFACE"]))
    assert (is_nodata == [[200 <= column < 300 for column in range(500)]]).all()


@pytest.mark.parametrize(
    ("apex", "parameters", "expected_terms"),
    [
        ((550, 550), {"CONTOURS": "contours.gpkg"}, ["CONTOURS", "Z values"]),
        ((550, 550), {"SURFACE": "surface.tif"}, ["SURFACE", "Z values"]),
        ((550, 550, 1e6), {"CONTOURS": "contours.gpkg"}, ["CONTOUR_INTERVAL", "limit"]),
        ((550, 550, 0), {"SURFACE": "surface.tif"}, ["CELL_SIZE", "limit"]),
    ],
)
def test_mesh_rejects_impossible_surface_outputs(
    tmp_path, output_gpkg, apex, parameters, expected_terms
):
    coordinates = [point[: len(apex)] for point in [(500, 500, 0), (600, 500, 0), apex]]
    shapefile = write_layer(tmp_path / "in.shp", map(Point, coordinates))
    outputs = {name: tmp_path / file_name for name, file_name in parameters.items()}
    message = run_expecting_error(
        "mesh",
        INPUT=shapefile,
        CONTOUR_INTERVAL=0.001,
        CELL_SIZE=0.001,
        OUTPUT=output_gpkg,
        **outputs,
    )
    assert_contains(message, *expected_terms)
