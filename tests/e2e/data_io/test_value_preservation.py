"""Attribute values, M values, aliases and epochs are kept, or their change is counted."""

import json
import math

import pytest
from harness import (
    CASES_DIRECTORY,
    SAMPLE_DIRECTORY,
    create_crs,
    open_layer,
    read_features,
    run_algorithm,
    write_layer,
)
from osgeo import gdal, ogr
from osgeo_utils.samples import validate_gpkg
from qgis.core import Qgis, QgsVectorLayer
from shapely.geometry import box

SQUARE = box(412000, 5623000, 412100, 5623100)
LIST_FIELDS = CASES_DIRECTORY / "list_fields.geojson"
EXPECTED_LISTS = {
    "years": [2023, 2024],
    "crops": ["rye", "oat"],
    "ratios": [0.5, 1.5],
    "meta": {"a": 1},
}
EXTREME_VALUES = {
    "huge": 1.5e25,
    "tiny": 2.5e-17,
    "infinite": math.inf,
    "long_id": 1234567890123456789,
    "long_text": "ä" * 200,
    "control": "a\x01b",
    "formula": "of:=1+2",
    "plain": 0.1,
}


@pytest.mark.parametrize("extension", ["geojson", "csv", "fgb", "gpkg", "shp", "gml", "sqlite"])
def test_lists_and_json_keep_their_element_types(tmp_path, extension):
    results = run_algorithm(
        "scatter", INPUT=LIST_FIELDS, COUNT=1, OUTPUT=tmp_path / f"out.{extension}"
    )
    point = read_features(results["OUTPUT"])[0]
    for name, expected in EXPECTED_LISTS.items():
        assert (
            json.loads(point[name]) if isinstance(point[name], str) else point[name]
        ) == expected
    if extension in ("geojson", "gml", "sqlite"):
        assert point["years"] == [2023, 2024]


def test_lists_and_json_survive_in_a_temporary_layer_and_a_geopackage(run_in_session, output_gpkg):
    temporary_layer = run_in_session("wayfield:scatter", INPUT=str(LIST_FIELDS), COUNT=1)["OUTPUT"]
    uri = run_algorithm("scatter", INPUT=LIST_FIELDS, COUNT=1, OUTPUT=output_gpkg)["OUTPUT"]
    validate_gpkg.check(str(output_gpkg))
    for layer in (temporary_layer, QgsVectorLayer(uri)):
        point = next(layer.getFeatures())
        # A temporary layer of QGIS 3.22 stores JSON as text.
        is_text = layer is temporary_layer and Qgis.QGIS_VERSION_INT < 32800
        expected = EXPECTED_LISTS | ({"meta": '{"a":1}'} if is_text else {})
        assert {name: point[name] for name in expected} == expected


@pytest.mark.parametrize(
    "extension", ["gpkg", "shp", "geojson", "fgb", "gml", "sqlite", "gdb", "tab", "kml"]
)
def test_altered_count_equals_the_number_of_values_that_differ(tmp_path, extension):
    fields = {name: [value] for name, value in EXTREME_VALUES.items()}
    layer = write_layer(tmp_path / "in.gpkg", [SQUARE], **fields)
    results = run_algorithm("scatter", INPUT=layer, COUNT=2, OUTPUT=tmp_path / f"out.{extension}")
    differing_names = [
        name
        for point in read_features(results["OUTPUT"])
        for name, value in EXTREME_VALUES.items()
        if point.attributes.get(name) not in (value, str(value))
    ]
    assert results["ALTERED"] == len(differing_names), differing_names


def test_number_too_wide_for_a_shapefile_is_null_and_not_another_number(tmp_path):
    layer = write_layer(tmp_path / "in.gpkg", [SQUARE], huge=[1.5e25], large=[1.5e22])
    results = run_algorithm("scatter", INPUT=layer, COUNT=1, OUTPUT=tmp_path / "out.shp")
    [point] = read_features(results["OUTPUT"])
    assert (point["huge"], point["large"], results["ALTERED"]) == (None, 1.5e22, 1)


def test_ods_text_is_not_a_formula(tmp_path):
    layer = write_layer(tmp_path / "in.gpkg", [SQUARE], note=["of:=1+2"])
    results = run_algorithm("scatter", INPUT=layer, COUNT=1, OUTPUT=tmp_path / "out.ods")
    assert (read_features(results["OUTPUT"])[0]["note"], results["ALTERED"]) == ("'of:=1+2", 1)


@pytest.mark.parametrize(
    ("extension", "key_name"), [("gdb", "OBJECTID"), ("sqlite", "ogc_fid"), ("gml", "gml_id")]
)
def test_copied_field_does_not_become_the_primary_key(tmp_path, extension, key_name):
    layer = write_layer(tmp_path / "in.gpkg", [SQUARE], **{key_name: [7]})
    results = run_algorithm("scatter", INPUT=layer, COUNT=2, OUTPUT=tmp_path / f"out.{extension}")
    assert [point[f"{key_name}_2"] for point in read_features(results["OUTPUT"])] == [7, 7]


def write_measured_point(path, crs):
    """Writes one POINT ZM, with a field `ph` that has an alias."""
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = dataset.CreateLayer("samples", crs, ogr.wkbPointZM)
    field = ogr.FieldDefn("ph", ogr.OFTReal)
    field.SetAlternativeName("Soil pH")
    layer.CreateField(field)
    feature = ogr.Feature(layer.GetLayerDefn())
    feature.SetGeometry(ogr.CreateGeometryFromWkt("POINT ZM (412050 5623050 3 4)"))
    layer.CreateFeature(feature)
    return path


@pytest.mark.parametrize(
    ("extension", "expected_m"), [("gpkg", 4), ("shp", 4), ("fgb", 4), ("geojson", 0)]
)
def test_locate_keeps_m_values_or_counts_their_loss(tmp_path, extension, expected_m):
    results = run_algorithm(
        "locate",
        INPUT=write_measured_point(tmp_path / "in.gpkg", create_crs(25832)),
        PARCELS=write_layer(tmp_path / "parcels.gpkg", [SQUARE]),
        OUTPUT=tmp_path / f"out.{extension}",
    )
    _dataset, layer = open_layer(results["OUTPUT"])
    feature = layer.GetNextFeature()
    assert feature.GetGeometryRef().GetPointZM()[2:] == (3, expected_m)
    assert results["ALTERED"] == (0 if expected_m else 1)


# Debian's GDAL 3.6, which accompanies QGIS 3.22, stores no alias in a GeoPackage.
@pytest.mark.min_qgis_version(33200)
def test_field_alias_is_kept_but_not_given_to_the_id_field(tmp_path, output_gpkg):
    layer = write_layer(tmp_path / "in.gpkg", [SQUARE], owner=["A"])
    dataset = gdal.OpenEx(str(layer), gdal.OF_VECTOR | gdal.OF_UPDATE)
    field = ogr.FieldDefn("owner")
    field.SetAlternativeName("Landowner")
    dataset.GetLayer(0).AlterFieldDefn(0, field, ogr.ALTER_ALTERNATIVE_NAME_FLAG)
    del dataset
    for _ in range(2):
        results = run_algorithm("scatter", INPUT=layer, ID_FIELD="owner", OUTPUT=output_gpkg)
        validate_gpkg.check(str(output_gpkg))
        _dataset, points = open_layer(results["OUTPUT"])
        aliases = {field.GetName(): field.GetAlternativeName() for field in points.schema}
        assert (aliases["parcel_id"], aliases["owner"]) == ("", "Landowner")
        assert "points_kept_1" not in results.log


@pytest.mark.parametrize("destination", ["new.gpkg", "existing.gpkg", "out.fgb"])
def test_coordinate_epoch_is_kept(tmp_path, destination):
    crs = create_crs(32632)
    crs.SetCoordinateEpoch(2021.5)
    write_layer(tmp_path / "existing.gpkg", [SQUARE], epsg=32632)
    results = run_algorithm(
        "locate",
        INPUT=write_measured_point(tmp_path / "in.gpkg", crs),
        PARCELS=tmp_path / "existing.gpkg",
        OUTPUT=tmp_path / destination,
    )
    _dataset, layer = open_layer(results["OUTPUT"])
    assert layer.GetSpatialRef().GetCoordinateEpoch() == 2021.5
    if destination.endswith(".gpkg"):
        validate_gpkg.check(str(tmp_path / destination))


def test_coordinate_epoch_is_kept_in_a_geotiff(tmp_path):
    crs = create_crs(32632)
    crs.SetCoordinateEpoch(2021.5)
    path = write_layer(tmp_path / "plain.gpkg", [SQUARE], epsg=32632)
    source, layer = open_layer(path)
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(tmp_path / "in.gpkg"))
    feature = layer.GetNextFeature()
    dataset.CreateLayer("in", crs).CreateFeature(feature)
    del dataset, source
    results = run_algorithm(
        "wander", INPUT=tmp_path / "in.gpkg", OUTPUT="TEMPORARY_OUTPUT", VISITS=tmp_path / "a.tif"
    )
    assert gdal.Open(results["VISITS"]).GetSpatialRef().GetCoordinateEpoch() == 2021.5


@pytest.mark.parametrize(
    "geometries",
    [
        [
            "MULTISURFACE (CURVEPOLYGON (COMPOUNDCURVE ((0 0, 500 0, 500 500, 0 0))))",
            "MULTISURFACE (CURVEPOLYGON (CIRCULARSTRING (0 0, 10 0, 0 0)))",
        ],
        ["POINT (500 500)", "LINESTRING (0 0, 500 0)", "POLYGON ((0 0, 500 0, 500 500, 0 0))"],
        ["POINT (500 500)", "POINT Z (400 400 1)"],
        ["TIN Z (((0 0 1, 500 0 2, 500 500 3, 0 0 1)))"],
    ],
    ids=["curves", "mixed types", "mixed dimensions", "tin"],
)
def test_transformed_geometries_match_the_declared_type(tmp_path, output_gpkg, geometries):
    results = run_algorithm(
        "sitegrid",
        INPUT=write_layer(tmp_path / "in.gpkg", geometries, epsg=None),
        CONTROL=SAMPLE_DIRECTORY / "control.csv",
        OUTPUT=output_gpkg,
    )
    validate_gpkg.check(str(output_gpkg))
    _dataset, layer = open_layer(results["OUTPUT"])
    assert sum(feature.GetGeometryRef() is not None for feature in layer) == len(geometries)
