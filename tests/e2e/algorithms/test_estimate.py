"""`estimate`: the join of lab results, the estimates, the surface and the styles."""

import numpy as np
import pytest
import session
from harness import (
    CASES_DIRECTORY,
    DATA_DIRECTORY,
    assert_contains,
    create_crs,
    group_by_field,
    read_features,
    read_report_problems,
    requires_shared_data,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from oracle import transform_geometries
from osgeo import gdal
from qgis.core import (
    QgsExpressionContextUtils,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRenderContext,
    QgsVectorLayer,
)
from shapely.geometry import MultiPoint, Point, box
from shapely.ops import voronoi_diagram

X0, Y0 = 412000, 5623000
WEST = box(X0, Y0, X0 + 100, Y0 + 100)
EAST = box(X0 + 100, Y0, X0 + 300, Y0 + 100)
# Each is at the center of a quadrant of WEST, so their Voronoi weights are equal.
QUADRANT_POINTS = [Point(X0 + x, Y0 + y) for x in (25, 75) for y in (25, 75)]


def create_random_points(parcel, count, seed=1):
    min_x, min_y, max_x, max_y = parcel.bounds
    coordinates = np.random.default_rng(seed).uniform((min_x, min_y), (max_x, max_y), (count, 2))
    return [Point(x, y) for x, y in coordinates]


def compute_plane(x, y):
    return 5 + (x - X0) / 50 - (y - Y0) / 80


@pytest.fixture
def run_estimate(tmp_path):
    """A function that writes the inputs, runs `estimate`, and requests SUMMARY and REPORT."""

    def run_estimate(
        points, parcels=(WEST,), fields=None, lab_text=None, run=run_algorithm, **extra
    ):
        directory = tmp_path / f"run{len(list(tmp_path.glob('run*')))}"
        directory.mkdir()
        parameters = {
            "INPUT": write_layer(directory / "points.gpkg", points, **(fields or {})),
            "PARCELS": write_layer(directory / "parcels.gpkg", parcels),
            **dict.fromkeys(["OUTPUT", "SUMMARY", "REPORT"], directory / "out.gpkg"),
        }
        if lab_text is not None:
            parameters["RESULTS"] = directory / "lab.csv"
            parameters["RESULTS"].write_text(lab_text, encoding="utf-8")
        return run("estimate", **parameters | extra)

    return run_estimate


def test_estimate_joins_ids_by_value_and_reports_unmatched_on_both_sides(run_estimate):
    results = run_estimate(
        [*QUADRANT_POINTS, Point(X0 + 50, Y0 + 50), Point(X0 + 9, Y0 + 9)],
        fields={"point_id": [7, 8, 9, 10, 11, 12], "kind": ["interior"] * 5 + ["reserve"]},
        lab_text="sample,pH,note,zinc\n007,5,a,10\n8.0,6,b,20\n 9,7,c,n/a\n10,8,d,40\n99,9,e,50\n",
    )
    ph, zinc = read_features(results["OUTPUT"])
    assert (ph["variable"], ph["count"], ph["mean"]) == ("pH", 4, pytest.approx(6.5))
    assert (zinc["variable"], zinc["count"], zinc["ci_low"]) == ("zinc", 3, None)
    assert sorted(problem for _, problem in read_report_problems(results)) == [
        "no value",
        "too few points",
        "unmatched point",
        "unmatched result",
    ]
    assert_contains(results.log, "Voronoi weights", "point 11", "sample 99", "n/a")


def test_estimate_leaves_ambiguous_ids_unmatched_and_averages_replicates(run_estimate):
    results = run_estimate(
        QUADRANT_POINTS,
        fields={"id": ["7", "007", "1.1", "1.10"]},
        lab_text="id,v\n7,1\n007,2\n7.0,900\n1.1,3\n1.10,4\n1.10,8\n",
    )
    assert results["MEAN"] == pytest.approx((1 + 2 + 3 + 6) / 4)
    assert (results["UNMATCHED_RESULTS"], results["DUPLICATE_RESULTS"]) == (1, 1)


@pytest.mark.parametrize(("rule", "substitute"), [("half", 0.1), ("zero", 0), ("limit", 0.2)])
def test_estimate_substitutes_and_counts_non_detects(run_estimate, rule, substitute):
    results = run_estimate(
        QUADRANT_POINTS,
        fields={"point_id": [1, 2, 3, 4]},
        lab_text="point_id;cd\n1;11,7\n2;< 0,2\n3;>20\n4;0,2 U\n",
        VALUE_FIELDS="cd",
        NON_DETECT=rule,
    )
    [row] = read_features(results["OUTPUT"])
    assert row["mean"] == pytest.approx((11.7 + 20 + 2 * substitute) / 4)
    assert (row["nondetects"], results["NON_DETECTS"], results["OVER_RANGE"]) == (2, 2, 1)


def test_estimate_and_voronoi_treat_non_detects_alike(tmp_path, output_gpkg):
    points = run_algorithm(
        "importpoints",
        INPUT=CASES_DIRECTORY / "lab_points.csv",
        ASSUME_CRS="EPSG:28992",
        OUTPUT=output_gpkg,
    )["OUTPUT"]
    parcels = write_layer(tmp_path / "parcel.gpkg", [box(181000, 333450, 181350, 333650)], 28992)
    parameters = {"INPUT": points, "PARCELS": parcels, "OUTPUT": output_gpkg}
    tiles = run_algorithm("voronoi", **parameters, VALUE_FIELD="cd", SUMMARY=output_gpkg)
    estimates = run_algorithm("estimate", **parameters, VALUE_FIELDS="cd")
    assert [tile["mean_value"] for tile in read_features(tiles["OUTPUT"])] == [11.7, 0.1, 6.5, 0.1]
    assert estimates["MEAN"] == pytest.approx(read_features(tiles["SUMMARY"])[0]["mean"])
    assert tiles["NON_DETECTS"] == estimates["NON_DETECTS"] == 2


def test_estimate_reads_lab_table_from_geopackage(tmp_path, run_estimate):
    table = write_layer(
        tmp_path / "lab.gpkg", [None] * 4, None, n=[4.0, 3.0, 2.0, 1.0], v=[1, 2, 3, 6]
    )
    results = run_estimate(
        QUADRANT_POINTS,
        fields={"tag": ["01", "02", "03", "04"], "depth": [0.1] * 4},
        RESULTS=table,
        SAMPLE_ID_FIELD="tag",
        RESULT_ID_FIELD="n",
        VALUE_FIELDS="v;depth",
    )
    means = {row["variable"]: row["mean"] for row in read_features(results["OUTPUT"])}
    assert means == pytest.approx({"v": 3, "depth": 0.1})


def test_estimate_selects_weights_by_parcel_and_combines_parcels_as_strata(run_estimate):
    west_points, east_points = create_random_points(WEST, 12), create_random_points(EAST, 15)
    values = np.random.default_rng(2).normal(10, 2, 28)
    weights = np.linspace(500, 1100, 12)
    results = run_estimate(
        [*west_points, *east_points, Point(X0 - 5, Y0)],
        [WEST, EAST, box(X0, Y0 + 100, X0 + 50, Y0 + 150)],
        {"v": values.tolist(), "weight_m2": weights.tolist() + [None] * 16},
        VALUE_FIELDS="v",
    )
    west, east, unsampled = read_features(results["OUTPUT"])
    cells = voronoi_diagram(MultiPoint(east_points), EAST).geoms
    areas = [next(c for c in cells if c.contains(p)).intersection(EAST).area for p in east_points]
    assert west["mean"] == pytest.approx(np.average(values[:12], weights=weights))
    assert east["mean"] == pytest.approx(np.average(values[12:27], weights=areas))
    assert (west["weighting"], east["weighting"]) == ("design", "voronoi")
    assert west["weight_m2"] == pytest.approx(weights.sum())
    assert east["total"] == pytest.approx(east["mean"] * EAST.area)
    assert (unsampled["count"], unsampled["mean"]) == (0, None)
    assert read_report_problems(results) == [(3, "too few points"), (None, "outside")]

    [overall] = read_features(results["SUMMARY"])
    assert (overall["count"], overall["area_m2"]) == (27, pytest.approx(WEST.area + EAST.area))
    assert overall["total"] == pytest.approx(west["total"] + east["total"])
    assert overall["std_error"] == pytest.approx(
        np.hypot(west["std_error"], 2 * east["std_error"]) / 3
    )
    assert results["CI_LOW"] == overall["ci_low"] < overall["mean"] < overall["ci_high"]


def test_estimate_gives_overall_interval_when_each_parcel_has_too_few_points(run_estimate):
    parcels = [box(X0 + 10 * i, Y0, X0 + 10 * i + 10, Y0 + 10 + i) for i in range(6)]
    values = [3.0, 1.0, 4.0, 1.0, 5.0, 9.0]
    points = [parcel.centroid for parcel in parcels]
    results = run_estimate(points, parcels, {"v": values}, VALUE_FIELDS="v")
    assert {row["std_error"] for row in read_features(results["OUTPUT"])} == {None}
    assert results["TOO_FEW_POINTS"] == 6
    assert results["MEAN"] == pytest.approx(np.average(values, weights=[p.area for p in parcels]))
    assert results["STD_ERROR"] == pytest.approx(np.std(values, ddof=1) / np.sqrt(6), rel=0.4)


def test_estimate_with_equal_weights_gives_t_interval_at_confidence(run_estimate):
    points = create_random_points(WEST, 5)
    results = run_estimate(
        points, fields={"v": [1, 2, 3, 4, 5]}, VALUE_FIELDS="v", WEIGHTING="equal", CONFIDENCE=0.9
    )
    assert results["CI_HIGH"] == pytest.approx(3 + 2.131847 * np.sqrt(0.5))


def test_estimate_in_degrees_equals_estimate_in_meters(tmp_path, run_estimate):
    points = create_random_points(WEST, 20)
    fields = {"v": [compute_plane(p.x, p.y) + i % 3 for i, p in enumerate(points)]}
    geographic_points = transform_geometries(points, create_crs(25832), create_crs(4326))
    expected = run_estimate(points, fields=fields, VALUE_FIELDS="v")
    results = run_estimate(
        [],
        INPUT=write_layer(tmp_path / "wgs.gpkg", geographic_points, 4326, **fields),
        VALUE_FIELDS="v",
    )
    for name in ("MEAN", "STD_ERROR", "CI_LOW", "TOTAL"):
        assert results[name] == pytest.approx(expected[name], rel=1e-3)


def test_surface_reproduces_plane_and_is_clipped_to_parcels_minus_obstacles(tmp_path, run_estimate):
    parcel = Point(X0 + 50, Y0 + 50).buffer(48)
    building = box(X0 + 40, Y0 + 40, X0 + 60, Y0 + 55)
    points = create_random_points(WEST, 40)
    values = [compute_plane(point.x, point.y) for point in points]
    results = run_estimate(
        points,
        [parcel],
        {"plane": values, "constant": [2.0] * 39 + [None]},
        VALUE_FIELDS=["plane", "constant"],
        OBSTACLES=write_layer(tmp_path / "building.gpkg", [building]),
        CELL_SIZE=3,
        SURFACE=tmp_path / "surface.tif",
    )
    assert read_features(results["OUTPUT"])[0]["area_m2"] == pytest.approx(parcel.area - 300)
    dataset = gdal.Open(results["SURFACE"])
    assert [dataset.GetRasterBand(i).GetDescription() for i in (1, 2)] == ["plane", "constant"]
    min_x, cell_width, _, max_y, _, cell_height = dataset.GetGeoTransform()
    assert (cell_width, cell_height) == (3, -3)
    plane, constant = dataset.ReadAsArray()
    hull, free_space = MultiPoint(points).convex_hull, parcel - building
    for (row, column), value in np.ndenumerate(plane):
        center = Point(min_x + 3 * (column + 0.5), max_y - 3 * (row + 0.5))
        if not free_space.covers(center):
            assert value == constant[row, column] == dataset.GetRasterBand(1).GetNoDataValue()
            continue
        nearest = hull.exterior.interpolate(hull.exterior.project(center))
        source = center if hull.covers(center) else nearest
        assert value == pytest.approx(compute_plane(source.x, source.y), abs=1e-5)
        assert constant[row, column] == 2


@pytest.mark.parametrize(
    ("overrides", "expected_terms"),
    [
        ({}, ["VALUE_FIELDS", "RESULTS", "text"]),
        ({"VALUE_FIELDS": "lead"}, ["VALUE_FIELDS", "lead", "text"]),
        ({"VALUE_FIELDS": "text"}, ["text", "number"]),
        ({"VALUE_FIELDS": "grouped"}, ["grouped", "1,234"]),
        ({"VALUE_FIELDS": "v", "WEIGHT_FIELD": "v"}, ["negative", "-1"]),
        ({"VALUE_FIELDS": "v", "WEIGHTING": "design"}, ["WEIGHTING", "WEIGHT_FIELD"]),
        ({"VALUE_FIELDS": "v", "parcels": [EAST]}, ["PARCELS"]),
        ({"VALUE_FIELDS": "v", "SURFACE": "s.tif", "CELL_SIZE": 0.001}, ["CELL_SIZE", "limit"]),
        ({"lab_text": "id,cd\nX1,2\n"}, ["SAMPLE_ID_FIELD"]),
        ({"lab_text": "id,cd\nX1,2\n", "SAMPLE_ID_FIELD": "v"}, ["RESULT_ID_FIELD", "X1"]),
    ],
)
def test_estimate_error_names_its_cause(
    tmp_path, monkeypatch, run_estimate, overrides, expected_terms
):
    monkeypatch.chdir(tmp_path)
    fields = {"v": [1, 2, 3, -1], "text": ["a"] * 4, "grouped": ["1,234", "5", "6", "7"]}
    message = run_estimate(QUADRANT_POINTS, fields=fields, run=run_expecting_error, **overrides)
    assert_contains(message, *expected_terms)


def list_rendered_colors(layer):
    """Returns the fill colors of each feature, by feature id."""
    context = QgsRenderContext()
    context.expressionContext().appendScope(QgsExpressionContextUtils.layerScope(layer))
    renderer = layer.renderer().clone()
    renderer.startRender(context, layer.fields())
    colors = {}
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        symbols = renderer.symbolsForFeature(feature, context)
        colors[feature.id()] = [symbol.color().name() for symbol in symbols]
    renderer.stopRender(context)
    return colors


@pytest.mark.parametrize(
    ("algorithm", "parameter", "field"),
    [("estimate", "VALUE_FIELDS", "mean"), ("voronoi", "VALUE_FIELD", "mean_value")],
)
def test_stored_and_loaded_legends_span_the_values_of_the_latest_run(
    tmp_path, output_gpkg, algorithm, parameter, field
):
    parcels = [box(X0 + 10 * i, Y0, X0 + 10 * i + 10, Y0 + 10) for i in range(10)]
    fields = {"old": list(range(10)), "new": [-0.002 + 0.001 * i for i in range(10)]}
    parameters = {
        "INPUT": str(write_layer(tmp_path / "in.gpkg", [p.centroid for p in parcels], **fields)),
        "PARCELS": str(write_layer(tmp_path / "parcels.gpkg", parcels)),
    }
    run_algorithm(algorithm, **parameters, **{parameter: "old"}, OUTPUT=output_gpkg)
    _, processing = session.start_qgis()
    context = QgsProcessingContext()
    destination = QgsProcessingOutputLayerDefinition(str(output_gpkg), QgsProject.instance())
    uri = processing.run(
        f"wayfield:{algorithm}",
        {**parameters, parameter: "new", "OUTPUT": destination},
        context=context,
        is_child_algorithm=True,
    )["OUTPUT"]
    loaded_layer = QgsVectorLayer(uri, "", "ogr", QgsVectorLayer.LayerOptions(False))
    post_processor = context.layerToLoadOnCompletionDetails(uri).postProcessor()
    post_processor.postProcessLayer(loaded_layer, context, None)

    for layer in (loaded_layer, QgsVectorLayer(uri)):
        ranges = layer.renderer().ranges()
        assert layer.renderer().classAttribute() == field
        assert (ranges[0].label(), ranges[-1].label()) == ("-0.002 – -0.0005", "0.0055 – 0.007")
        expected_colors = [[ranges[i // 2].symbol().color().name()] for i in range(10)]
        assert list(list_rendered_colors(layer).values()) == expected_colors


def test_style_of_several_variables_draws_only_the_first(run_estimate):
    results = run_estimate(
        [WEST.centroid, EAST.centroid],
        [WEST, EAST],
        {"it's": [1e-5, 2e-5], "zinc": [100, 900]},
        VALUE_FIELDS="it's,zinc",
    )
    session.start_qgis()
    layer = QgsVectorLayer(results["OUTPUT"])
    assert [len(colors) for colors in list_rendered_colors(layer).values()] == [1, 0, 1, 0]
    zinc_rule = layer.renderer().rootRule().children()[1]
    assert [rule.label() for rule in zinc_rule.children()] == ["100 – 500", "500 – 900"]


@requires_shared_data
def test_meuse_estimates_match_spsurvey_and_documentation(tmp_path, output_gpkg):
    table = np.genfromtxt(DATA_DIRECTORY / "points/meuse.csv", delimiter=",", names=True)
    points = [Point(row["x"], row["y"]) for row in table]
    fields = {name: table[name].tolist() for name in ("zinc", "cadmium")}
    parameters = {
        "INPUT": write_layer(tmp_path / "meuse.gpkg", points, 28992, **fields, one=[1] * 155),
        "VALUE_FIELDS": "zinc;cadmium",
        "OUTPUT": output_gpkg,
    }
    results = run_algorithm("estimate", **parameters, WEIGHT_FIELD="one")
    rows = group_by_field(read_features(results["OUTPUT"]), "variable")
    # From localmean_weight() and localmean_var() of spsurvey 5.7.0.
    assert rows["zinc"][0]["std_error"] == pytest.approx(17.4614810939, rel=1e-9)
    assert rows["cadmium"][0]["std_error"] == pytest.approx(0.185363135604, rel=1e-9)
    assert run_algorithm("estimate", **parameters)["MEAN"] == pytest.approx(421.39, abs=0.005)
