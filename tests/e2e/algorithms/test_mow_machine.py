"""`mow` with TURN_RADIUS, ALLOW_REVERSE, TRANSIT and GUIDE_LINE."""

import math

import pytest
from harness import (
    DATA_DIRECTORY,
    assert_contains,
    create_crs,
    group_by_field,
    read_features,
    read_geometries,
    read_report_problems,
    requires_shared_data,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from oracle import get_geometries, project_to_local_crs
from route_checks import RouteSegment, compute_reachable_area, compute_worked_area, measure_routes
from shapely.geometry import LineString, Point, Polygon, box
from shapely.ops import unary_union

FIELD = Polygon([(0, 0), (140, 0), (150, 90), (10, 100)])
POND = Point(60, 50).buffer(10)


def to_segments(features, lines=None):
    return [
        RouteSegment(line, feature["piece"], feature["kind"], feature["direction"])
        for feature, line in zip(features, lines or get_geometries(features))
    ]


def assert_drivable(segments, field, width, radius, clearance=0):
    measures = measure_routes(segments, field)
    assert measures.is_drivable(width / 2 + clearance, radius), measures


def assert_reachable_area_worked(segments, field, width, radius):
    reachable = compute_reachable_area(field, width, radius)
    assert (reachable - compute_worked_area(segments, width)).area <= 0.02 * reachable.area


@pytest.fixture
def field_path(tmp_path):
    return write_layer(tmp_path / "field.gpkg", [FIELD])


@pytest.mark.parametrize("allow_reverse", [False, True])
def test_mow_with_turn_radius_is_drivable_and_reports_figures(
    tmp_path, field_path, output_gpkg, allow_reverse
):
    tree = Point(110, 40)
    results = run_algorithm(
        "mow",
        INPUT=field_path,
        OBSTACLES=[
            write_layer(tmp_path / "pond.gpkg", [POND]),
            write_layer(tmp_path / "tree.gpkg", [tree]),
        ],
        WIDTH=4,
        TURN_RADIUS=5,
        CLEARANCE=0.5,
        ALLOW_REVERSE=allow_reverse,
        START="70,10",
        OUTPUT=output_gpkg,
        MISSED=output_gpkg,
    )
    features = read_features(results["OUTPUT"])
    segments = to_segments(features)
    region = FIELD - POND - tree.buffer(0.001)
    free_space = region.buffer(-0.5)
    assert_drivable(segments, region, width=4, radius=5, clearance=0.5)
    assert_reachable_area_worked(segments, free_space, width=4, radius=5)
    assert segments[0].line.coords[0] == (70, 10)
    reverse_kinds = {segment.kind for segment in segments if segment.direction == "reverse"}
    assert bool(reverse_kinds) == allow_reverse
    assert reverse_kinds <= {"turn", "transit"}

    unworked = free_space - compute_worked_area(segments, 4)
    missed = unary_union(read_geometries(results["MISSED"]))
    assert (missed - unworked).area < 0.01 * missed.area
    assert (unworked - missed).buffer(-0.05).is_empty
    worked_percent = 100 * (1 - unworked.area / free_space.area)
    assert results["COVERED_PERCENT"] == pytest.approx(worked_percent, abs=0.3)

    kinds = [segment.kind for segment in segments]
    total_length = sum(segment.line.length for segment in segments)
    idle_length = sum(s.line.length for s in segments if s.kind in ("turn", "transit"))
    assert results["LENGTH"] == pytest.approx(total_length)
    assert results["NON_WORKING_PERCENT"] == pytest.approx(100 * idle_length / total_length)
    assert results["TURN_COUNT"] == list(zip(kinds, kinds[1:])).count(("pass", "turn")) > 10


@pytest.mark.parametrize("radius", [0, 5])
def test_mow_with_headland_transits_crosses_interior_only_on_passes(tmp_path, output_gpkg, radius):
    field = FIELD - POND

    def measure_crossing_length(transit):
        results = run_algorithm(
            "mow",
            INPUT=write_layer(tmp_path / f"{transit}.gpkg", [field]),
            WIDTH=4,
            LAPS=4,
            TURN_RADIUS=radius,
            TRANSIT=transit,
            OUTPUT=output_gpkg,
        )
        by_kind = group_by_field(read_features(results["OUTPUT"]), "kind")
        tracks = unary_union([swath.geometry.buffer(0.05) for swath in by_kind["pass"]])
        tracks |= unary_union([headland.geometry.buffer(2) for headland in by_kind["lap"]])
        # A disk stops short of the headland, and its transit continues straight on to it.
        crop = field.buffer(-4 * 4 - (0 if radius else 2)) - tracks
        return sum(
            connection.geometry.intersection(crop).length
            for connection in by_kind["transit"] + by_kind.get("turn", [])
        )

    assert measure_crossing_length("shortest") > 10
    assert measure_crossing_length("headland") < 0.1


@pytest.mark.parametrize("radius", [0, 4])
def test_mow_aligns_passes_with_guide_line_of_each_parcel(tmp_path, output_gpkg, radius):
    parcels = [box(0, 0, 80, 60), box(100, 0, 180, 60)]
    guide_lines = [LineString([(20, 21), (50, 31)]), LineString([(131, 50), (131, 10)])]
    results = run_algorithm(
        "mow",
        INPUT=write_layer(tmp_path / "parcels.gpkg", parcels),
        GUIDE_LINE=write_layer(tmp_path / "ab.gpkg", guide_lines),
        WIDTH=3.2,
        OVERLAP=0.2,
        TURN_RADIUS=radius,
        OUTPUT=output_gpkg,
    )
    features_by_parcel = group_by_field(read_features(results["OUTPUT"]))
    for features, guide_line in zip(features_by_parcel.values(), guide_lines):
        a, b = (complex(*vertex) for vertex in guide_line.coords)
        row_numbers = set()
        for swath in group_by_field(features, "kind")["pass"]:
            rows = [
                ((complex(*vertex) - a) / (b - a)).imag * abs(b - a) / 3
                for vertex in swath.geometry.coords
            ]
            assert rows == pytest.approx([round(rows[0])] * len(rows), abs=1e-4)
            row_numbers.add(round(rows[0]))
        assert row_numbers >= set(range(-3, 4))
    assert round(results["PASS_ANGLE"], 2) in (0, round(math.degrees(math.atan2(30, 10)), 2))


def test_mow_lists_parcel_without_room_to_turn_as_missed(tmp_path, output_gpkg):
    strip = box(200, 0, 300, 12)
    results = run_algorithm(
        "mow",
        INPUT=write_layer(tmp_path / "parcels.gpkg", [box(0, 0, 60, 50), strip]),
        WIDTH=4,
        TURN_RADIUS=8,
        OUTPUT=output_gpkg,
        MISSED=output_gpkg,
        REPORT=output_gpkg,
    )
    assert read_report_problems(results) == [(2, "skipped")]
    assert results["ROUTE_COUNT"] == 1
    [missed] = group_by_field(read_features(results["MISSED"]))[2]
    assert missed.geometry.equals(strip)


def test_mow_rejects_conflicting_machine_parameters(tmp_path, field_path, output_gpkg):
    def get_error(**parameters):
        return run_expecting_error("mow", INPUT=field_path, OUTPUT=output_gpkg, **parameters)

    guide_path = write_layer(tmp_path / "ab.gpkg", [LineString([(10, 10), (20, 10)])])
    ring_path = write_layer(tmp_path / "ring.gpkg", [LineString(POND.exterior.coords)])
    assert_contains(get_error(GUIDE_LINE=guide_path, ANGLE=10), "ANGLE=10", "GUIDE_LINE")
    assert_contains(get_error(GUIDE_LINE=ring_path), "GUIDE_LINE")
    assert_contains(get_error(WIDTH=0.1, TURN_RADIUS=6), "TURN_RADIUS=6", "WIDTH=0.1")


@requires_shared_data
@pytest.mark.parametrize(("width", "radius"), [(3, 8), (24, 4)])
def test_mow_with_turn_radius_works_real_fields_in_degrees(output_gpkg, width, radius):
    uri = DATA_DIRECTORY / "fields/california_z.gpkg"
    fields = read_features(uri)[:100:25]
    field_ids = ",".join(str(field.id) for field in fields)
    results = run_algorithm(
        "mow",
        INPUT=f"{uri}|subset=OBJECTID IN ({field_ids})",
        WIDTH=width,
        TURN_RADIUS=radius,
        OUTPUT=output_gpkg,
    )
    features_by_field = group_by_field(read_features(results["OUTPUT"]))
    assert len(features_by_field) >= 3
    for field in fields:
        features = features_by_field.get(field.id, [])
        polygon, *lines = project_to_local_crs(
            [field.geometry, *get_geometries(features)], create_crs(4269), field.geometry
        )
        segments = to_segments(features, lines)
        assert_drivable(segments, polygon, width, radius)
        assert_reachable_area_worked(segments, polygon, width, radius)
