"""The geometry types and CRSs that every algorithm accepts for parcels and obstacles."""

import re

import numpy as np
import pytest
from harness import (
    YARD,
    assert_contains,
    create_crs,
    group_by_field,
    read_authority_code,
    read_features,
    read_geometries,
    read_report_problems,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from oracle import compute_min_pair_distance, get_coordinates, project_to_local_crs
from shapely.affinity import translate
from shapely.geometry import LineString, MultiPoint, Point, box


def test_parcel_of_any_geometry_type_is_converted_repaired_or_skipped(tmp_path):
    expected_area_by_wkt = {
        "LINESTRING(500 500, 510 500, 510 510, 500 510, 500 500)": 100,
        "MULTILINESTRING((500 500, 510 500, 510 510), (500 500, 500 510, 510 510))": 100,
        "MULTILINESTRING((500 500, 520 500, 520 520, 500 520, 500 500),"
        " (505 505, 509 505, 505 509, 505 505))": 392,
        "CURVEPOLYGON(CIRCULARSTRING(500 500, 520 500, 500 500))": np.pi * 100,
        "POLYGON ZM((500 500 1 2, 510 500 1 2, 500 510 1 2, 500 500 1 2))": 50,
        "POLYGON((500 500, 510 510, 510 500, 500 510, 500 500))": 50,
        "LINESTRING(500 500, 510 500, 510 510)": 0,
        "POLYGON((500 500, 510 500, 505 500, 500 500))": 0,
        "POLYGON EMPTY": 0,
        "POLYGON((500 500, 1e38 500, 500 510, 500 500))": 0,
    }
    geopackage = write_layer(tmp_path / "plan.gpkg", expected_area_by_wkt)
    # At one point per square meter, each count is the area rounded up or down.
    results = run_algorithm(
        "scatter",
        INPUT=geopackage,
        METHOD="uniform",
        DENSITY=10_000,
        OUTPUT=geopackage,
        REPORT=geopackage,
    )
    points_by_parcel = group_by_field(read_features(results["OUTPUT"]))
    counts = [len(points_by_parcel.get(parcel_id, [])) for parcel_id in range(1, 11)]
    assert counts == pytest.approx(list(expected_area_by_wkt.values()), abs=0.9)
    expected_skipped = [(parcel_id, "skipped") for parcel_id in range(7, 11)]
    assert read_report_problems(results) == [(6, "repaired"), *expected_skipped]
    assert results["REPAIRED"] == 1
    assert results["SKIPPED"] == 4
    assert re.search(r"parcel 7\b.*closed", results.log)


def test_curved_obstacle_is_linearized_outward(tmp_path, output_gpkg):
    circle = "CURVEPOLYGON(CIRCULARSTRING(510 515, 520 515, 510 515))"
    results = run_algorithm(
        "wander",
        INPUT=write_layer(tmp_path / "parcel.gpkg", [box(508, 508, 522, 522)]),
        OBSTACLES=write_layer(tmp_path / "circle.gpkg", [circle]),
        STEPS=20_000,
        OUTPUT=output_gpkg,
    )
    # The route never enters the circle of radius 5 m, but comes within 1 cm of it.
    assert 5 <= read_geometries(results["OUTPUT"])[0].distance(Point(515, 515)) < 5.01


@pytest.mark.parametrize(
    ("epsg", "parcel"),
    [
        (4326, box(24.9, 69.5, 24.905, 69.502)),
        (4326, box(179.998, -16.5, 180, -16.498)),
        (4807, box(0.1, 54, 0.104, 54.002)),
        (3857, box(-13_600_000, 6_000_000, -13_599_700, 6_000_300)),
        (6933, box(900_000, 6_000_000, 900_300, 6_000_150)),
    ],
    ids=["arctic degrees", "antimeridian", "grads", "web mercator", "equal area"],
)
def test_distances_are_true_meters_in_distorting_crs(tmp_path, output_gpkg, epsg, parcel):
    layer = write_layer(tmp_path / "in.gpkg", [parcel], epsg)
    results = run_algorithm("scatter", INPUT=layer, SPACING=5, CLEARANCE=2, OUTPUT=output_gpkg)
    points = MultiPoint(get_coordinates(read_features(results["OUTPUT"])))
    assert parcel.contains(points)
    local_parcel, local_points = project_to_local_crs(
        [parcel, points], create_crs(epsg), near=parcel
    )
    # The sample is dense, so both distances are close to their lower bounds.
    assert 5 <= compute_min_pair_distance([point.coords[0] for point in local_points.geoms]) < 5.01
    assert 2 <= local_parcel.boundary.distance(local_points) < 2.1


def test_long_segments_in_geographic_crs_are_densified_to_stay_in_parcel(tmp_path, output_gpkg):
    # When projected, this strip deviates from a straight line by 30 times its width.
    strip = box(10, 65, 10.4, 65.00001)
    layer = write_layer(tmp_path / "in.gpkg", [strip], 4326)
    results = run_algorithm("wander", INPUT=layer, STEPS=300, OUTPUT=output_gpkg)
    [route] = read_features(results["OUTPUT"])
    assert strip.contains(route.geometry)
    [local_route] = project_to_local_crs([route.geometry], create_crs(4326), near=strip)
    assert route["length_m"] == pytest.approx(local_route.length, rel=1e-4)


def test_intercontinental_layer_requires_parcel_scope(tmp_path, output_gpkg):
    parcels = [box(longitude, 40, longitude + 0.001, 40.001) for longitude in (-100, 10)]
    layer = write_layer(tmp_path / "in.gpkg", parcels, 4326)
    parameters = {"INPUT": layer, "SPACING": 20, "OUTPUT": output_gpkg}
    assert "1500 km" in run_expecting_error("scatter", **parameters)
    results = run_algorithm("scatter", SPACING_SCOPE="parcel", **parameters)
    assert len(group_by_field(read_features(results["OUTPUT"]))) == 2


def test_small_coordinates_without_crs_require_assume_crs_or_site_grid(tmp_path, output_path):
    layer = write_layer(tmp_path / "in.shp", [box(10, 50, 10.001, 50.001)], epsg=None)
    parameters = {"INPUT": layer, "SPACING": 10, "OUTPUT": output_path}
    assert_contains(run_expecting_error("scatter", **parameters), "ASSUME_CRS", "SITE_GRID")

    # In degrees, the parcel is 72 m by 111 m.
    geographic_results = run_algorithm("scatter", ASSUME_CRS="EPSG:4326", **parameters)
    assert geographic_results["POINT_COUNT"] > 40
    assert read_authority_code(geographic_results["OUTPUT"]) == "4326"

    site_grid_results = run_algorithm("scatter", SITE_GRID=True, **parameters)
    assert site_grid_results["POINT_COUNT"] == 1
    # That output has no CRS either, so it is equally ambiguous as an input.
    error_message = run_expecting_error(
        "voronoi", INPUT=site_grid_results["OUTPUT"], OUTPUT=tmp_path / "tiles.gpkg"
    )
    assert "SITE_GRID" in error_message


def test_geojson_with_coordinates_out_of_geographic_range_requires_site_grid(tmp_path, output_gpkg):
    layer = write_layer(tmp_path / "in.geojson", [box(0, 0, 500, 300)], epsg=None)
    parameters = {"INPUT": layer, "DENSITY": 1, "OUTPUT": output_gpkg}
    assert_contains(run_expecting_error("scatter", **parameters), "INPUT", "EPSG:4326", "SITE_GRID")
    assert run_algorithm("scatter", SITE_GRID=True, **parameters)["POINT_COUNT"] == 15


def test_obstacles_without_crs_are_rejected_if_input_has_one(tmp_path, output_gpkg):
    obstacles = write_layer(tmp_path / "sheds.shp", [box(1000, 1000, 1010, 1010)], epsg=None)
    error_message = run_expecting_error(
        "scatter", INPUT=YARD, OBSTACLES=obstacles, OUTPUT=output_gpkg
    )
    assert_contains(error_message, "OBSTACLES", "no CRS", "ASSUME_CRS")


def test_long_obstacle_applies_to_every_parcel_that_it_crosses(tmp_path, output_gpkg):
    line = LineString([(500 + index / 2, 505 + 3 * np.sin(index / 9)) for index in range(400)])
    polygon = translate(line, 0, 10).buffer(1)
    parcels = [box(x, 500, x + 20, 520) for x in range(500, 700, 20)]
    results = run_algorithm(
        "scatter",
        INPUT=write_layer(tmp_path / "in.gpkg", parcels),
        OBSTACLES=write_layer(tmp_path / "obstacles.gpkg", [line, polygon]),
        CLEARANCE=0.5,
        SPACING=0.5,
        OUTPUT=output_gpkg,
    )
    points_by_parcel = group_by_field(read_features(results["OUTPUT"]))
    assert len(points_by_parcel) == len(parcels)
    for points in points_by_parcel.values():
        for obstacle in (line, polygon):
            assert 0.5 <= obstacle.distance(MultiPoint(get_coordinates(points))) < 0.55


def test_truncated_shapefile_is_rejected(tmp_path, output_gpkg):
    layer = write_layer(tmp_path / "in.shp", [box(x, 500, x + 1, 501) for x in range(500, 600)])
    layer.write_bytes(layer.read_bytes()[:5000])
    error_message = run_expecting_error("scatter", INPUT=layer, OUTPUT=output_gpkg)
    assert "INPUT" in error_message
    assert re.search("damaged|corrupt", error_message)
