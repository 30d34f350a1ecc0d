"""`cutfill`: volumes between a surface and a design surface or a level."""

import numpy as np
import pytest
from harness import (
    DATA_DIRECTORY,
    assert_contains,
    create_crs,
    read_features,
    read_geometries,
    read_report_problems,
    requires_shared_data,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from oracle import assert_partition, get_geometries
from osgeo import gdal, osr
from rasters import read_raster
from shapely.geometry import LineString, MultiPolygon, Point, Polygon, box

X0, Y0 = 412_000, 5_623_000
METERS_PER_US_FOOT = 1200 / 3937

# QGIS 3.22 drops the vertical part of some compound CRSs when it opens a layer.
requires_compound_crs = pytest.mark.min_qgis_version(33800)


def make_pyramid(x=X0, y=Y0, base_z=200):
    """Returns the four faces of a pyramid with sides of 100 and a height of 30."""
    corners = [(x + dx, y + dy, base_z) for dx, dy in [(0, 0), (100, 0), (100, 100), (0, 100)]]
    apex = (x + 50, y + 50, base_z + 30)
    return [Polygon([corners[index - 1], corners[index], apex]) for index in range(4)]


def make_plane(z, x=X0, y=Y0):
    """Returns two triangles that extend beyond the pyramid."""
    a, b, c, d = (
        (*corner, z) for corner in box(x - 9, y - 7, x + 120, y + 130).exterior.coords[:4]
    )
    return [Polygon([a, b, c]), Polygon([a, c, d])]


def compute_pyramid_volumes(height):
    """Returns the cut and the fill for a level at `height` above the base."""
    cut = (100 * (30 - height) / 30) ** 2 * (30 - height) / 3
    return cut, cut - 100**2 * (10 - height)


def get_volumes(results):
    return results["CUT_M3"], results["FILL_M3"]


@pytest.fixture
def pyramid(tmp_path):
    return write_layer(tmp_path / "pyramid.gpkg", make_pyramid())


def test_cutfill_of_pyramid_and_level_is_exact(pyramid, output_path):
    results = run_algorithm("cutfill", INPUT=pyramid, LEVEL=206, OUTPUT=output_path)
    assert get_volumes(results) == pytest.approx(compute_pyramid_volumes(6), rel=1e-9)
    assert results["AREA_M2"] == pytest.approx(100**2, rel=1e-9)
    assert results["BALANCE_LEVEL"] == pytest.approx(210, rel=1e-9)
    assert results["BALANCE_SHIFT"] == pytest.approx(4, rel=1e-9)
    cut, fill = read_features(results["OUTPUT"])
    assert (cut["kind"], fill["kind"]) == ("cut", "fill")
    assert (cut["volume_m3"], fill["volume_m3"]) == pytest.approx(get_volumes(results), rel=1e-9)
    assert (cut["area_m2"], fill["area_m2"]) == pytest.approx((6400, 3600), rel=1e-9)
    assert_partition([cut.geometry], box(X0 + 10, Y0 + 10, X0 + 90, Y0 + 90), 1e-6)
    assert_partition([cut.geometry, fill.geometry], box(X0, Y0, X0 + 100, Y0 + 100), 1e-6)


def test_cutfill_measures_each_parcel_and_reports_missing_coverage(tmp_path, pyramid, output_gpkg):
    parcels = [
        box(X0, Y0, X0 + 50, Y0 + 100),
        box(X0 + 50, Y0, X0 + 150, Y0 + 50),
        box(X0 + 100, Y0 + 50, X0 + 110, Y0 + 60),
    ]
    results = run_algorithm(
        "cutfill",
        INPUT=pyramid,
        DESIGN=write_layer(tmp_path / "design.gpkg", [MultiPolygon(make_plane(206))]),
        PARCELS=write_layer(tmp_path / "parcels.gpkg", parcels, name=["half", "quarter", "beside"]),
        ID_FIELD="name",
        OUTPUT=output_gpkg,
        REPORT=output_gpkg,
    )
    cut, fill = compute_pyramid_volumes(6)
    rows = read_features(results["OUTPUT"])
    assert {(row["parcel_id"], row["kind"]): row["volume_m3"] for row in rows} == pytest.approx(
        {
            ("half", "cut"): cut / 2,
            ("half", "fill"): fill / 2,
            ("quarter", "cut"): cut / 4,
            ("quarter", "fill"): fill / 4,
        },
        rel=1e-9,
    )
    assert [row["balance_z"] for row in rows] == pytest.approx([210] * 4, rel=1e-9)
    assert get_volumes(results) == pytest.approx((0.75 * cut, 0.75 * fill), rel=1e-9)
    assert_partition(get_geometries(rows[:2]), parcels[0], 1e-6)
    assert read_report_problems(results) == [("quarter", "partly covered"), ("beside", "skipped")]


@pytest.mark.parametrize(
    ("crs", "meters_per_unit", "meters_per_z_unit"),
    [
        ("EPSG:2264", METERS_PER_US_FOOT, METERS_PER_US_FOOT),
        pytest.param("EPSG:32119+6360", 1, METERS_PER_US_FOOT, marks=requires_compound_crs),
        pytest.param("EPSG:2264+5703", METERS_PER_US_FOOT, 1, marks=requires_compound_crs),
    ],
)
def test_cutfill_converts_feet(tmp_path, output_gpkg, crs, meters_per_unit, meters_per_z_unit):
    """The design is in meters. EPSG:2264 is EPSG:32119 in US survey feet."""
    x_m, y_m = 440_000, 165_000
    x, y = x_m / meters_per_unit, y_m / meters_per_unit
    source = write_layer(tmp_path / "source.gpkg", make_pyramid(x, y), None)
    ground = tmp_path / "ground.gpkg"
    gdal.VectorTranslate(str(ground), str(source), dstSRS=crs, reproject=False, dim="XYZ")
    design = write_layer(
        tmp_path / "design.gpkg", make_plane(206 * meters_per_z_unit, x_m, y_m), 32119
    )
    expected = np.array(compute_pyramid_volumes(6)) * meters_per_unit**2 * meters_per_z_unit
    for parameters in ({"LEVEL": 206}, {"DESIGN": design}):
        results = run_algorithm("cutfill", INPUT=ground, OUTPUT=output_gpkg, **parameters)
        assert get_volumes(results) == pytest.approx(tuple(expected), rel=1e-9)
        assert results["BALANCE_LEVEL"] == pytest.approx(210, rel=1e-9)


@pytest.mark.parametrize("epsg", [4326, 3857])
def test_cutfill_measures_on_the_ground_in_distorted_crs(tmp_path, output_gpkg, epsg):
    local_crs = create_crs(4326)
    local_crs.SetTM(50, 8, 1, 0, 0)
    transformation = osr.CoordinateTransformation(local_crs, create_crs(epsg))
    faces = [
        Polygon([(*transformation.TransformPoint(x, y)[:2], z) for x, y, z in face.exterior.coords])
        for face in make_pyramid(0, 0)
    ]
    ground = write_layer(tmp_path / "ground.gpkg", faces, epsg)
    results = run_algorithm("cutfill", INPUT=ground, LEVEL=206, OUTPUT=output_gpkg)
    assert get_volumes(results) == pytest.approx(compute_pyramid_volumes(6), rel=1e-6)
    cut, _fill = read_geometries(results["OUTPUT"])
    assert cut.area / sum(face.area for face in faces) == pytest.approx(0.64, rel=1e-4)


def test_cutfill_of_identical_surfaces_is_zero(tmp_path, pyramid, output_gpkg):
    parcels = write_layer(tmp_path / "parcels.gpkg", [box(X0 - 5, Y0, X0 + 60, Y0 + 60)])
    results = run_algorithm(
        "cutfill", INPUT=pyramid, DESIGN=pyramid, PARCELS=parcels, OUTPUT=output_gpkg
    )
    assert get_volumes(results) == (0, 0)
    assert read_features(results["OUTPUT"]) == []


def test_cutfill_triangulates_other_polygons_and_skips_vertical_faces(
    tmp_path, pyramid, output_gpkg
):
    pad = Polygon([(x, y, 206) for x, y in box(X0, Y0, X0 + 100, Y0 + 100).exterior.coords])
    wall = Polygon([(X0, Y0, 200), (X0, Y0 + 100, 200), (X0, Y0 + 100, 206)])
    design = write_layer(tmp_path / "design.gpkg", [wall, None, pad])
    results = run_algorithm("cutfill", INPUT=pyramid, DESIGN=design, OUTPUT=output_gpkg)
    assert get_volumes(results) == pytest.approx(compute_pyramid_volumes(6), rel=1e-9)
    assert (results["SKIPPED"], results["REPAIRED"]) == (2, 1)


def test_cutfill_reads_closed_lines_as_faces(tmp_path, output_gpkg):
    lines = [LineString(face.exterior.coords) for face in make_pyramid()]
    ground = write_layer(tmp_path / "ground.gpkg", [*lines, LineString(lines[0].coords[:3])])
    results = run_algorithm("cutfill", INPUT=ground, LEVEL=206, OUTPUT=output_gpkg)
    assert get_volumes(results) == pytest.approx(compute_pyramid_volumes(6), rel=1e-9)
    assert (results["SKIPPED"], results["REPAIRED"]) == (1, 0)


@pytest.mark.parametrize(
    ("design", "level", "expected_terms"),
    [
        (None, None, ["DESIGN", "LEVEL"]),
        (make_plane(206), 206, ["DESIGN", "LEVEL"]),
        ([box(X0, Y0, X0 + 9, Y0 + 9)], None, ["DESIGN", "Z value"]),
        (make_plane(206) + make_pyramid(), None, ["DESIGN", "overlap"]),
        (make_pyramid(X0 + 100), None, ["DESIGN", "no area in common"]),
    ],
    ids=["neither", "both", "2D", "two surfaces in one layer", "adjacent"],
)
def test_cutfill_rejects_invalid_design(
    tmp_path, pyramid, output_gpkg, design, level, expected_terms
):
    parameters = {"DESIGN": write_layer(tmp_path / "design.gpkg", design)} if design else {}
    parameters |= {"LEVEL": level} if level else {}
    message = run_expecting_error("cutfill", INPUT=pyramid, OUTPUT=output_gpkg, **parameters)
    assert_contains(message, *expected_terms)
    assert not output_gpkg.exists()


@requires_shared_data
def test_cutfill_of_real_survey_matches_fine_raster(tmp_path):
    """The oracle is GDAL's own triangulation and interpolation, on cells of 0.5 feet."""

    def mesh_and_rasterize(name, coordinates):
        points = write_layer(tmp_path / f"{name}.gpkg", map(Point, coordinates), 2264)
        # GDAL's triangulation loses precision far from the origin.
        local_points = write_layer(
            tmp_path / f"{name}_local.gpkg", map(Point, coordinates - [*corner, 0]), 2264
        )
        gdal.Grid(
            str(tmp_path / f"{name}.tif"),
            str(local_points),
            algorithm="linear:radius=0:nodata=-9999",
            outputBounds=[0, 0, *size],
            width=2 * size[0],
            height=2 * size[1],
            outputType=gdal.GDT_Float64,
        )
        elevations = read_raster(tmp_path / f"{name}.tif")
        triangles = run_algorithm("mesh", INPUT=points, OUTPUT=tmp_path / f"{name}_tin.gpkg")
        return triangles["OUTPUT"], np.where(elevations == -9999, np.nan, elevations)

    path = DATA_DIRECTORY / "points/independence_park_pnezd.csv"
    shots = np.loadtxt(path, delimiter=",", usecols=(2, 1, 3), comments=None)
    shots = shots[np.unique(shots[:, :2], axis=0, return_index=True)[1]]
    corner = shots[:, :2].min(axis=0)
    size = np.ceil(shots[:, :2].max(axis=0) - corner).astype(int).tolist()
    ground, ground_raster = mesh_and_rasterize("ground", shots)
    design, design_raster = mesh_and_rasterize("design", shots[::20])
    level = np.nanmean(ground_raster)
    cell_m3 = 0.5**2 * METERS_PER_US_FOOT**3
    for parameters, depths in (
        ({"LEVEL": level}, ground_raster - level),
        ({"DESIGN": design}, ground_raster - design_raster),
    ):
        results = run_algorithm("cutfill", INPUT=ground, OUTPUT=tmp_path / "out.gpkg", **parameters)
        expected = [np.nansum(np.maximum(sign * depths, 0)) * cell_m3 for sign in (1, -1)]
        assert get_volumes(results) == pytest.approx(tuple(expected), rel=5e-4)
        assert results["BALANCE_LEVEL"] == pytest.approx(
            ground_raster[~np.isnan(depths)].mean(), abs=0.001
        )
        for row in read_features(results["OUTPUT"]):
            assert row.geometry.is_valid
            assert row.geometry.area * METERS_PER_US_FOOT**2 == pytest.approx(row["area_m2"])
