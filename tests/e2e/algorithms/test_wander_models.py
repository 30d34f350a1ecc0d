"""`wander`: movement models, timing, and the optional outputs."""

from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from harness import (
    CASES_DIRECTORY,
    DATA_DIRECTORY,
    group_by_field,
    read_features,
    read_geometries,
    requires_shared_data,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from oracle import assert_clearance, get_geometries
from osgeo import gdal
from rasters import read_raster, write_raster
from shapely.geometry import MultiLineString, box
from shapely.ops import unary_union

MOVEMENT_MODELS = ["waypoint", "roam", "correlated", "bounce"]
THIN_WALL_PARCEL = CASES_DIRECTORY / "11_thin_wall.geojson"
METERS_PER_US_FOOT = 1200 / 3937


@pytest.mark.parametrize("model", MOVEMENT_MODELS)
def test_wander_with_step_length_and_corner_radius_keeps_clearance(output_gpkg, model):
    results = run_algorithm(
        "wander",
        INPUT=THIN_WALL_PARCEL,
        MODEL=model,
        STEP_LENGTH=3,
        DISTANCE=2500,
        CLEARANCE=0.25,
        CORNER_RADIUS=0.5,
        OUTPUT=output_gpkg,
        WAYPOINTS=output_gpkg,
    )
    [route] = read_features(results["OUTPUT"])
    assert_clearance(route.geometry, read_geometries(THIN_WALL_PARCEL)[0], 0.25)
    assert route.geometry.length == pytest.approx(2500)
    assert route["length_m"] == pytest.approx(2500)
    step_lengths = np.diff([point["total_m"] for point in read_features(results["WAYPOINTS"])])
    # Boundaries and rounded corners shorten some steps.
    assert step_lengths.mean() == pytest.approx(3, rel=0.2)
    if model != "correlated":  # There, STEP_LENGTH is the mean rather than the maximum.
        assert step_lengths.max() < 3.001


def test_wander_waypoint_times_and_visits_sum_to_duration(tmp_path, output_gpkg):
    x, y = 1_700_000, 600_000
    results = run_algorithm(
        "wander",
        INPUT=write_layer(tmp_path / "feet.gpkg", [box(x, y, x + 300, y + 200)], 2274),
        MODEL="bounce",
        WALKERS=2,
        DURATION=3600,
        SPEED=0.5,
        PAUSE=20,
        START_TIME="2025-06-01T08:00:00+02:00",
        CELL_SIZE=10,
        OUTPUT=output_gpkg,
        WAYPOINTS=output_gpkg,
        VISITS=tmp_path / "visits.tif",
    )
    assert [route["time_s"] for route in read_features(results["OUTPUT"])] == pytest.approx(
        [3600, 3600]
    )
    waypoints = group_by_field(read_features(results["WAYPOINTS"]), "walker")[1]
    start_time = datetime(2025, 6, 1, 6, tzinfo=timezone.utc)
    for waypoint, next_waypoint in zip(waypoints[1:], waypoints[2:]):
        distance_m = waypoint.geometry.distance(next_waypoint.geometry) * METERS_PER_US_FOOT
        assert next_waypoint["time_s"] - waypoint["time_s"] == pytest.approx(20 + distance_m / 0.5)
        assert waypoint["until"] == next_waypoint["time"]
        expected_time = start_time + timedelta(seconds=round(waypoint["time_s"], 3))
        assert waypoint["time"].startswith(f"{expected_time:%Y/%m/%d %H:%M}")
    visits = gdal.Open(results["VISITS"])
    cell_size_ft = 10 / METERS_PER_US_FOOT
    assert visits.GetGeoTransform() == pytest.approx(
        (x, cell_size_ft, 0, y + 200, 0, -cell_size_ft)
    )
    assert np.nansum(read_raster(results["VISITS"])) == pytest.approx(2 * 3600)


def test_wander_visits_in_geographic_crs_are_nonzero_only_along_route(tmp_path, output_gpkg):
    results = run_algorithm(
        "wander",
        INPUT=write_layer(tmp_path / "parcel.gpkg", [box(9, 60, 9.002, 60.001)], 4326),
        STEPS=3,
        CELL_SIZE=5,
        OUTPUT=output_gpkg,
        VISITS=tmp_path / "visits.tif",
    )
    [route], visits = read_geometries(results["OUTPUT"]), gdal.Open(results["VISITS"])
    left, cell_width, _, top, _, cell_height = visits.GetGeoTransform()
    # The divisors are the meters per degree of longitude and latitude at 60° N.
    assert (cell_width, cell_height) == pytest.approx((5 / 55_800, -5 / 111_412), rel=1e-3)
    assert visits.ReadAsArray().max() > 0.1
    for (row, column), seconds in np.ndenumerate(visits.ReadAsArray()):
        x, y = left + column * cell_width, top + row * cell_height
        length_in_cell = route.intersection(box(x, y + cell_height, x + cell_width, y)).length
        # The thresholds exclude cells whose corner the route only grazes.
        if seconds > 0.1:
            assert length_in_cell > 0
        if length_in_cell > cell_width / 10:
            assert seconds > 0


def test_wander_stops_at_requested_coverage_and_outputs_uncovered_area(output_gpkg):
    results = run_algorithm(
        "wander",
        INPUT=THIN_WALL_PARCEL,
        MODEL="bounce",
        WIDTH=1,
        COVERAGE=85,
        OUTPUT=output_gpkg,
        MISSED=output_gpkg,
    )
    [parcel] = read_geometries(THIN_WALL_PARCEL)
    uncovered = parcel - read_geometries(results["OUTPUT"])[0].buffer(0.5)
    covered_percent = 100 * (1 - uncovered.area / parcel.area)
    # Coverage is checked at intervals, so the walk may overshoot.
    assert 85 <= covered_percent <= 88
    # The remaining tolerances are 0.2% of the area, for the linearization of arcs.
    assert results["COVERED_PERCENT"] == pytest.approx(covered_percent, abs=0.2)
    missed = unary_union(read_geometries(results["MISSED"]))
    assert missed.symmetric_difference(uncovered).area < 0.002 * parcel.area


def test_wander_samples_z_from_dem_and_counts_vertices_outside_it(tmp_path, output_gpkg):
    # The elevation equals the distance east of x = 411990. The DEM ends at x = 412025.
    elevations = np.tile(np.arange(35, dtype=np.float32) + 0.5, (50, 1))
    dem = write_raster(tmp_path / "dem.tif", elevations, (411990, 1, 0, 5623040, 0, -1))
    results = run_algorithm(
        "wander", INPUT=THIN_WALL_PARCEL, MODEL="roam", DEM=dem, OUTPUT=output_gpkg
    )
    x, _, z = np.array(read_geometries(results["OUTPUT"])[0].coords).T
    assert z[x < 412024] == pytest.approx(x[x < 412024] - 411990)
    outside_count = (x >= 412025).sum()
    assert outside_count > 0
    assert (z == 0).sum() == outside_count
    assert results["NO_HEIGHT"] == outside_count


@pytest.mark.parametrize(
    ("parameters", "expected_name"),
    [
        ({"COVERAGE": 50}, "WIDTH"),
        ({"START_TIME": "noon"}, "START_TIME"),
        ({"CELL_SIZE": 0.001}, "CELL_SIZE"),
    ],
)
def test_wander_rejects_invalid_option(tmp_path, output_gpkg, parameters, expected_name):
    outputs = {"OUTPUT": output_gpkg, "VISITS": tmp_path / "visits.tif"}
    assert expected_name in run_expecting_error(
        "wander", INPUT=THIN_WALL_PARCEL, **outputs, **parameters
    )
    assert not list(tmp_path.iterdir())


@requires_shared_data
@pytest.mark.parametrize("model", MOVEMENT_MODELS[1:])
def test_wander_in_real_cadastre_stays_in_parcels_and_outside_buildings(output_gpkg, model):
    cadastre = DATA_DIRECTORY / "parcels/decany_krovak.gpkg"
    parcels, buildings = f"{cadastre}|layername=parcels", f"{cadastre}|layername=buildings"
    results = run_algorithm(
        "wander", INPUT=parcels, OBSTACLES=buildings, MODEL=model, STEPS=10, OUTPUT=output_gpkg
    )
    routes = read_features(results["OUTPUT"])
    assert len(routes) > 2900  # Buildings cover some parcels entirely.
    assert results["SHORTFALL"] == 0
    # A route may touch a boundary, so the checks allow 1 µm for rounding.
    parcels_by_id = {parcel.id: parcel.geometry for parcel in read_features(parcels)}
    for route in routes:
        assert parcels_by_id[route["parcel_id"]].buffer(1e-6).covers(route.geometry)
    building_interiors = unary_union(
        [building.buffer(-1e-6) for building in read_geometries(buildings) if building]
    )
    assert building_interiors.disjoint(MultiLineString(get_geometries(routes)))
