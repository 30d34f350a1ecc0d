"""`mow`: coverage path planning."""

import pytest
from harness import (
    BUILDINGS,
    DATA_DIRECTORY,
    YARD,
    group_by_field,
    read_features,
    read_geometries,
    read_report_problems,
    requires_shared_data,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from oracle import assert_clearance, get_geometries
from shapely.geometry import LineString, MultiLineString, Point, box
from shapely.ops import unary_union

MIN_COVERED_FRACTION = 0.995  # Of the area that the tool can reach.


def compute_swept_area(segments, tool_width):
    return unary_union([segment.geometry.buffer(tool_width / 2) for segment in segments])


def assert_valid_coverage_path(segments, region, tool_width, clearance=0):
    """Asserts closed routes, headlands before swaths, clearance, and coverage of `region`."""
    assert [segment["seq"] for segment in segments] == list(range(1, len(segments) + 1))
    for route in group_by_field(segments, "piece").values():
        for segment, next_segment in zip(route, route[1:] + route[:1]):
            assert segment.geometry.coords[-1] == next_segment.geometry.coords[0]
        kinds = [segment["kind"] for segment in route if segment["kind"] != "transit"]
        assert kinds == ["lap"] * kinds.count("lap") + ["pass"] * kinds.count("pass")
    inset = tool_width / 2 + clearance
    assert_clearance(MultiLineString(get_geometries(segments)), region, inset)
    reachable = region.buffer(-inset).buffer(tool_width / 2)
    covered = reachable & compute_swept_area(segments, tool_width)
    assert covered.area >= MIN_COVERED_FRACTION * reachable.area


def test_mow_covers_free_space_and_outputs_uncovered_area(tmp_path, output_path):
    results = run_algorithm(
        "mow",
        INPUT=YARD,
        OBSTACLES=BUILDINGS,
        WIDTH=1.2,
        OVERLAP=0.1,
        LAPS=2,
        CLEARANCE=0.3,
        START="412002,5623002",
        OUTPUT=output_path,
        MISSED=tmp_path / "missed.gpkg",
    )
    segments = read_features(results["OUTPUT"])
    region = read_geometries(YARD)[0] - unary_union(read_geometries(BUILDINGS))
    assert_valid_coverage_path(segments, region, tool_width=1.2, clearance=0.3)
    assert segments[0].geometry.coords[0] == (412002, 5623002)
    for segment in segments:
        assert segment["length_m"] == pytest.approx(segment.geometry.length)

    swept, free_space = compute_swept_area(segments, 1.2), region.buffer(-0.3)
    missed_patches = read_features(results["MISSED"])
    assert missed_patches
    for patch in missed_patches:
        assert patch.geometry.intersection(swept).area < 1e-6
        assert patch["area_m2"] == pytest.approx(patch.geometry.area)
    # Slivers under 1 cm wide are differences between the two linearizations of arcs.
    unreported = (free_space - swept) - unary_union(get_geometries(missed_patches))
    assert unreported.buffer(-0.005).is_empty
    assert results["COVERED_PERCENT"] == pytest.approx(100 * swept.area / free_space.area, abs=0.1)


def test_mow_plans_separate_route_behind_gap_narrower_than_tool(tmp_path, output_gpkg):
    parcel, narrow_parcel = box(0, 0, 40, 20), box(50, 0, 51, 20)
    wall, tree = LineString([(10, 0), (10, 19)]), Point(25, 10)
    results = run_algorithm(
        "mow",
        INPUT=write_layer(tmp_path / "parcels.gpkg", [parcel, narrow_parcel]),
        OBSTACLES=[
            write_layer(tmp_path / "wall.gpkg", [wall]),
            write_layer(tmp_path / "tree.gpkg", [tree]),
        ],
        WIDTH=2,
        ANGLE=90,
        START="40,10",
        OUTPUT=output_gpkg,
        REPORT=output_gpkg,
    )
    segments = read_features(results["OUTPUT"])
    assert_valid_coverage_path(segments, parcel - (wall | tree).buffer(0.001), tool_width=2)
    assert results["ROUTE_COUNT"] == 2
    assert segments[0].geometry.coords[0] == pytest.approx((39, 10), abs=0.01)
    assert read_report_problems(results) == [(1, "cut off"), (1, "start moved"), (2, "skipped")]
    # ANGLE=90 makes every swath run east to west.
    for swath in group_by_field(segments, "kind")["pass"]:
        _, min_y, _, max_y = swath.geometry.bounds
        assert max_y - min_y < 0.01


def test_mow_with_zero_laps_reports_shortfall(output_gpkg):
    results = run_algorithm("mow", INPUT=YARD, LAPS=0, OUTPUT=output_gpkg)
    assert {segment["kind"] for segment in read_features(results["OUTPUT"])} == {"pass", "transit"}
    assert results["SHORTFALL"] == 1


def test_mow_rejects_overlap_equal_to_width(output_gpkg):
    assert "OVERLAP" in run_expecting_error(
        "mow", INPUT=YARD, WIDTH=1, OVERLAP=1, OUTPUT=output_gpkg
    )


def test_mow_rejects_width_that_exceeds_swath_limit(tmp_path, output_gpkg):
    large_parcel = write_layer(tmp_path / "in.gpkg", [box(4e5, 56e5, 4.2e5, 56.2e5)])
    assert "WIDTH" in run_expecting_error("mow", INPUT=large_parcel, WIDTH=0.01, OUTPUT=output_gpkg)


@requires_shared_data
def test_mow_path_in_wide_real_fields_is_within_15_percent_of_lower_bound(output_gpkg):
    fields, tool_width = DATA_DIRECTORY / "fields/finland.gpkg", 3
    results = run_algorithm("mow", INPUT=fields, WIDTH=tool_width, OUTPUT=output_gpkg)
    segments_by_field = group_by_field(read_features(results["OUTPUT"]))
    wide_field_count = 0
    for field in read_features(fields)[::4]:
        segments = segments_by_field[field.id]
        assert_valid_coverage_path(segments, field.geometry, tool_width)
        # Turns dominate the length in a field that is under 30 swaths wide.
        if not field.geometry.buffer(-15 * tool_width).is_empty:
            wide_field_count += 1
            lower_bound = field.geometry.area / tool_width
            assert sum(segment["length_m"] for segment in segments) <= 1.15 * lower_bound
    assert wide_field_count > 5
