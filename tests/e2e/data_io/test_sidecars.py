"""A replaced file loses its stale sidecars, and keeps its permissions."""

import shutil
import stat

import pytest
from harness import CASES_DIRECTORY, YARD, open_layer, run_algorithm, run_expecting_error
from output_helpers import execute_with_gdal, read_directory


def write_output(path):
    if path.suffix == ".tif":
        run_algorithm("wander", INPUT=YARD, OUTPUT="TEMPORARY_OUTPUT", VISITS=path)
    else:
        run_algorithm("scatter", INPUT=YARD, COUNT=10, OUTPUT=path)


def test_attribute_index_of_a_replaced_shapefile_is_removed(tmp_path):
    path = tmp_path / "points.shp"
    run_algorithm("scatter", INPUT=YARD, COUNT=3, OUTPUT=path)
    execute_with_gdal(path, "CREATE INDEX ON points USING kind")
    write_output(path)
    _dataset, layer = open_layer(path)
    layer.SetAttributeFilter("kind = 'interior'")
    assert len(list(layer)) == 10


@pytest.mark.parametrize(
    ("extension", "stale_extensions"),
    [
        ("shp", ["idm", "ind", "qix", "SBN", "sbx", "ain", "aih", "qpj", "kind.atx"]),
        ("csv", ["csvt", "prj"]),
        ("gml", ["gfs"]),
        ("tab", ["ind"]),
        ("tif", ["tfw", "wld", "tif.aux.xml", "tif.ovr", "tif.msk", "tif.vat.dbf"]),
    ],
)
def test_stale_sidecars_are_removed(tmp_path, extension, stale_extensions):
    path = tmp_path / f"out.{extension}"
    write_output(path)
    for name in ("out.qml", "out.qmd", "out.2.kind.atx"):
        (tmp_path / name).write_text("not stale")
    expected = set(tmp_path.iterdir())
    for stale_extension in stale_extensions:
        (tmp_path / f"out.{stale_extension}").write_text("stale")
    write_output(path)
    assert set(tmp_path.iterdir()) == expected


def test_files_of_another_dataset_are_preserved(tmp_path):
    write_output(tmp_path / "out.shp")
    for extension in ("asc", "prj"):
        shutil.copy(
            CASES_DIRECTORY / f"12_diagonal_wall.{extension}", tmp_path / f"dem.{extension}"
        )
    expected = read_directory(tmp_path)
    write_output(tmp_path / "out.csv")
    assert "belongs to" in run_expecting_error("scatter", INPUT=YARD, OUTPUT=tmp_path / "dem.shp")
    outputs = {"OUTPUT": tmp_path / "new.gpkg", "REPORT": tmp_path / "out.dbf"}
    assert "belongs to" in run_expecting_error("scatter", INPUT=YARD, **outputs)
    (tmp_path / "out.csv").unlink()
    assert read_directory(tmp_path) == expected


@pytest.mark.parametrize("mode", [0o600, 0o664])
@pytest.mark.parametrize("extension", ["shp", "gpkg", "geojson", "tif"])
def test_replaced_file_keeps_its_permissions(tmp_path, extension, mode):
    write_output(tmp_path / f"out.{extension}")
    for path in tmp_path.iterdir():
        path.chmod(mode)
    (tmp_path / "out.cpg").unlink(missing_ok=True)
    write_output(tmp_path / f"out.{extension}")
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {mode}
