"""A START outside the parcels."""

import pytest
from harness import (
    assert_contains,
    group_by_field,
    read_features,
    read_report_problems,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from shapely.geometry import Point, box

# A road of 6 m separates them.
PARCELS = [box(412000, 5623000, 412030, 5623020), box(412036, 5623000, 412066, 5623020)]


@pytest.mark.parametrize("algorithm", ["wander", "route", "mow"])
def test_start_just_outside_moves_to_the_nearest_parcel_only(tmp_path, output_gpkg, algorithm):
    stops = write_layer(tmp_path / "stops.gpkg", [Point(412050, 5623015)])
    results = run_algorithm(
        algorithm,
        INPUT=write_layer(tmp_path / "parcels.gpkg", PARCELS),
        START="412034,5623010",
        OUTPUT=output_gpkg,
        REPORT=output_gpkg,
        **({"STOPS": stops} if algorithm == "route" else {}),
    )
    assert [
        parcel_id
        for parcel_id, problem in read_report_problems(results)
        if problem == "start moved"
    ] == [2]
    first_line = group_by_field(read_features(results["OUTPUT"]))[2][0].geometry
    # The center of a mower stays half its width inside.
    assert Point(first_line.coords[0]).distance(Point(412036, 5623010)) < 0.6


def test_start_far_outside_is_an_error(tmp_path, output_gpkg):
    parcels = write_layer(tmp_path / "parcels.gpkg", PARCELS)
    error_message = run_expecting_error(
        "wander", INPUT=parcels, START="411989,5623010", OUTPUT=output_gpkg
    )
    assert_contains(error_message, "START", "10 m")
