"""Without an explicit layer name, only a provably unchanged layer is replaced."""

import shutil

import pytest
import session
from harness import (
    CASES_DIRECTORY,
    YARD,
    list_layer_names,
    open_layer,
    read_features,
    run_algorithm,
    write_layer,
)
from osgeo import gdal, ogr
from osgeo_utils.samples import validate_gpkg
from output_helpers import execute_with_gdal, query_read_only
from qgis.core import QgsProviderRegistry, QgsVectorLayer
from shapely.geometry import box

EDITS = {
    "added column": ["ALTER TABLE points ADD COLUMN lead_ppm REAL"],
    "lab results": [
        "ALTER TABLE points ADD COLUMN lead_ppm REAL",
        "UPDATE points SET lead_ppm = fid",
    ],
    "renamed column": ["ALTER TABLE points RENAME COLUMN kind TO category"],
    "integer value": ["UPDATE points SET point_id = 99 WHERE fid = 2"],
    "text value": ["UPDATE points SET kind = 'Interior' WHERE fid = 2"],
    "null value": ["UPDATE points SET kind = NULL WHERE fid = 5"],
    "swapped values": ["UPDATE points SET point_id = 3 - point_id WHERE fid < 3"],
    "geometry": ["UPDATE points SET geom = (SELECT geom FROM points WHERE fid = 1) WHERE fid = 2"],
    "added row": ["INSERT INTO points (geom) SELECT geom FROM points WHERE fid = 1"],
    "deleted row": ["DELETE FROM points WHERE fid = 5"],
    "CRS": [
        "UPDATE gpkg_geometry_columns SET srs_id = 4326",
        "UPDATE gpkg_contents SET srs_id = 4326 WHERE table_name = 'points'",
    ],
    "description": ["UPDATE gpkg_contents SET description = 'May' WHERE table_name = 'points'"],
    "attribute index": ["CREATE INDEX by_kind ON points (kind)"],
}


def scatter_points(destination, count=5):
    return run_algorithm("scatter", INPUT=YARD, COUNT=count, OUTPUT=destination)


def read_layer_content(path, layer_name):
    """Returns the rows, spatial index, CRS, feature count and styles."""
    queries = [
        f"SELECT * FROM {layer_name}",
        f"SELECT * FROM rtree_{layer_name}_geom ORDER BY id",
        f"SELECT srs_id FROM gpkg_geometry_columns WHERE table_name = '{layer_name}'",
        f"SELECT feature_count FROM gpkg_ogr_contents WHERE table_name = '{layer_name}'",
        f"SELECT styleName, styleQML FROM layer_styles WHERE f_table_name = '{layer_name}'",
    ]
    return [query_read_only(path, query) for query in queries]


@pytest.fixture
def plan(tmp_path):
    path = tmp_path / "plan.gpkg"
    scatter_points(path)
    return path


@pytest.mark.parametrize("edit", EDITS)
def test_edited_layer_is_kept_under_a_new_name(plan, edit):
    execute_with_gdal(plan, *EDITS[edit])
    expected = read_layer_content(plan, "points")
    results = scatter_points(plan, count=3)
    assert "points_kept_1" in results.log
    assert read_layer_content(plan, "points_kept_1") == expected
    assert len(read_features(results["OUTPUT"])) == 3

    assert "points_kept" not in scatter_points(plan).log
    assert list_layer_names(plan) == {"points", "points_kept_1"}


def test_kept_layers_have_unique_names_and_stay_editable(plan):
    for _ in range(2):
        execute_with_gdal(plan, *EDITS["lab results"])
        run_algorithm("surveyplan", INPUT=YARD, COUNT=5, OUTPUT=plan)
    assert list_layer_names(plan) == {"points", "points_kept_1", "points_kept_2", "tiles", "tour"}
    validate_gpkg.check(str(plan))

    execute_with_gdal(plan, "DELETE FROM points_kept_2 WHERE fid = 1")
    rows, index, _, feature_count, _ = read_layer_content(plan, "points_kept_2")
    assert (len(rows), len(index), feature_count) == (4, 4, [(4,)])
    assert [point["lead_ppm"] for point in read_features(f"{plan}|layername=points_kept_1")] == [
        *range(1, 6)
    ]


def test_layer_metadata_is_kept(plan):
    dataset = ogr.Open(str(plan), update=1)
    dataset.GetLayerByName("points").SetMetadataItem("CREW", "north")
    del dataset
    scatter_points(plan)
    _dataset, kept_layer = open_layer(f"{plan}|layername=points_kept_1")
    assert kept_layer.GetMetadataItem("CREW") == "north"
    assert kept_layer.GetMetadataItem("DESCRIPTION") == "Written by Wayfield"


def test_saved_style_stays_with_the_data_that_it_was_made_for(plan):
    def read_styles():
        return dict(query_read_only(plan, "SELECT f_table_name, styleName FROM layer_styles"))

    execute_with_gdal(plan, "UPDATE layer_styles SET styleName = 'custom'")
    scatter_points(plan)
    assert read_styles() == {"points": "custom"}
    execute_with_gdal(plan, *EDITS["lab results"])
    scatter_points(plan)
    assert read_styles() == {"points_kept_1": "custom", "points": "Wayfield"}


def test_ogr2ogr_copy_is_kept(plan, tmp_path):
    copy = tmp_path / "copy.gpkg"
    gdal.VectorTranslate(str(copy), str(plan))
    expected = read_features(f"{copy}|layername=points")
    scatter_points(copy, count=3)
    assert read_features(f"{copy}|layername=points_kept_1") == expected


def test_explicit_layer_name_replaces_an_edited_layer(plan):
    execute_with_gdal(plan, *EDITS["lab results"])
    scatter_points(f"{plan}|layername=points", count=3)
    assert list_layer_names(plan) == {"points"}
    assert len(read_features(f"{plan}|layername=points")) == 3


def test_layers_of_version_0_1_are_kept(tmp_path):
    """Commit 1956b6b wrote the fixture: a survey plan, and parcels on a site grid in feet."""
    path = tmp_path / "plan.gpkg"
    shutil.copy(CASES_DIRECTORY / "written_by_0_1.gpkg", path)
    expected = {name: read_layer_content(path, name) for name in list_layer_names(path)}
    assert set(expected) == {"points", "tiles", "tour", "perimeter"}
    corners = tmp_path / "corners.csv"
    corners.write_text("x,y\n1000,1000\n1300,1000\n1300,1200\n")
    for _ in range(2):
        run_algorithm("surveyplan", INPUT=YARD, COUNT=3, OUTPUT=path)
        run_algorithm("importperimeter", INPUT=corners, UNIT="us_feet", OUTPUT=path)
    assert list_layer_names(path) == set(expected) | {f"{name}_kept_1" for name in expected}
    assert {name: read_layer_content(path, f"{name}_kept_1") for name in expected} == expected
    _dataset, parcels = open_layer(f"{path}|layername=perimeter_kept_1")
    assert parcels.GetSpatialRef().GetLinearUnits() == pytest.approx(1200 / 3937, abs=1e-12)
    validate_gpkg.check(str(path))


@pytest.mark.parametrize("crs", ["EPSG:25832", "PROJ:+proj=tmerc +lon_0=8.2 +ellps=GRS80"])
def test_unchanged_layers_are_replaced(tmp_path, crs):
    parcels = write_layer(
        tmp_path / "in.gpkg",
        [box(x, 500, x + 5, 510) for x in (500, 510, 520, 530)],
        epsg=None,
        number=[-0.0, 3.0, 1e300, float("inf")],
        text=["", "007", "größe", "x" * 999],
        integer=[0, -1, 2**62, 1],
    )
    execute_with_gdal(
        parcels,
        *(
            f'ALTER TABLE "in" ADD COLUMN c_{type_name} {type_name}'
            for type_name in ("BOOLEAN", "DATE", "DATETIME", "BLOB")
        ),
        "UPDATE \"in\" SET c_BOOLEAN = 1, c_DATE = '2020-02-03', c_BLOB = x'0001', "
        "c_DATETIME = '2020-02-03T04:05:06.000Z' WHERE fid > 1",
    )
    path = tmp_path / "plan.gpkg"
    # The existing layer takes the srs_id that a custom CRS has in a new file.
    run_algorithm("wander", INPUT=parcels, ASSUME_CRS="PROJ:+proj=tmerc +ellps=GRS80", OUTPUT=path)
    for count in (1, 2, 3):
        run_algorithm(
            "scatter", INPUT=parcels, ASSUME_CRS=crs, COUNT=count, OUTPUT=path, REPORT=path
        )
        execute_with_gdal(path, "VACUUM")
    assert list_layer_names(path) == {"routes", "points", "report"}
    assert query_read_only(path, "SELECT count(*) FROM gpkg_metadata") == [(3,)]
    validate_gpkg.check(str(path))


def test_viewing_a_layer_in_qgis_does_not_change_it(plan):
    session.start_qgis()
    sublayers = QgsProviderRegistry.instance().querySublayers(str(plan))
    assert {sublayer.name() for sublayer in sublayers} - {"layer_styles"} == {"points"}
    layer = QgsVectorLayer(f"{plan}|layername=points")
    assert layer.startEditing()
    assert len(list(layer.getFeatures())) == 5
    assert layer.commitChanges()
    scatter_points(plan, count=3)
    layer.reload()
    assert len(list(layer.getFeatures())) == 3
    assert list_layer_names(plan) == {"points"}
