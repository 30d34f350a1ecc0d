"""The tessellation algorithms on public data, against brute force, GEOS and QGIS's test suite."""

import csv

import numpy as np
import pytest
from harness import (
    DATA_DIRECTORY,
    group_by_field,
    read_features,
    read_geometries,
    requires_shared_data,
    run_algorithm,
    write_layer,
)
from oracle import assert_coverage, assert_partition, get_coordinates, get_geometries, get_parts
from shapely.geometry import MultiPoint, Point, box
from shapely.ops import unary_union, voronoi_diagram

pytestmark = requires_shared_data

QGIS_SUITE_DIRECTORY = DATA_DIRECTORY / "suites/qgis"
# The eastings include the zone number, so they are about 32 million.
LARGE_COORDINATE_FIELDS = DATA_DIRECTORY / "fields/schleswig_holstein.gpkg"


def assert_each_field_is_coverage(results):
    polygons_by_field = group_by_field(read_features(results["OUTPUT"]))
    for field in read_features(LARGE_COORDINATE_FIELDS):
        polygons = get_geometries(polygons_by_field[field.id])
        assert_coverage(polygons, field.geometry.length)
        assert sum(polygon.area for polygon in polygons) == pytest.approx(
            field.geometry.area, abs=1e-3
        )


def test_locate_in_voronoi_cells_assigns_snow_cholera_deaths_to_nearest_pump(output_gpkg):
    pumps, deaths = (
        DATA_DIRECTORY / "points/snow_pumps.shp",
        DATA_DIRECTORY / "points/snow_deaths.shp",
    )
    tiles = run_algorithm("voronoi", INPUT=pumps, OUTPUT=output_gpkg)["OUTPUT"]
    results = run_algorithm(
        "locate", INPUT=deaths, PARCELS=tiles, ID_FIELD="site_id", OUTPUT=output_gpkg
    )
    rows = read_features(results["OUTPUT"])
    offsets = get_coordinates(read_features(deaths))[:, None] - get_coordinates(
        read_features(pumps)
    )
    nearest_pump_indices = np.linalg.norm(offsets, axis=2).argmin(axis=1)
    assert [row["parcel_id"] for row in rows] == nearest_pump_indices.tolist()
    broad_street_rows = group_by_field(rows)[0]
    assert len(broad_street_rows) == 152
    assert sum(row["COUNT"] for row in broad_street_rows) == 308


def test_voronoi_thiessen_mean_of_meuse_zinc_matches_geos(tmp_path, output_gpkg):
    with (DATA_DIRECTORY / "points/meuse.csv").open() as file:
        samples = list(csv.DictReader(file))
    sites = [Point(float(sample["x"]), float(sample["y"])) for sample in samples]
    zinc = [float(sample["zinc"]) for sample in samples]
    hull = MultiPoint(sites).convex_hull
    results = run_algorithm(
        "voronoi",
        INPUT=write_layer(tmp_path / "sites.gpkg", sites, 28992, zinc=zinc),
        PARCELS=write_layer(tmp_path / "hull.gpkg", [hull], 28992),
        VALUE_FIELD="zinc",
        OUTPUT=output_gpkg,
        SUMMARY=output_gpkg,
    )
    cells = list(voronoi_diagram(MultiPoint(sites)).geoms)
    areas = [(next(cell for cell in cells if cell.contains(site)) & hull).area for site in sites]
    expected_mean = np.average(zinc, weights=areas)
    assert read_features(results["SUMMARY"])[0]["mean"] == pytest.approx(expected_mean, rel=1e-9)


@pytest.mark.parametrize("metric", ["straight", pytest.param("walking", marks=pytest.mark.slow)])
def test_voronoi_of_near_collinear_yield_points_is_valid_coverage(output_gpkg, metric):
    field_path = DATA_DIRECTORY / "fields/sorghum_field.shp"
    sites = DATA_DIRECTORY / "points/sorghum_yield.shp"
    results = run_algorithm(
        "voronoi", INPUT=sites, PARCELS=field_path, METRIC=metric, OUTPUT=output_gpkg
    )
    tiles, field = read_geometries(results["OUTPUT"]), read_geometries(field_path)[0]
    assert_coverage(tiles, field.length)
    assert sum(tile.area for tile in tiles) == pytest.approx(field.area, abs=1e-3)


@pytest.mark.slow
def test_voronoi_of_clustered_sites_in_geographic_crs_is_valid_coverage(tmp_path, output_gpkg):
    with (DATA_DIRECTORY / "points/britain_140k.csv").open() as file:
        rows = list(csv.reader(file))[1:]
    coordinates = np.genfromtxt([",".join(row) for row in rows], delimiter=",")
    coordinates = coordinates[np.isfinite(coordinates).all(axis=1)]
    clip_box = box(-8, 49, 2, 61)
    results = run_algorithm(
        "voronoi",
        INPUT=write_layer(tmp_path / "sites.gpkg", map(Point, coordinates), 4326),
        PARCELS=write_layer(tmp_path / "clip_box.gpkg", [clip_box], 4326),
        OUTPUT=output_gpkg,
    )
    assert results["TILE_COUNT"] == len(np.unique(coordinates, axis=0))
    assert_coverage(read_geometries(results["OUTPUT"]), clip_box.length)


@pytest.mark.parametrize(
    ("algorithm", "sites_file", "expected_name"),
    [
        ("voronoi", "airports.gml", "airportsvoronoidiagram"),
        ("voronoi", "points.gml", "voronoi_buffer_geos312"),
        ("mesh", "multipoints.gml", "multipoint_delaunay"),
        *(
            pytest.param("voronoi", sites_file, expected_name, marks=pytest.mark.slow)
            for sites_file, expected_name in [
                ("points.gml", "voronoi"),
                ("points.gml", "voronoi_buffer"),
                ("points.gml", "voronoi_no_attributes"),
                ("pointsvoronoi1.gml", "pointsvoronoi1diagram"),
                ("custom/voronoi_points_extent_clip.json", "voronoi_polygons_extent_clip"),
            ]
        ),
    ],
)
def test_tessellation_areas_match_qgis_expected_output(
    tmp_path, output_gpkg, algorithm, sites_file, expected_name
):
    expected_polygons = read_geometries(QGIS_SUITE_DIRECTORY / f"expected/{expected_name}.gml")
    region = unary_union(expected_polygons)
    assert_partition(expected_polygons, region, 1e-9 * region.area)
    site_geometries = read_geometries(QGIS_SUITE_DIRECTORY / sites_file)
    sites = [point for geometry in site_geometries if geometry for point in get_parts(geometry)]
    # QGIS treats degrees as Cartesian coordinates, which SITE_GRID reproduces.
    results = run_algorithm(
        algorithm,
        INPUT=write_layer(tmp_path / "sites.shp", sites, None),
        PARCELS=write_layer(tmp_path / "region.shp", [region], None),
        SITE_GRID=True,
        OUTPUT=output_gpkg,
    )
    areas = sorted(feature["area_m2"] for feature in read_features(results["OUTPUT"]))
    assert areas == pytest.approx(sorted(polygon.area for polygon in expected_polygons), rel=1e-7)


def test_divide_at_large_coordinates_gives_valid_coverage_of_equal_areas(output_gpkg):
    results = run_algorithm(
        "divide", INPUT=LARGE_COORDINATE_FIELDS, COUNT=6, EQUAL_AREA=True, OUTPUT=output_gpkg
    )
    assert_each_field_is_coverage(results)
    assert results["SHORTFALL"] == 0


def test_cliptogrid_at_large_coordinates_gives_valid_coverage(output_gpkg):
    results = run_algorithm(
        "cliptogrid", INPUT=LARGE_COORDINATE_FIELDS, WIDTH=100, ANGLE=20, OUTPUT=output_gpkg
    )
    assert_each_field_is_coverage(results)


def test_divide_strips_at_large_coordinates_are_coverages_with_equal_areas(output_gpkg):
    results = run_algorithm(
        "divide", INPUT=LARGE_COORDINATE_FIELDS, LAYOUT="strips", COUNT=7, OUTPUT=output_gpkg
    )
    assert_each_field_is_coverage(results)
    for plots in group_by_field(read_features(results["OUTPUT"])).values():
        areas = [plot.geometry.area for plot in plots]
        assert areas == pytest.approx([sum(areas) / 7] * 7, rel=1e-4)
