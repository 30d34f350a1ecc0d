"""`divide`: parallel strips and road frontage."""

import numpy as np
import pytest
from harness import (
    BUILDINGS,
    YARD,
    assert_contains,
    create_crs,
    read_features,
    read_geometries,
    read_report_problems,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from oracle import assert_coverage, assert_partition, get_geometries, transform_geometries
from shapely.affinity import rotate, translate
from shapely.geometry import LineString, box
from shapely.ops import unary_union

RECTANGLE = box(0, 0, 70, 100)


def to_map(geometry, degrees=0):
    """Moves `geometry` to the central meridian of EPSG:25832."""
    return translate(rotate(geometry, degrees, origin=(0, 0)), 500000, 5623000)


@pytest.fixture
def run_strips(tmp_path, output_gpkg):
    def run(parcel, road=None, epsg=25832, **parameters):
        if road is not None:
            parameters["FRONTAGE"] = write_layer(tmp_path / "road.gpkg", [road])
        if epsg != 25832:
            [parcel] = transform_geometries([parcel], create_crs(25832), create_crs(epsg))
        results = run_algorithm(
            "divide",
            INPUT=write_layer(tmp_path / "parcel.gpkg", [parcel], epsg),
            LAYOUT="strips",
            OUTPUT=output_gpkg,
            REPORT=output_gpkg,
            **parameters,
        )
        return results, read_features(results["OUTPUT"])

    return run


@pytest.mark.parametrize("epsg", [25832, 4326])
@pytest.mark.parametrize(
    "road",
    [
        pytest.param(LineString([(0, 0), (70, 0)]), id="edge"),
        pytest.param(LineString([(-50, -6), (120, -6)]), id="centerline"),
        pytest.param(box(-50, -12, 120, 0), id="polygon"),
    ],
)
def test_strips_are_perpendicular_to_frontage_and_all_reach_it(run_strips, road, epsg):
    results, plots = run_strips(to_map(RECTANGLE, 25), to_map(road, 25), epsg, COUNT=7)
    # A geographic CRS gives ground meters, which differ from UTM's by 0.04%.
    assert [plot["frontage_m"] for plot in plots] == pytest.approx([10] * 7, rel=1e-3)
    assert results["SHORT_FRONTAGE"] == 0


def test_strips_by_area_end_with_the_remainder_and_report_its_frontage(run_strips):
    road = to_map(LineString([(70, 0), (0, 0)]))
    results, plots = run_strips(to_map(RECTANGLE), road, AREA=2000, MIN_FRONTAGE=20)
    assert [plot.geometry.area for plot in plots] == pytest.approx([2000, 2000, 2000, 1000])
    assert plots[-1].geometry.equals(to_map(box(0, 0, 10, 100)))
    assert read_report_problems(results) == [(1, "short frontage")]


def test_strips_by_area_without_remainder_create_no_sliver(run_strips):
    _, plots = run_strips(to_map(RECTANGLE, 33), AREA=1000)
    assert [plot.geometry.length for plot in plots] == pytest.approx([2 * (70 + 100 / 7)] * 7)


def test_strips_by_shares_follow_angle(run_strips):
    _, plots = run_strips(to_map(RECTANGLE), SHARES="50,30,20", ANGLE=90)
    bottoms = [plot.geometry.bounds[1] - 5623000 for plot in plots]
    assert bottoms == pytest.approx([50, 20, 0], abs=1e-6)


def test_strips_around_obstacles_form_a_coverage_and_report_multipart_plots(output_gpkg):
    results = run_algorithm(
        "divide",
        INPUT=YARD,
        OBSTACLES=BUILDINGS,
        LAYOUT="strips",
        COUNT=9,
        ANGLE=17,
        OUTPUT=output_gpkg,
    )
    plots = get_geometries(read_features(results["OUTPUT"]))
    free_space = read_geometries(YARD)[0] - unary_union(read_geometries(BUILDINGS))
    assert_partition(plots, free_space)
    assert_coverage(plots, free_space.length)
    assert np.allclose([plot.area for plot in plots], 980 / 9, rtol=1e-8)
    assert results["PLOTS_IN_PIECES"] == sum(len(plot.geoms) > 1 for plot in plots) > 0


def test_plots_of_a_parcel_far_from_the_road_are_reported(run_strips):
    results, plots = run_strips(
        to_map(RECTANGLE), to_map(LineString([(0, -40), (70, -40)])), COUNT=2
    )
    assert [plot["frontage_m"] for plot in plots] == [0, 0]
    assert results["SHORT_FRONTAGE"] == 2


@pytest.mark.parametrize(
    ("parameters", "expected_terms"),
    [
        ({"AREA": 100}, ["AREA", "LAYOUT=strips"]),
        ({"COUNT": 2, "ANGLE": 10}, ["ANGLE", "LAYOUT=strips"]),
        ({"LAYOUT": "strips", "COUNT": 2, "AREA": 100}, ["COUNT", "AREA"]),
        ({"LAYOUT": "strips", "AREA": 0.001}, ["AREA", "limit"]),
        ({"COUNT": 2, "MIN_FRONTAGE": 10}, ["MIN_FRONTAGE", "requires FRONTAGE"]),
    ],
)
def test_conflicting_parameters_are_errors(output_gpkg, parameters, expected_terms):
    error_message = run_expecting_error("divide", INPUT=YARD, OUTPUT=output_gpkg, **parameters)
    assert_contains(error_message, *expected_terms)
