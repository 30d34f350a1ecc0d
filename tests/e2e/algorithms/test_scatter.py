"""`scatter`: counts, spacing, obstacles and parameter validation."""

import json
import struct

import numpy as np
import pytest
from harness import (
    BUILDINGS,
    CASES_DIRECTORY,
    QGIS_PROCESS,
    SAMPLE_DIRECTORY,
    YARD,
    assert_contains,
    group_by_field,
    read_features,
    read_geometries,
    read_report_problems,
    run_algorithm,
    run_expecting_error,
    run_process,
    run_with_pyqgis,
    write_layer,
)
from oracle import assert_clearance, compute_min_pair_distance, get_coordinates
from shapely.geometry import MultiPoint, box

SQUARES = CASES_DIRECTORY / "05_counts_from_field.geojson"
STRIPS = CASES_DIRECTORY / "07_spacing_across_strips.geojson"
PARCEL_IN_FEET = CASES_DIRECTORY / "09_us_feet.geojson"


def test_scatter_data_defined_count_sets_count_per_parcel(output_path):
    results = run_with_pyqgis(
        "scatter",
        INPUT=SQUARES,
        METHOD="uniform",
        COUNT="field:n",
        ID_FIELD="parcel",
        OUTPUT=output_path,
        REPORT=output_path.with_name("report.gpkg"),
    )
    points_by_parcel = group_by_field(read_features(results["OUTPUT"]))
    assert {name: len(points) for name, points in points_by_parcel.items()} == {"A": 5, "D": 12}
    assert read_report_problems(results) == [("B", "skipped"), ("E", "skipped")]


@pytest.mark.parametrize("method", ["uniform", "poisson"])
def test_scatter_points_depend_only_on_parcel_geometry_and_seed(tmp_path, method):
    def sample_parcels(layer, file_name, seed=7):
        results = run_algorithm(
            "scatter", INPUT=layer, METHOD=method, COUNT=3, SEED=seed, OUTPUT=tmp_path / file_name
        )
        points_by_parcel = group_by_field(read_features(results["OUTPUT"]), "parcel")
        return {name: get_coordinates(points) for name, points in points_by_parcel.items()}

    coordinates = sample_parcels(SQUARES, "all.gpkg")
    congruent_squares = read_features(SQUARES)[:4]
    distinct_patterns = {
        (coordinates[square["parcel"]] - square.geometry.bounds[:2]).round(6).tobytes()
        for square in congruent_squares
    }
    assert len(distinct_patterns) == 4
    # A Shapefile also reverses the ring orientation.
    single_parcel = write_layer(tmp_path / "d.shp", [congruent_squares[3].geometry], parcel=["D"])
    same_seed = sample_parcels(single_parcel, "same_seed.gpkg")
    other_seed = sample_parcels(single_parcel, "other_seed.gpkg", seed=8)
    assert np.array_equal(same_seed["D"], coordinates["D"])
    assert not np.array_equal(other_seed["D"], coordinates["D"])


def test_scatter_copies_attributes_and_renames_conflicting_fields(output_path):
    layer = CASES_DIRECTORY / "06_fid_and_long_names.geojson"
    results = run_algorithm("scatter", INPUT=layer, COUNT=4, OUTPUT=output_path)
    points = read_features(results["OUTPUT"])
    assert len({point.id for point in points}) == 8
    assert [point["point_id"] for point in points] == list(range(1, 9))
    depth_fields = (
        ["sample_dep", "sample_d_2"]
        if output_path.suffix == ".shp"
        else ["sample_depth_top", "sample_depth_base"]
    )
    rows = [tuple(point[name] for name in ["fid_2", "land_use", *depth_fields]) for point in points]
    assert rows == [(7, "Grünland", 0.1, 0.3)] * 4 + [(9, "Łąka", 0.4, 0.9)] * 4


def test_scatter_spacing_applies_across_parcels(output_path):
    results = run_algorithm("scatter", INPUT=STRIPS, COUNT=3, SPACING=10, OUTPUT=output_path)
    points = read_features(results["OUTPUT"])
    assert len(points) == 24
    assert results["SHORTFALL"] == 0
    assert compute_min_pair_distance(get_coordinates(points)) >= 10
    points_by_parcel = group_by_field(points)
    for strip in read_features(STRIPS):
        assert strip.geometry.contains(MultiPoint(get_coordinates(points_by_parcel[strip.id])))


def test_scatter_infeasible_count_reports_shortfall_per_parcel(output_gpkg):
    results = run_algorithm(
        "scatter", INPUT=STRIPS, COUNT=30, SPACING=10, OUTPUT=output_gpkg, REPORT=output_gpkg
    )
    assert results["SHORTFALL"] == 8 * 30 - len(read_features(results["OUTPUT"]))
    assert read_report_problems(results) == [
        (strip.id, "shortfall") for strip in read_features(STRIPS)
    ]


def test_scatter_spacing_fills_distant_parts_of_multipolygon(output_path):
    layer = CASES_DIRECTORY / "08_far_parts_negative.geojson"
    results = run_algorithm("scatter", INPUT=layer, SPACING=1, OUTPUT=output_path)
    coordinates = get_coordinates(read_features(results["OUTPUT"]))
    assert compute_min_pair_distance(coordinates) >= 1
    # The sample is maximal. The extra 0.2% compensates for the linearization of the buffer.
    assert MultiPoint(coordinates).buffer(1.002).contains(read_geometries(layer)[0])


def test_scatter_spacing_in_feet_crs_is_in_meters(output_path):
    results = run_algorithm(
        "scatter", INPUT=PARCEL_IN_FEET, COUNT=20, SPACING=10, OUTPUT=output_path
    )
    points = read_features(results["OUTPUT"])
    assert len(points) == 20
    assert compute_min_pair_distance(get_coordinates(points)) >= 32.808  # 10 m in feet.


def test_scatter_density_in_feet_crs_is_per_hectare(output_path):
    results = run_algorithm("scatter", INPUT=PARCEL_IN_FEET, DENSITY=100, OUTPUT=output_path)
    # The parcel has 0.557 ha.
    assert len(read_features(results["OUTPUT"])) in (55, 56)


def test_scatter_density_applies_to_parcel_minus_obstacles(output_gpkg):
    results = run_algorithm(
        "scatter",
        INPUT=YARD,
        OBSTACLES=BUILDINGS,
        METHOD="uniform",
        DENSITY=10_000,
        OUTPUT=output_gpkg,
    )
    # At one point per square meter, the count equals the area of the free space.
    assert results["POINT_COUNT"] == 980


def test_scatter_keeps_clearance_from_point_line_and_polygon_obstacles(tmp_path, output_gpkg):
    parcel = box(500, 500, 530, 530)
    obstacles = {
        "points": "MULTIPOINT(505 505, 520 510)",
        "line": "LINESTRING(510 490, 510 520, 525 520)",
        "self_intersecting": "POLYGON((515 502, 525 506, 525 502, 515 506, 515 502))",
    }
    layers = [write_layer(tmp_path / f"{name}.gpkg", [wkt]) for name, wkt in obstacles.items()]
    results = run_algorithm(
        "scatter",
        INPUT=write_layer(tmp_path / "parcel.gpkg", [parcel]),
        OBSTACLES=layers,
        CLEARANCE=1.5,
        SPACING=0.3,
        OUTPUT=output_gpkg,
    )
    points = MultiPoint(get_coordinates(read_features(results["OUTPUT"])))
    assert_clearance(points, parcel, 1.5)
    for layer in layers:
        # The upper bound shows that the buffer is not oversized.
        assert 1.5 <= read_geometries(layer)[0].distance(points) < 1.6
    assert results["REPAIRED"] == 1


@pytest.mark.parametrize(
    ("parameters", "expected_terms"),
    [
        ({"SPACING": "nan"}, ["SPACING"]),
        ({"SPACING": 1e-6}, ["SPACING"]),
        ({"SPACING": 0.001}, ["SPACING", "limit"]),
        ({"SPACING": 0.001, "SPACING_SCOPE": "parcel"}, ["SPACING", "limit"]),
        ({"COUNT": -1}, ["COUNT"]),
        ({"COUNT": 2.5}, ["COUNT"]),
        ({"COUNT": 10**8}, ["COUNT", "limit"]),
        ({"DENSITY": 10**10}, ["DENSITY", "limit"]),
        ({"COUNT": 1, "DENSITY": 1}, ["COUNT", "DENSITY"]),
        ({"CLEARANCE": "inf"}, ["CLEARANCE"]),
        ({"SEED": 2**40}, ["SEED"]),
        ({"METHOD": "posson"}, ["METHOD"]),
        ({"ID_FIELD": "missing_field"}, ["missing_field"]),
        ({"OBSTACLES": "missing.gpkg"}, ["OBSTACLES"]),
    ],
)
def test_scatter_rejects_invalid_parameter(tmp_path, output_gpkg, parameters, expected_terms):
    error_message = run_expecting_error("scatter", INPUT=SQUARES, OUTPUT=output_gpkg, **parameters)
    assert_contains(error_message, *expected_terms)
    assert not list(tmp_path.iterdir())


@pytest.mark.min_qgis_version(32400)
def test_scatter_accepts_json_parameters_on_standard_input(tmp_path):
    parameters = {
        "INPUT": str(SAMPLE_DIRECTORY / "parcels.geojson"),
        "COUNT": 3,
        "OUTPUT": f"{tmp_path}/ä b.gpkg",
    }
    process = run_process(
        [QGIS_PROCESS, "run", "wayfield:scatter", "-"], input=json.dumps({"inputs": parameters})
    )
    assert len(read_features(json.loads(process.stdout)["results"]["OUTPUT"])) == 12


@pytest.mark.parametrize("file_name", ["points.shp", "POINTS.SHP"])
def test_scatter_shapefile_dbf_ends_with_eof_marker(tmp_path, file_name):
    results = run_algorithm("scatter", INPUT=SQUARES, COUNT=2, OUTPUT=tmp_path / file_name)
    assert len(read_features(results["OUTPUT"])) > 2
    [dbf_path] = tmp_path.glob("*.[dD][bB][fF]")
    content = dbf_path.read_bytes()
    record_count, header_size, record_size = struct.unpack_from("<IHH", content, 4)
    assert content[header_size + record_count * record_size :] == b"\x1a"
