"""`surveyplan`: sample points, their Voronoi polygons and a tour in one run."""

import csv
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import (
    DATA_DIRECTORY,
    QGIS_PROCESS,
    SAMPLE_DIRECTORY,
    assert_contains,
    create_crs,
    group_by_field,
    list_layer_names,
    read_features,
    read_geometries,
    requires_shared_data,
    run_algorithm,
    run_expecting_error,
    run_process,
    write_layer,
)
from oracle import (
    assert_clearance,
    assert_partition,
    get_coordinates,
    get_geometries,
    transform_geometries,
)
from rasters import write_raster
from shapely.geometry import MultiPolygon, Point, box
from shapely.ops import unary_union

SAMPLE_PARCELS = SAMPLE_DIRECTORY / "parcels.geojson"
SQUARE = box(412000, 5622900, 412100, 5623000)


def read_plan_layers(results):
    return [read_features(results[name]) for name in ("POINTS", "TILES", "TOUR")]


@pytest.mark.parametrize("plan_parameters", [{}, {"METRIC": "walking", "CLOSED": True}])
def test_surveyplan_points_tiles_and_tour_are_consistent(tmp_path, output_gpkg, plan_parameters):
    building = box(412020, 5623020, 412080, 5623040)
    sampling_parameters = {
        "INPUT": SAMPLE_PARCELS,
        "ID_FIELD": "name",
        "COUNT": 15,
        "OBSTACLES": write_layer(tmp_path / "building.shp", [building]),
        "CLEARANCE": 1,
    }
    results = run_algorithm(
        "surveyplan", **sampling_parameters, **plan_parameters, OUTPUT=output_gpkg
    )
    points, tiles, tours = read_plan_layers(results)
    styles = read_features(f"{output_gpkg}|layername=layer_styles")
    assert list_layer_names(output_gpkg) == {"points", "tiles", "tour"}
    assert {style["f_table_name"] for style in styles} == {"points", "tiles", "tour"}
    scatter_results = run_algorithm(
        "scatter", **sampling_parameters, OUTPUT=tmp_path / "scatter.gpkg"
    )
    expected_coordinates = get_coordinates(read_features(scatter_results["OUTPUT"]))
    assert sorted(get_coordinates(points).tolist()) == sorted(expected_coordinates.tolist())
    assert [point["point_id"] for point in points] == list(range(1, 4 * 15 + 1))

    for parcel in read_features(SAMPLE_PARCELS):
        free_space = parcel.geometry - building
        parcel_points, parcel_tiles, [tour] = (
            group_by_field(features)[parcel["name"]] for features in (points, tiles, tours)
        )
        assert_clearance(tour.geometry, free_space, 1)
        vertices = list(tour.geometry.coords)
        vertex_indices = [vertices.index(point.geometry.coords[0]) for point in parcel_points]
        assert vertex_indices == sorted(vertex_indices)
        assert tour.geometry.is_closed == ("CLOSED" in plan_parameters)
        assert_partition(get_geometries(parcel_tiles), free_space)
        for tile in parcel_tiles:
            assert tile.geometry.covers(points[tile["point_id"] - 1].geometry)
            assert tile["weight"] == pytest.approx(tile.geometry.area / free_space.area)


def test_surveyplan_tours_each_part_of_multipolygon_beginning_at_start(tmp_path):
    parcel = MultiPolygon([SQUARE, box(412200, 5622900, 412260, 5623000)])
    geopackage = write_layer(tmp_path / "in.gpkg", [parcel])
    results = run_algorithm(
        "surveyplan", INPUT=geopackage, COUNT=16, START="412210,5622910", OUTPUT=geopackage
    )
    points, _, tours = read_plan_layers(results)
    assert [point["seq"] for point in points] == list(range(1, 17))
    assert len(tours) == 2
    assert tours[0].geometry.coords[0] == (412210, 5622910)
    assert points[-1]["total_m"] == pytest.approx(sum(tour.geometry.length for tour in tours))


def test_surveyplan_keeps_points_of_overlapping_and_adjacent_parcels_separate(
    tmp_path, output_gpkg
):
    parcels = [SQUARE, box(412050, 5622900, 412150, 5623000), box(412150, 5622900, 412200, 5623000)]
    results = run_algorithm(
        "surveyplan",
        INPUT=write_layer(tmp_path / "in.gpkg", parcels),
        SPACING=20,
        SPACING_SCOPE="parcel",
        BOUNDARY="double",
        OUTPUT=output_gpkg,
    )
    points, tiles, tours = read_plan_layers(results)
    visited_points = [point for point in points if point["kind"] != "outer"]
    assert visited_points == points[: len(visited_points)]
    outer_points = points[len(visited_points) :]
    assert outer_points
    assert all(point["seq"] is None for point in outer_points)
    assert sorted((tile["point_id"], tile["parcel_id"]) for tile in tiles) == [
        (point["point_id"], point["parcel_id"]) for point in visited_points
    ]
    assert sum(tour["stops"] for tour in tours) == len(visited_points)


@pytest.mark.parametrize("method", ["square", "triangular"])
def test_surveyplan_numbers_grid_in_serpentine_order_from_start(tmp_path, output_gpkg, method):
    parameters = {
        "INPUT": write_layer(tmp_path / "in.gpkg", [SQUARE]),
        "METHOD": method,
        "SPACING": 15,
        "ANGLE": 90,
        "START": "412099,5622999",
        "OUTPUT": output_gpkg,
    }
    points, _, [tour] = read_plan_layers(run_algorithm("surveyplan", **parameters))
    coordinates = [tuple(point) for point in get_coordinates(points).round(3)]
    northings = sorted({y for _, y in coordinates}, reverse=True)
    assert len(northings) >= 6
    assert coordinates == [
        point
        for row, northing in enumerate(northings)
        for point in sorted((p for p in coordinates if p[1] == northing), reverse=row % 2 == 0)
    ]
    assert [point["seq"] for point in points] == [point["point_id"] for point in points]
    results = run_algorithm("surveyplan", **parameters, NUMBERING="shortest")
    assert read_features(results["TOUR"])[0]["length_m"] <= tour["length_m"] + 1e-6


def test_surveyplan_labels_follow_visiting_order_and_mark_reserve_points(tmp_path, output_gpkg):
    results = run_algorithm(
        "surveyplan",
        INPUT=write_layer(
            tmp_path / "in.gpkg", [SQUARE, box(412120, 5622900, 412200, 5623000)], name=["A", "B"]
        ),
        ID_FIELD="name",
        METHOD="balanced",
        COUNT=3,
        RESERVE=1,
        LABEL="{parcel}-{n:2}",
        OUTPUT=output_gpkg,
        GPX=tmp_path / "plan.gpx",
        CSV=tmp_path / "plan.csv",
    )
    expected_labels = ["A-01", "A-02", "A-03", "B-01", "B-02", "B-03", "A-04", "B-04"]
    assert [point["label"] for point in read_features(results["POINTS"])] == expected_labels
    waypoints = read_features(f"{results['GPX']}|layername=waypoints")
    assert [waypoint["name"] for waypoint in waypoints] == expected_labels
    assert [(waypoint["desc"], waypoint["sym"]) for waypoint in waypoints[5:7]] == [
        ("B sample 3 of 3", "Flag, Blue"),
        ("A reserve 1 of 1", "Flag, Red"),
    ]
    rows = list(csv.reader(Path(results["CSV"]).read_text().splitlines()))
    assert (rows[6][0], rows[6][4]) == ("7", "A-04 A reserve 1 of 1")
    styles = group_by_field(read_features(f"{output_gpkg}|layername=layer_styles"), "f_table_name")
    assert_contains(styles["points"][0]["styleQML"], 'value="reserve"', 'fieldName="label"')


def test_surveyplan_csv_and_gpx_match_points_and_escape_text(tmp_path, output_gpkg):
    parcels = [SQUARE, box(412120, 5622900, 412200, 5623000)]
    parcel_names = ['<b>&"x",\x01y', "=1+2"]
    # The elevation equals the distance east of the raster's origin.
    elevations = np.tile(np.arange(300, dtype=np.float32) + 0.5, (100, 1))
    results = run_algorithm(
        "surveyplan",
        INPUT=write_layer(tmp_path / "in.gpkg", parcels, name=parcel_names),
        ID_FIELD="name",
        COUNT=4,
        CLEARANCE=1,
        DEM=write_raster(tmp_path / "dem.tif", elevations),
        OUTPUT=output_gpkg,
        GPX=tmp_path / "für draußen.gpx",
        CSV=tmp_path / "stakes.csv",
    )
    points, _, tours = read_plan_layers(results)
    rows = list(csv.reader(Path(results["CSV"]).read_text().splitlines()))
    expected_rows = [
        (point["point_id"], point.geometry.y, point.geometry.x, point.geometry.x - 412000)
        for point in points
    ]
    assert np.array([row[:4] for row in rows], float) == pytest.approx(
        np.array(expected_rows), abs=1e-4
    )
    assert rows[0][4] == '<b>&"x", y sample 1 of 4'
    assert rows[4][4] == "'=1+2 sample 1 of 4"
    # 8 descriptions in CSV, and 4 descriptions and 1 track name in GPX.
    assert results["ALTERED"] == 13

    gpx = ElementTree.parse(results["GPX"]).getroot()
    assert gpx.find("{*}wpt/{*}desc").text == '<b>&"x", y sample 1 of 4'
    waypoints = read_features(f"{results['GPX']}|layername=waypoints")
    assert [waypoint["name"] for waypoint in waypoints] == [str(number) for number in range(1, 9)]
    assert [waypoint["ele"] for waypoint in waypoints] == pytest.approx(
        [point["elevation"] for point in points], abs=1e-4
    )
    projected_waypoints = transform_geometries(
        get_geometries(waypoints), create_crs(4326), create_crs(25832)
    )
    for waypoint, point in zip(projected_waypoints, points):
        assert waypoint.distance(point.geometry) < 1e-3
    assert len(read_features(f"{results['GPX']}|layername=tracks")) == len(tours)


@pytest.mark.parametrize(
    ("parcel", "epsg", "overrides", "expected_terms"),
    [
        (SQUARE, None, {"GPX": "out.gpx"}, ["GPX", "ASSUME_CRS"]),
        (Point(9, 50).buffer(0.001), 4326, {"CSV": "out.csv"}, ["CSV", "projected"]),
        (SQUARE, 25832, {"NUMBERING": "serpentine"}, ["NUMBERING", "poisson"]),
        (SQUARE, 25832, {"OUTPUT": "out.shp"}, ["OUTPUT"]),
        (SQUARE, 25832, {"CLEARANCE": 60, "GPX": "out.gpx"}, ["parcel 1", "free "]),
    ],
)
def test_surveyplan_error_leaves_no_output_file(
    tmp_path, monkeypatch, parcel, epsg, overrides, expected_terms
):
    monkeypatch.chdir(tmp_path)
    write_layer("in.gpkg", [parcel], epsg)
    parameters = {"INPUT": "in.gpkg", "OUTPUT": "out.gpkg", **overrides}
    assert_contains(run_expecting_error("surveyplan", **parameters), *expected_terms)
    assert [path.name for path in tmp_path.iterdir()] == ["in.gpkg"]


def test_bundled_survey_model_outputs_tiles_and_tours(output_gpkg):
    model = Path(os.environ["QGIS_PLUGINPATH"]) / "wayfield/models/survey.model3"
    inputs = [f"parcels={SAMPLE_PARCELS}", "count=6"]
    outputs = [f"{name}:{name}={output_gpkg}" for name in ("points", "tiles", "tour")]
    process = run_process([QGIS_PROCESS, "run", model, "--", *inputs, *outputs])
    assert process.returncode == 0, process.stderr
    tiles = read_geometries(f"{output_gpkg}|layername=tiles")
    assert len(tiles) == 4 * 6
    assert len(read_features(f"{output_gpkg}|layername=tour")) == 4
    assert_partition(tiles, unary_union(read_geometries(SAMPLE_PARCELS)))


@requires_shared_data
@pytest.mark.parametrize(
    "relative_path", ["fields/finland.gpkg", "parcels/california_3857_parcels.shp"]
)
def test_surveyplan_on_real_parcels_visits_every_point_and_gives_it_a_tile(
    output_gpkg, relative_path
):
    results = run_algorithm(
        "surveyplan",
        INPUT=DATA_DIRECTORY / relative_path,
        COUNT=5,
        CLEARANCE=0.5,
        OUTPUT=output_gpkg,
    )
    points, tiles, _ = read_plan_layers(results)
    assert all(point["seq"] for point in points)
    assert results["STOPS_MOVED"] == 0
    assert sorted(tile["point_id"] for tile in tiles) == list(range(1, len(points) + 1))
    assert all(tile.geometry.covers(points[tile["point_id"] - 1].geometry) for tile in tiles)
