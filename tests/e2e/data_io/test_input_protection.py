"""An input is never replaced, however it and the destination are addressed."""

import os

import pytest
from harness import (
    YARD,
    assert_contains,
    list_layer_names,
    read_features,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from osgeo import gdal
from output_helpers import execute_with_gdal, read_directory
from shapely.geometry import box

SQUARE = box(412000, 5623000, 412100, 5623100)


def assert_input_is_protected(directory, algorithm="scatter", parameter="INPUT", **parameters):
    expected = read_directory(directory)
    assert_contains(run_expecting_error(algorithm, **parameters), parameter, "replace")
    assert read_directory(directory) == expected


def write_vrt(path, source_name, layer_name):
    path.write_text(
        f'<OGRVRTDataSource><OGRVRTUnionLayer name="union"><OGRVRTLayer name="{layer_name}">'
        f'<SrcDataSource relativeToVRT="1">{source_name}</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTUnionLayer></OGRVRTDataSource>"
    )
    return path


def test_appended_extension_adds_a_layer_to_the_existing_geopackage(tmp_path):
    farm = tmp_path / "farm.v2.gpkg"
    parcels = write_layer(f"{farm}|layername=parcels", [SQUARE])
    write_layer(f"{farm}|layername=buildings", [SQUARE])
    results = run_algorithm("scatter", INPUT=parcels, OUTPUT=tmp_path / "farm.v2")
    assert results["OUTPUT"] == f"{farm}|layername=points"
    assert list_layer_names(farm) == {"parcels", "buildings", "points"}


def test_destination_that_is_input_after_appending_extension_is_rejected(tmp_path):
    parcels = write_layer(f"{tmp_path}/in.v2.gpkg|layername=parcels", [SQUARE])
    assert_input_is_protected(tmp_path, INPUT=parcels, OUTPUT=f"{tmp_path}/in.v2|layername=parcels")


@pytest.mark.parametrize("selector", ["", "|layername=parcels"])
def test_file_in_directory_source_is_protected(tmp_path, selector):
    parcels = write_layer(tmp_path / "parcels.shp", [SQUARE])
    assert_input_is_protected(tmp_path, INPUT=f"{tmp_path}{selector}", OUTPUT=parcels)
    run_algorithm("scatter", INPUT=f"{tmp_path}{selector}", COUNT=3, OUTPUT=tmp_path / "points.shp")
    assert len(read_features(tmp_path / "points.shp")) == 3


@pytest.mark.parametrize("name", ["in.shp", "in.geojson", "in.gpkg"])
def test_source_of_nested_vector_vrt_is_protected(tmp_path, name):
    parcels = write_layer(tmp_path / name, [SQUARE])
    write_vrt(tmp_path / "inner.vrt", name, "in")
    vrt = write_vrt(tmp_path / "outer.vrt", "inner.vrt", "union")
    selector = "|layername=in" if name == "in.gpkg" else ""
    assert_input_is_protected(tmp_path, INPUT=vrt, OUTPUT=f"{parcels}{selector}")


def test_vrt_source_can_share_its_geopackage(tmp_path):
    farm = write_layer(tmp_path / "farm.gpkg", [SQUARE])
    run_algorithm("scatter", INPUT=write_vrt(tmp_path / "in.vrt", farm.name, "farm"), OUTPUT=farm)
    assert list_layer_names(farm) == {"farm", "points"}


def test_source_of_nested_raster_vrt_is_protected(tmp_path):
    raster, inner, outer = (str(tmp_path / name) for name in ("a.tif", "inner.vrt", "outer.vrt"))
    run_algorithm("wander", INPUT=YARD, OUTPUT=tmp_path / "routes.gpkg", VISITS=raster)
    gdal.BuildVRT(inner, [raster])
    gdal.BuildVRT(outer, [inner])
    assert_input_is_protected(tmp_path, "walkable", INPUT=outer, OUTPUT=raster)


@pytest.mark.parametrize("create_link", [os.link, os.symlink])
@pytest.mark.parametrize("name", ["in.shp", "in.geojson", "in.gpkg"])
def test_destination_linked_to_input_is_rejected(tmp_path, name, create_link):
    parcels = write_layer(tmp_path / name, [SQUARE])
    link = parcels.with_stem("link")
    create_link(parcels, link)
    selector = "|layername=in" if name == "in.gpkg" else ""
    assert_input_is_protected(tmp_path, INPUT=parcels, OUTPUT=f"{link}{selector}")


def test_symbolic_link_is_followed_only_to_the_same_format(tmp_path):
    (tmp_path / "link.geojson").symlink_to("new.geojson")
    run_algorithm("scatter", INPUT=YARD, COUNT=3, OUTPUT=tmp_path / "link.geojson")
    assert len(read_features(tmp_path / "new.geojson")) == 3
    (tmp_path / "link.csv").symlink_to("new.geojson")
    assert "extension" in run_expecting_error("scatter", INPUT=YARD, OUTPUT=tmp_path / "link.csv")


@pytest.mark.parametrize("source", ["{}", "spatialite://dbname='{}' table=\"parcels\" (geometry)"])
def test_spatialite_input_table_is_protected(tmp_path, source):
    database = tmp_path / "farm.sqlite"
    gdal.VectorTranslate(
        str(database),
        str(write_layer(tmp_path / "parcels.shp", [SQUARE])),
        format="SQLite",
        datasetCreationOptions=["SPATIALITE=YES", "INIT_WITH_EPSG=NO"],
    )
    parcels = source.format(database)
    destination = f"spatialite://dbname='{database}' table=\"{{}}\" (geometry)"
    assert_input_is_protected(tmp_path, INPUT=parcels, OUTPUT=destination.format("Parcels"))
    run_algorithm("scatter", INPUT=parcels, COUNT=3, OUTPUT=destination.format("points"))
    assert len(read_features(f"{database}|layername=points")) == 3


def test_base_table_of_input_view_is_protected(tmp_path):
    farm = write_layer(tmp_path / "farm.gpkg", [SQUARE])
    execute_with_gdal(
        farm,
        "CREATE VIEW selection AS SELECT fid, geom FROM farm",
        "INSERT INTO gpkg_contents (table_name, data_type, srs_id) "
        "VALUES ('selection', 'features', 25832)",
        "INSERT INTO gpkg_geometry_columns VALUES ('selection', 'geom', 'POLYGON', 25832, 0, 0)",
    )
    view = f"{farm}|layername=selection"
    assert_input_is_protected(tmp_path, INPUT=view, OUTPUT=f"{farm}|layername=farm")


def test_source_of_virtual_layer_is_protected(tmp_path):
    parcels = write_layer(tmp_path / "in.shp", [SQUARE])
    source = f"virtual://?layer=ogr:{parcels}:parcels:UTF-8"
    assert_input_is_protected(tmp_path, INPUT=source, OUTPUT=parcels)
