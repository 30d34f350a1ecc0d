"""DEM and MAX_SLOPE, in every algorithm with CLEARANCE."""

import math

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
from osgeo import gdal
from rasters import write_raster
from shapely.geometry import Point, box
from shapely.ops import unary_union

PARCEL = box(412005, 5622945, 412055, 5622995)
COLUMNS, ROWS = np.meshgrid(np.arange(60) + 0.5, np.arange(60) + 0.5)
# A cone with a slope of 45° and a radius of 12 m, on level terrain.
HILL = np.maximum(0, 12 - np.hypot(COLUMNS - 30, ROWS - 30))
HILL_CENTER = Point(412030, 5622970)


@pytest.fixture
def parcel(tmp_path):
    return write_layer(tmp_path / "parcel.gpkg", [PARCEL])


@pytest.fixture
def stops(tmp_path):
    return write_layer(tmp_path / "stops.gpkg", [Point(412010, 5622970), Point(412050, 5622970)])


@pytest.mark.parametrize("algorithm", ["scatter", "surveyplan", "wander", "route", "mow"])
def test_max_slope_keeps_clearance_from_steep_terrain(
    tmp_path, output_gpkg, parcel, stops, algorithm
):
    parameters = {"route": {"STOPS": stops}, "scatter": {"COUNT": 200}, "mow": {"WIDTH": 1}}
    results = run_algorithm(
        algorithm,
        INPUT=parcel,
        DEM=write_raster(tmp_path / "dem.tif", HILL),
        MAX_SLOPE=20,
        CLEARANCE=1,
        OUTPUT=output_gpkg,
        **parameters.get(algorithm, {}),
    )
    geometries = read_geometries(results.get("TOUR", results["OUTPUT"]))
    assert unary_union(geometries).distance(HILL_CENTER) > 12
    assert results["DEM_GAPS"] == 0


def test_excluded_area_is_that_of_gdal_slope(tmp_path, output_gpkg, parcel):
    dem = write_raster(tmp_path / "dem.tif", np.random.default_rng(1).random((60, 60)))
    slopes = gdal.DEMProcessing("", str(dem), "slope", format="MEM").ReadAsArray()
    results = run_algorithm("scatter", INPUT=parcel, DEM=dem, MAX_SLOPE=13, OUTPUT=output_gpkg)
    assert results["SAMPLED_AREA"] == pytest.approx((slopes[5:55, 5:55] <= 13).sum(), abs=0.1)


@pytest.mark.parametrize("epsg", [4326, 3857])
def test_slope_and_relief_are_in_ground_meters_for_parcels_in_another_crs(
    tmp_path, output_gpkg, stops, epsg
):
    parcels = transform_geometries([PARCEL], create_crs(25832), create_crs(epsg))
    parameters = {
        "INPUT": write_layer(tmp_path / "parcel.gpkg", parcels, epsg),
        "STOPS": stops,
        "CLOSED": True,
        "DEM": write_raster(tmp_path / "dem.tif", COLUMNS * math.tan(math.radians(10))),
        "OUTPUT": output_gpkg,
    }
    [tour] = read_features(run_algorithm("route", MAX_SLOPE=10.1, **parameters)["OUTPUT"])
    assert tour["length_3d"] == pytest.approx(80 / math.cos(math.radians(10)), rel=1e-3)
    assert tour["ascent_m"] == pytest.approx(40 * math.tan(math.radians(10)), rel=1e-5)
    assert_contains(run_expecting_error("route", MAX_SLOPE=9.9, **parameters), "MAX_SLOPE")


def test_relief_follows_the_terrain_between_vertices(tmp_path, output_gpkg, parcel, stops):
    ridge = np.maximum(0, 12 - np.abs(COLUMNS - 30.5))
    dem = write_raster(tmp_path / "dem.tif", ridge)
    results = run_algorithm(
        "route", INPUT=parcel, STOPS=stops, CLOSED=False, DEM=dem, OUTPUT=output_gpkg
    )
    [tour] = read_features(results["OUTPUT"])
    assert tour["ascent_m"] == pytest.approx(12)
    assert tour["length_3d"] == pytest.approx(16 + 24 * math.sqrt(2))


def test_terrain_without_data_is_excluded_and_reported(tmp_path, output_gpkg, parcel):
    elevations = np.ones((60, 30))
    elevations[10:20, 10:20] = -9999
    dem = write_raster(tmp_path / "dem.tif", elevations, nodata=-9999)
    results = run_algorithm("scatter", INPUT=parcel, DEM=dem, MAX_SLOPE=5, OUTPUT=output_gpkg)
    assert results["SAMPLED_AREA"] == pytest.approx(25 * 50 - 100)
    assert results["DEM_GAPS"] == 1


def test_max_slope_without_dem_is_an_error(output_gpkg, parcel):
    error_message = run_expecting_error("wander", INPUT=parcel, MAX_SLOPE=5, OUTPUT=output_gpkg)
    assert_contains(error_message, "MAX_SLOPE", "DEM")
