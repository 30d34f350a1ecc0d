"""`route`: shortest tours around obstacles."""

import itertools
import math

import numpy as np
import pytest
from harness import (
    BUILDINGS,
    CASES_DIRECTORY,
    DATA_DIRECTORY,
    YARD,
    assert_contains,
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
from shapely.geometry import LineString, Point, Polygon, box
from shapely.ops import unary_union


def run_route(directory, parcels, stops, epsg=25832, **parameters):
    """Returns the results, the tours and the ordered stops.

    `parcels` is a path or a list of polygons. Each stop's `input_index` is its index in `stops`.
    """
    if isinstance(parcels, list):
        parcels = write_layer(directory / "parcels.gpkg", parcels, epsg)
    indices = list(range(len(stops)))
    stop_layer = write_layer(directory / "in.gpkg", map(Point, stops), epsg, input_index=indices)
    outputs = dict.fromkeys(["OUTPUT", "ORDERED", "REPORT"], directory / "out.gpkg")
    results = run_algorithm("route", INPUT=parcels, STOPS=stop_layer, **outputs | parameters)
    return results, read_features(results["OUTPUT"]), read_features(results["ORDERED"])


def test_route_detours_around_obstacle_that_crosses_parcel_boundary(tmp_path, output_path):
    stops = [(412028, 5623002), (412036, 5623002)]
    _, [tour], _ = run_route(tmp_path, YARD, stops, OBSTACLES=BUILDINGS, OUTPUT=output_path)
    assert tour["length_m"] == pytest.approx(48.181, abs=1e-3)
    assert tour["length_m"] == pytest.approx(tour.geometry.length)


def test_route_from_start_detours_around_thin_wall(tmp_path):
    parcel = CASES_DIRECTORY / "11_thin_wall.geojson"
    _, [tour], _ = run_route(tmp_path, parcel, [(412025, 5623015)], START="412015,5623015")
    assert tour["length_m"] == pytest.approx(27.921, abs=1e-3)
    assert tour.geometry.coords[0] == (412015, 5623015)
    assert read_geometries(parcel)[0].covers(tour.geometry)


def test_route_closed_tour_matches_brute_force_optimum(tmp_path):
    stops = np.random.default_rng(1).uniform(0, 500, (8, 2)).tolist()
    _, [tour], ordered_stops = run_route(tmp_path, [box(0, 0, 500, 500)], stops, CLOSED="true")
    optimal_length = min(
        LineString([stops[0], *permutation, stops[0]]).length
        for permutation in itertools.permutations(stops[1:])
    )
    assert tour["length_m"] == pytest.approx(optimal_length)
    assert [stop["seq"] for stop in ordered_stops] == list(range(1, 9))
    assert [stop.geometry.coords[0] for stop in ordered_stops] == tour.geometry.coords[:-1]
    for stop in ordered_stops:
        assert list(stop.geometry.coords[0]) == stops[stop["input_index"]]


def test_route_given_order_in_feet_crs_reports_lengths_in_meters(tmp_path):
    x, y = 1_700_000, 600_000
    stops = [(x, y), (x + 300, y), (x + 100, y), (x + 100, y + 50)]
    parcel = box(x, y, x + 300, y + 200)
    _, _, ordered_stops = run_route(tmp_path, [parcel], stops, 2274, ORDER="given")
    meters_per_us_foot = 1200 / 3937
    expected_lengths_m = np.array([0, 300, 200, 50]) * meters_per_us_foot
    assert [stop["input_index"] for stop in ordered_stops] == [0, 1, 2, 3]
    assert [stop["leg_m"] for stop in ordered_stops] == pytest.approx(expected_lengths_m)
    assert [stop["total_m"] for stop in ordered_stops] == pytest.approx(expected_lengths_m.cumsum())


def test_route_reports_and_omits_unreachable_stops(tmp_path):
    reachable, near_boundary = [(412005, 5623005), (412005, 5623025)], (412000.5, 5623015)
    in_obstacle, disconnected, outside = (412015, 5623015), (412037.2, 5623029), (0, 0)
    wall = write_layer(
        tmp_path / "wall.gpkg", [LineString([(412032, 5623024), (412032, 5623028.5)])]
    )
    results, [tour], ordered_stops = run_route(
        tmp_path,
        YARD,
        [*reachable, near_boundary, in_obstacle, disconnected, outside],
        OBSTACLES=[BUILDINGS, wall],
        CLEARANCE=1,
    )
    assert sorted(stop["input_index"] for stop in ordered_stops) == [0, 1, 2]
    assert (results["UNREACHABLE"], results["STOPS_MOVED"], results["CUT_OFF"]) == (3, 2, 1)
    free_space = read_geometries(YARD)[0] - unary_union(read_geometries(BUILDINGS))
    assert_clearance(tour.geometry, free_space, 1)


def test_route_enters_line_obstacle_through_its_gap(tmp_path):
    walls = LineString([(14, 10), (10, 10), (10, 20), (20, 20), (20, 10), (15, 10)])
    obstacles = write_layer(tmp_path / "walls.gpkg", [walls])
    stops = [(15, 25), (15, 18)]
    _, [tour], _ = run_route(tmp_path, [box(0, 0, 30, 30)], stops, OBSTACLES=obstacles)
    assert tour.geometry.disjoint(walls)
    assert tour.geometry.intersects(LineString([(14, 10), (15, 10)]))
    assert tour["length_m"] == pytest.approx(math.hypot(5, 5) + 14 + math.hypot(1, 8), abs=0.01)


def test_route_avoids_sliver_between_oblique_boundary_and_obstacle(tmp_path):
    def rotate_to_map(x, y):
        cos, sin = math.cos(0.4), math.sin(0.4)
        return 412000 + x * cos - y * sin, 5623000 + x * sin + y * cos

    def create_polygon(*vertices):
        return Polygon([rotate_to_map(x, y) for x, y in vertices])

    parcel = create_polygon((0, 0), (40, 0), (40, 30), (0, 30))
    building = create_polygon((18, 1e-8), (22, 1e-8), (22, 20), (18, 20))
    obstacles = write_layer(tmp_path / "building.gpkg", [building])
    stops = [rotate_to_map(17, 1), rotate_to_map(23, 1)]
    _, [tour], _ = run_route(tmp_path, [parcel], stops, OBSTACLES=obstacles)
    assert tour["length_m"] == pytest.approx(4 + 2 * math.hypot(1, 19))


@pytest.mark.parametrize(
    ("join_parcels", "expected_lengths"), [("false", {1: 3, 2: 7, 3: 5}), ("true", {1: 18, 3: 5})]
)
def test_route_join_parcels_merges_only_parcels_with_shared_edge(
    tmp_path, join_parcels, expected_lengths
):
    # A gap of 0.1 µm separates parcels 1 and 2. Parcels 2 and 3 touch at a vertex only.
    parcels = [box(0, 0, 10, 10), box(10 + 1e-7, 0, 20, 10), box(20, 10, 30, 20), box(50, 0, 60, 9)]
    stops = [(1, 5), (4, 5), (12, 5), (19, 5), (21, 15), (26, 15)]
    results, tours, _ = run_route(tmp_path, parcels, stops, JOIN_PARCELS=join_parcels)
    assert {tour["parcel_id"]: tour["length_m"] for tour in tours} == pytest.approx(
        expected_lengths
    )
    assert read_report_problems(results) == [(4, "no tour")]


def test_route_in_geographic_crs_reports_length_in_meters(tmp_path):
    stops = [(9.001, 50.001), (9.001, 50.009)]
    _, [tour], _ = run_route(tmp_path, [box(9, 50, 9.01, 50.01)], stops, 4326)
    meters_per_degree_at_50_north = 111_229
    assert tour["length_m"] == pytest.approx(0.008 * meters_per_degree_at_50_north, rel=1e-4)


def test_route_rejects_stops_that_are_all_outside_parcels(tmp_path, output_gpkg):
    stops = write_layer(tmp_path / "stops.gpkg", [Point(411990, 5622990)])
    error_message = run_expecting_error("route", INPUT=YARD, STOPS=stops, OUTPUT=output_gpkg)
    assert_contains(error_message, "STOPS", "CRS")
    assert not output_gpkg.exists()


def test_route_parcel_field_assigns_stops_in_overlapping_parcels(tmp_path, output_gpkg):
    parcels = write_layer(tmp_path / "in.gpkg", [box(500, 500, 520, 520), box(510, 500, 530, 520)])
    points = [Point(511, 501), Point(519, 501), Point(511, 510), Point(515, 510)]
    stops = write_layer(tmp_path / "stops.gpkg", points, lot=[1, 1, 2, 2])
    results = run_algorithm(
        "route", INPUT=parcels, STOPS=stops, PARCEL_FIELD="lot", OUTPUT=output_gpkg
    )
    assert [tour["length_m"] for tour in read_features(results["OUTPUT"])] == [8, 4]


@requires_shared_data
def test_route_in_real_cadastre_visits_or_reports_every_stop(tmp_path, output_gpkg):
    cadastre = DATA_DIRECTORY / "parcels/decany_krovak.gpkg"
    parcels, buildings = f"{cadastre}|layername=parcels", f"{cadastre}|layername=buildings"
    stops = run_algorithm(
        "scatter",
        INPUT=parcels,
        METHOD="uniform",
        COUNT=4,
        CLEARANCE=0.001,
        OUTPUT=tmp_path / "in.gpkg",
    )["OUTPUT"]
    results = run_algorithm(
        "route",
        INPUT=parcels,
        STOPS=stops,
        OBSTACLES=buildings,
        OUTPUT=output_gpkg,
        ORDERED=output_gpkg,
    )
    tours, visited_stops = read_features(results["OUTPUT"]), read_features(results["ORDERED"])
    assert len(visited_stops) + results["UNREACHABLE"] == len(read_features(stops))
    assert len(tours) > 2500  # Of about 3,000 parcels.

    # A tour may touch a boundary, so the checks allow 1 µm for rounding.
    building_interiors = unary_union(
        [building.buffer(-1e-6) for building in read_geometries(buildings) if building]
    )
    assert building_interiors.disjoint(unary_union(get_geometries(tours)))
    parcels_by_id = {parcel.id: parcel.geometry for parcel in read_features(parcels)}
    stops_by_parcel = group_by_field(visited_stops)
    for tour in tours:
        assert parcels_by_id[tour["parcel_id"]].buffer(1e-6).covers(tour.geometry)
        stop_coordinates = {stop.geometry.coords[0] for stop in stops_by_parcel[tour["parcel_id"]]}
        assert stop_coordinates <= set(tour.geometry.coords)
