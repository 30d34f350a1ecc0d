"""`wander`: habitat weights, home ranges and the extent of VISITS."""

import numpy as np
import pytest
from harness import (
    assert_contains,
    create_crs,
    read_features,
    read_geometries,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from oracle import transform_geometries
from rasters import read_raster, write_raster
from shapely.geometry import Polygon, box
from shapely.prepared import prep

PARCEL = box(412000, 5622970, 412060, 5623000)
# From west to east: 20 m each of the weights 0, 1 and 3.
WEIGHTS = np.tile(np.repeat([0.0, 1, 3], 20), (30, 1))


@pytest.mark.parametrize(
    ("model", "epsg"),
    [("waypoint", 25832), ("roam", 4326), ("correlated", 25832), ("correlated", 4326)],
)
def test_waypoints_follow_weights_and_avoid_zero(tmp_path, output_gpkg, model, epsg):
    parcels = transform_geometries([PARCEL], create_crs(25832), create_crs(epsg))
    results = run_algorithm(
        "wander",
        INPUT=write_layer(tmp_path / "parcel.gpkg", parcels, epsg),
        WEIGHTS=write_raster(tmp_path / "weights.tif", WEIGHTS),
        MODEL=model,
        STEPS=2500,
        **({"STEP_LENGTH": 20} if model == "correlated" else {}),
        OUTPUT=output_gpkg,
        WAYPOINTS=output_gpkg,
    )
    points = transform_geometries(
        read_geometries(results["WAYPOINTS"]), create_crs(epsg), create_crs(25832)
    )
    offsets = np.array([point.x - 412000 for point in points])
    assert offsets.min() > 19.999
    assert (offsets > 40).mean() == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize(("factor", "expected_term"), [(0, "zero"), (-1, "negative")])
def test_unusable_weights_are_an_error(tmp_path, output_gpkg, factor, expected_term):
    error_message = run_expecting_error(
        "wander",
        INPUT=write_layer(tmp_path / "parcel.gpkg", [PARCEL]),
        WEIGHTS=write_raster(tmp_path / "weights.tif", WEIGHTS * factor),
        OUTPUT=output_gpkg,
    )
    assert_contains(error_message, "WEIGHTS", expected_term)


def test_home_ranges_are_in_free_space_and_hold_their_share_of_the_routes(tmp_path, output_gpkg):
    pond = box(412035, 5622980, 412050, 5622990)
    results = run_algorithm(
        "wander",
        INPUT=write_layer(tmp_path / "parcel.gpkg", [PARCEL]),
        OBSTACLES=write_layer(tmp_path / "pond.gpkg", [pond]),
        WEIGHTS=write_raster(tmp_path / "weights.tif", WEIGHTS),
        MODEL="correlated",
        WALKERS=3,
        STEPS=100,
        OUTPUT=output_gpkg,
        HOME_RANGE=output_gpkg,
    )
    ranges = read_features(results["HOME_RANGE"])
    assert [home_range["percent"] for home_range in ranges] == [95, 50]
    locations = [
        route.interpolate(offset)
        for route in read_geometries(results["OUTPUT"])
        for offset in np.arange(0, route.length, 0.25)
    ]
    for home_range in ranges:
        assert home_range.geometry.is_valid
        assert (PARCEL - pond).covers(home_range.geometry)
        assert home_range["area_m2"] == pytest.approx(home_range.geometry.area)
        share = np.mean(list(map(prep(home_range.geometry).covers, locations)))
        assert 100 * share == pytest.approx(home_range["percent"], abs=1.5)


def test_visits_is_nodata_outside_the_parcels(tmp_path, output_gpkg):
    triangle = Polygon([(412000, 5623000), (412040, 5623000), (412000, 5622960)])
    results = run_algorithm(
        "wander",
        INPUT=write_layer(tmp_path / "parcel.gpkg", [triangle]),
        STEPS=5,
        CELL_SIZE=1,
        OUTPUT=output_gpkg,
        VISITS=tmp_path / "visits.tif",
    )
    is_nodata = np.isnan(read_raster(results["VISITS"]))
    diagonal_indices = np.add.outer(np.arange(40), np.arange(40))
    assert not is_nodata[diagonal_indices < 39].any()
    assert is_nodata[diagonal_indices > 39].all()
