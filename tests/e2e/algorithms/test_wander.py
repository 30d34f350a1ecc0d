"""`wander`: obstacles, clearance and the start location of random walks."""

import numpy as np
import pytest
from harness import (
    BUILDINGS,
    CASES_DIRECTORY,
    YARD,
    assert_contains,
    read_features,
    read_geometries,
    read_report_problems,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from oracle import assert_clearance
from shapely.geometry import Polygon, box
from shapely.ops import unary_union

YARD_WITH_BUILDINGS = {
    "INPUT": YARD,
    "OBSTACLES": BUILDINGS,
}


def test_wander_keeps_clearance_along_every_segment(output_path):
    results = run_algorithm(
        "wander",
        **YARD_WITH_BUILDINGS,
        START="412002,5623002",
        CLEARANCE=0.5,
        STEPS=2000,
        OUTPUT=output_path,
    )
    [route] = read_features(results["OUTPUT"])
    free_space = read_geometries(YARD_WITH_BUILDINGS["INPUT"])[0] - unary_union(
        read_geometries(YARD_WITH_BUILDINGS["OBSTACLES"])
    )
    assert_clearance(route.geometry, free_space, 0.5)
    assert route.geometry.coords[0] == (412002, 5623002)
    assert len(route.geometry.coords) == 2001
    assert route["length_m"] == pytest.approx(route.geometry.length)
    assert route.geometry.bounds[2] > 412034.5, "the walk did not pass the eastern building"


def test_wander_walkers_are_distinct_and_avoid_thin_wall(output_path):
    layer = CASES_DIRECTORY / "11_thin_wall.geojson"
    results = run_algorithm("wander", INPUT=layer, STEPS=500, WALKERS=3, OUTPUT=output_path)
    routes, [parcel] = read_features(results["OUTPUT"]), read_geometries(layer)
    assert [route["walker"] for route in routes] == [1, 2, 3]
    assert len({route.geometry.wkb for route in routes}) == 3
    assert all(parcel.covers(route.geometry) for route in routes)


def test_wander_in_concave_parcel_on_site_grid_preserves_z(tmp_path, output_path):
    vertices = [
        (57.59832, 36.773457),
        (57.642971, 35.974648),
        (57.065857, 36.585957),
        (57.065857, 37.845955),
        (58.10437, 37.301346),
    ]
    elevation = 1004.033325
    parcel = Polygon([(x, y, elevation) for x, y in vertices])
    results = run_algorithm(
        "wander",
        INPUT=write_layer(tmp_path / "site.shp", [parcel], epsg=None),
        SITE_GRID=True,
        STEPS=300,
        OUTPUT=output_path,
        WAYPOINTS=tmp_path / "waypoints.gpkg",
    )
    [route] = read_geometries(results["OUTPUT"])
    assert parcel.covers(route)
    assert {z for _, _, z in route.coords} == {elevation}
    assert [point.coords[0] for point in read_geometries(results["WAYPOINTS"])] == list(
        route.coords
    )
    assert "site grid" in results.log


@pytest.mark.parametrize(
    ("parameters", "expected_component"),
    [({}, box(510, 500, 540, 520)), ({"START": "505,505"}, box(500, 500, 510, 520))],
    ids=["largest component", "component with START"],
)
def test_wander_in_parcel_split_by_line_stays_in_one_component(
    tmp_path, output_gpkg, parameters, expected_component
):
    results = run_algorithm(
        "wander",
        INPUT=write_layer(tmp_path / "parcel.gpkg", [box(500, 500, 540, 520)]),
        OBSTACLES=write_layer(tmp_path / "line.gpkg", ["LINESTRING(510 500, 510 520)"]),
        OUTPUT=output_gpkg,
        REPORT=output_gpkg,
        **parameters,
    )
    assert expected_component.contains(read_geometries(results["OUTPUT"])[0])
    assert read_report_problems(results) == [(1, "cut off")]


def test_wander_does_not_pass_between_obstacles_touching_at_vertex(tmp_path, output_gpkg):
    buildings = [box(510, 500, 520, 510), box(520, 510, 530, 520)]
    results = run_algorithm(
        "wander",
        INPUT=write_layer(tmp_path / "parcel.gpkg", [box(500, 500, 530, 530)]),
        OBSTACLES=write_layer(tmp_path / "buildings.gpkg", buildings),
        START="525,505",
        OUTPUT=output_gpkg,
    )
    assert box(520, 500, 530, 510).contains(read_geometries(results["OUTPUT"])[0])
    assert results["CUT_OFF"] == 1


def test_wander_snaps_start_on_boundary_inward_by_clearance(output_gpkg):
    results = run_algorithm(
        "wander", **YARD_WITH_BUILDINGS, START="412000,5623005", CLEARANCE=1, OUTPUT=output_gpkg
    )
    start = read_geometries(results["OUTPUT"])[0].coords[0]
    # The inset may exceed CLEARANCE by up to 2%.
    assert np.allclose(start, (412001, 5623005), rtol=0, atol=0.02)
    assert results["START_MOVED"] == 1


@pytest.mark.parametrize(
    ("parameters", "expected_terms"),
    [
        ({"START": "412015,5623012"}, ["START", " 2 m"]),
        ({"START": "9,50 [EPSG:4326]"}, ["START", "parcel", "CRS"]),
        ({"STEPS": 0}, ["STEPS"]),
        ({"STEPS": 10**7, "WALKERS": 10**5}, ["STEPS", "WALKERS"]),
    ],
)
def test_wander_rejects_invalid_parameter(tmp_path, output_gpkg, parameters, expected_terms):
    error_message = run_expecting_error(
        "wander", **YARD_WITH_BUILDINGS, OUTPUT=output_gpkg, **parameters
    )
    assert_contains(error_message, *expected_terms)
    assert not list(tmp_path.iterdir())
