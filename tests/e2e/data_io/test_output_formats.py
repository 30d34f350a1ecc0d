"""Vector outputs as DXF, GPX, KML and CSV, second runs, and rejected destinations."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import session
from harness import (
    SAMPLE_DIRECTORY,
    assert_contains,
    create_crs,
    group_by_field,
    read_features,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from osgeo import gdal, ogr, osr
from output_helpers import execute_with_gdal, read_directory
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
)
from rasters import write_raster
from shapely.geometry import Polygon, box

SQUARE = box(412010, 5622910, 412090, 5622990)
FOOT_EPSG = 2222
METERS_PER_FOOT = 0.3048


@pytest.fixture
def parcels(tmp_path):
    return write_layer(tmp_path / "parcels.gpkg", [SQUARE], name=["north"])


def locate_points(directory, output_name, geometries, epsg=25832, **fields):
    """Copies points and their attributes to `output_name`, and returns the results."""
    return run_algorithm(
        "locate",
        INPUT=write_layer(directory / "points.gpkg", geometries, epsg, **fields),
        PARCELS=write_layer(directory / "area.gpkg", [SQUARE], epsg),
        OUTPUT=directory / output_name,
    )


def read_rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def read_dxf_variable(path, name):
    lines = path.read_text(encoding="cp1252").splitlines()
    return lines[lines.index(name) + 2].strip()


@pytest.mark.parametrize("extension", ["gpx", "kml", "kmz"])
def test_placemarks_have_labels_and_dem_elevations(tmp_path, parcels, extension):
    # The elevation equals the distance east of the raster's origin.
    dem = write_raster(tmp_path / "dem.tif", np.tile(np.arange(100.0) + 0.5, (100, 1)))
    parameters = {"INPUT": parcels, "COUNT": 3, "DEM": dem, "LABEL": "P{n:2}"}
    expected = read_features(
        run_algorithm("scatter", **parameters, OUTPUT=tmp_path / "expected.gpkg")["OUTPUT"]
    )
    results = run_algorithm("scatter", **parameters, OUTPUT=tmp_path / f"out.{extension}")
    assert results["ALTERED"] == 0
    placemarks = read_features(results["OUTPUT"])
    to_utm = osr.CoordinateTransformation(create_crs(4326), create_crs(25832))
    for placemark, point in zip(placemarks, expected, strict=True):
        assert placemark["name" if extension == "gpx" else "Name"] == point["label"]
        position = to_utm.TransformPoint(placemark.geometry.x, placemark.geometry.y)[:2]
        assert position == pytest.approx(point.geometry.coords[0], abs=1e-3, rel=0)
        elevation = placemark["ele"] if extension == "gpx" else placemark.geometry.z
        assert elevation == pytest.approx(point.geometry.x - 412000, abs=1e-3)
        if extension != "kmz":  # GDAL reads no attributes from a KMZ file.
            assert placemark["ogr_kind" if extension == "gpx" else "kind"] == "interior"


@pytest.mark.parametrize("extension", ["gpx", "kml"])
def test_elevation_in_feet_becomes_meters(tmp_path, extension):
    results = locate_points(
        tmp_path, f"out.{extension}", ["POINT Z (412050 5622950 100)"], FOOT_EPSG, name=["BM 1"]
    )
    [placemark] = read_features(results["OUTPUT"])
    assert placemark["name" if extension == "gpx" else "Name"] == "BM 1"
    elevation = placemark["ele"] if extension == "gpx" else placemark.geometry.z
    assert elevation == pytest.approx(100 * METERS_PER_FOOT)


def test_gpx_has_waypoints_before_tracks_and_a_segment_for_each_ring(tmp_path):
    geometries = [box(1000, 1000, 1100, 1100) - box(1010, 1010, 1020, 1020), "POINT (1000 1000)"]
    results = run_algorithm(
        "sitegrid",
        INPUT=write_layer(tmp_path / "in.geojson", [*geometries, None], None, name=list("abc")),
        CONTROL=SAMPLE_DIRECTORY / "control.csv",
        ASSUME_CRS="EPSG:25832",
        OUTPUT=tmp_path / "out.gpx",
    )
    waypoint, track = ElementTree.parse(results["OUTPUT"]).getroot()
    assert (waypoint.findtext("{*}name"), track.findtext("{*}name")) == ("b", "a")
    assert [len(segment) for segment in track.findall("{*}trkseg")] == [5, 5]
    assert results["ALTERED"] == 1


def test_dxf_has_closed_polylines_with_a_label_inside_each(tmp_path, parcels):
    path = tmp_path / "plots.dxf"
    run_algorithm("divide", INPUT=parcels, COUNT=3, OUTPUT=path)
    entities = group_by_field(read_features(path), "Layer")
    assert set(entities) == {"plots", "plots_labels"}
    assert [label["Text"] for label in entities["plots_labels"]] == ["1", "2", "3"]
    plots = read_features(
        run_algorithm("divide", INPUT=parcels, COUNT=3, OUTPUT=tmp_path / "a.gpkg")["OUTPUT"]
    )
    for outline, label, plot in zip(
        entities["plots"], entities["plots_labels"], plots, strict=True
    ):
        assert outline.geometry.is_closed
        assert Polygon(outline.geometry).area == pytest.approx(plot.geometry.area)
        assert Polygon(outline.geometry).contains(label.geometry)
    assert read_dxf_variable(path, "$INSUNITS") == "6"


def test_dxf_has_z_the_unit_and_literal_labels(tmp_path):
    names = ['5%%d \\P ^I "a",b;(c)', "Süd Ж\n0\nEOF", "%<\\AcVar Filename>%", "{\\C1;red}"]
    geometries = [f"POINT Z (412050 5622950 {z})" for z in range(1, 5)]
    results = locate_points(tmp_path, "out.dxf", geometries, FOOT_EPSG, name=names)
    entities = group_by_field(read_features(results["OUTPUT"]), "Layer")
    assert [point.geometry.z for point in entities["located"]] == [1, 2, 3, 4]
    assert [label["Text"] for label in entities["located_labels"]] == [*names[:3], "(\\C1;red)"]
    assert results["ALTERED"] == 1
    assert b"%<" not in (tmp_path / "out.dxf").read_bytes()
    assert read_dxf_variable(tmp_path / "out.dxf", "$INSUNITS") == "2"


def test_transformed_drawing_keeps_its_cad_layers_and_vertex_elevations(tmp_path):
    line = "LINESTRING Z (1000 1000 1, 1010 1000 2)"
    results = run_algorithm(
        "sitegrid",
        INPUT=write_layer(tmp_path / "in.gpkg", [line] * 2, None, Layer=["Gebäude", "a/b"]),
        CONTROL=SAMPLE_DIRECTORY / "control.csv",
        OUTPUT=tmp_path / "out.dxf",
    )
    lines = read_features(results["OUTPUT"])
    assert [line["Layer"] for line in lines] == ["Gebäude", "a_b"]
    assert [z for _x, _y, z in lines[0].geometry.coords] == [1, 2]
    assert results["ALTERED"] == 1


def test_csv_has_z_and_distinct_column_names(tmp_path):
    fields = {"X": [1], "y": [2], "WKT": ["POINT (1 2)"], "=1+2": ["=3+4"]}
    results = locate_points(tmp_path, "out.csv", ["POINT Z (412050 5622950 84.25)"], **fields)
    header, row = read_rows(results["OUTPUT"])
    assert header[:3] + header[-4:] == ["X", "Y", "Z", "X_2", "y_2", "WKT_2", "_1+2"]
    assert row[:3] + row[-1:] == ["412050", "5622950", "84.25", "'=3+4"]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "ods"])
def test_spreadsheet_has_polygons_as_wkt(tmp_path, parcels, extension):
    path = run_algorithm("divide", INPUT=parcels, COUNT=1, OUTPUT=tmp_path / f"a.{extension}")
    [row] = read_features(path["OUTPUT"])
    assert ogr.CreateGeometryFromWkt(row["WKT"]).GetArea() == pytest.approx(SQUARE.area)


def test_report_as_csv_lists_its_own_escaped_values(tmp_path):
    layer = write_layer(tmp_path / "in.gpkg", [SQUARE, None], name=["a", "=b"])
    results = run_algorithm(
        "enclose", INPUT=layer, ID_FIELD="name", OUTPUT="memory:", REPORT=tmp_path / "report.csv"
    )
    assert [row[:2] for row in read_rows(results["REPORT"])[1:]] == [
        ["'=b", "skipped"],
        ["", "altered"],
    ]


def test_kml_description_is_text_and_not_html(tmp_path):
    fields = {"description": ["<img src=x>", "A & B"], 'a"<b': ["<i>", "x"]}
    results = locate_points(tmp_path, "out.kml", ["POINT (412050 5622950)"] * 2, **fields)
    root = ElementTree.parse(results["OUTPUT"]).getroot()
    descriptions = [element.text for element in root.iterfind(".//{*}description")]
    assert descriptions == ["&lt;img src=x&gt;", "A & B"]
    assert root.find(".//{*}SimpleData[@name='a__b']").text == "<i>"
    assert results["ALTERED"] == 1


@pytest.mark.parametrize(
    "file_name",
    [
        *[f"my-plan.{extension}" for extension in ("gml", "sqlite", "gdb", "kml", "kmz", "gpx")],
        *["2027 plan.v2.gml", "2027 plan.v2.gdb", "my-plan.xlsx", "my-plan.dxf"],
    ],
)
def test_second_run_replaces_the_file(tmp_path, parcels, file_name):
    for count in (5, 2):
        run_algorithm("scatter", INPUT=parcels, COUNT=count, OUTPUT=tmp_path / file_name)
    labels_per_point = 1 if file_name.endswith(".dxf") else 0
    assert len(read_features(tmp_path / file_name)) == 2 * (1 + labels_per_point)
    assert not list(tmp_path.glob(".wayfield*"))


def add_layer(path):
    dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_UPDATE)
    dataset.CreateLayer("notes", geom_type=ogr.wkbNone).CreateField(ogr.FieldDefn("text"))


def save_in_other_program(path):
    path.write_bytes(path.read_bytes().replace(b"Wayfield", b"Somebody"))


@pytest.mark.parametrize(
    ("file_name", "add_data"),
    [
        ("plan.gdb", add_layer),
        ("plan.gdb", lambda path: (path / "notes.txt").write_text("notes")),
        ("plan.sqlite", lambda path: execute_with_gdal(path, "CREATE TABLE notes (text)")),
        ("plan.dxf", save_in_other_program),
    ],
)
def test_file_with_other_data_is_not_replaced(tmp_path, parcels, file_name, add_data):
    path = tmp_path / file_name
    run_algorithm("scatter", INPUT=parcels, COUNT=2, OUTPUT=path)
    add_data(path)
    expected_files = read_directory(tmp_path)
    assert_contains(run_expecting_error("scatter", INPUT=parcels, OUTPUT=path), "OUTPUT", "lost")
    assert read_directory(tmp_path) == expected_files


def test_geodatabase_that_is_an_input_is_not_replaced(tmp_path, parcels):
    path = tmp_path / "plan.gdb"
    run_algorithm("divide", INPUT=parcels, COUNT=2, OUTPUT=path)
    expected_files = read_directory(tmp_path)
    assert_contains(run_expecting_error("enclose", INPUT=path, OUTPUT=path), "INPUT", "replace")
    assert read_directory(tmp_path) == expected_files


@pytest.mark.parametrize(
    ("destinations", "expected_terms"),
    [
        ({"OUTPUT": "tin.xml"}, ["OUTPUT", "wayfield:export"]),
        ({"OUTPUT": "mission.waypoints"}, ["OUTPUT", "wayfield:export"]),
        ({"OUTPUT": "plan.dwg"}, ["OUTPUT", "dxf"]),
        ({"OUTPUT": "plan.dgn"}, ["OUTPUT", "gpkg"]),
        ({"OUTPUT": "plan.gpx"}, ["OUTPUT", "ASSUME_CRS"]),
        ({"OUTPUT": "plan.kml"}, ["OUTPUT", "ASSUME_CRS"]),
        ({"OUTPUT": "plan.gpkg", "REPORT": "report.dxf"}, ["REPORT", "geometry"]),
    ],
)
def test_unsuitable_format_is_rejected(tmp_path, destinations, expected_terms):
    layer = write_layer(tmp_path / "in.gpkg", [SQUARE], epsg=None)
    outputs = {name: tmp_path / path for name, path in destinations.items()}
    assert_contains(run_expecting_error("scatter", INPUT=layer, **outputs), *expected_terms)
    assert list(tmp_path.iterdir()) == [layer]


def test_result_of_an_unknown_extension_is_the_real_path(tmp_path, parcels):
    results = run_algorithm("scatter", INPUT=parcels, COUNT=2, OUTPUT=tmp_path / "tin.2dm")
    assert results["OUTPUT"] == f"{tmp_path}/tin.2dm.gpkg|layername=points"
    assert len(read_features(results["OUTPUT"])) == 2


def test_raster_table_with_the_layer_name_is_rejected(tmp_path, parcels, output_gpkg):
    raster = write_raster(tmp_path / "image.tif", np.ones((4, 4), np.uint8))
    gdal.Translate(str(output_gpkg), str(raster), creationOptions=["RASTER_TABLE=Tiles"])
    expected_files = read_directory(tmp_path)
    error_message = run_expecting_error("surveyplan", INPUT=parcels, OUTPUT=output_gpkg)
    assert_contains(error_message, "OUTPUT", "tiles", "raster")
    assert read_directory(tmp_path) == expected_files


@pytest.mark.parametrize(
    ("name", "is_accepted"),
    [
        ("plan.gpkg|layername=soil", True),
        ("plan.gpkg|layername=soil.v2", True),
        ("plan.dxf", True),
        ("plan.shp|layername=soil", False),
        ("plan.xml", False),
    ],
)
def test_dialog_accepts_the_documented_destinations(tmp_path, name, is_accepted):
    application, _ = session.start_qgis()
    algorithm = application.processingRegistry().algorithmById("wayfield:scatter")
    destination = QgsProcessingOutputLayerDefinition(str(tmp_path / name), QgsProject.instance())
    is_supported, error_message = algorithm.provider().isSupportedOutputValue(
        destination, algorithm.parameterDefinition("OUTPUT"), QgsProcessingContext()
    )
    assert (is_supported, error_message == "") == (is_accepted, is_accepted)


def run_with_loading(algorithm, context, output_names, **parameters):
    """Runs as the dialog does, with a temporary layer for each of `output_names`."""
    application, _ = session.start_qgis()
    for name in output_names:
        parameters[name] = QgsProcessingOutputLayerDefinition(
            "TEMPORARY_OUTPUT", QgsProject.instance()
        )
    instance = application.processingRegistry().createAlgorithmById(f"wayfield:{algorithm}")
    instance.run(parameters, context, QgsProcessingFeedback(), {}, False)


def test_failed_run_loads_no_layer(parcels):
    context = QgsProcessingContext()
    with pytest.raises(QgsProcessingException, match="free space"):
        run_with_loading("scatter", context, ["OUTPUT", "REPORT"], INPUT=str(parcels), CLEARANCE=60)
    assert context.layersToLoadOnCompletion() == {}


@pytest.mark.min_qgis_version(33200)
def test_points_load_above_lines_and_lines_above_polygons(parcels):
    context = QgsProcessingContext()
    run_with_loading("surveyplan", context, ["OUTPUT"], INPUT=str(parcels), COUNT=4)
    layers = context.layersToLoadOnCompletion()
    ordered_uris = sorted(layers, key=lambda uri: layers[uri].layerSortKey)
    assert [uri.rpartition("=")[2] for uri in ordered_uris] == ["tiles", "tour", "points"]
