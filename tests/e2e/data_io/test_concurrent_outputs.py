"""Concurrent runs, and programs that write a destination during a run, lose nothing."""

from contextlib import ExitStack

import pytest
from harness import (
    PROCESS_TIMEOUT_S,
    YARD,
    build_command,
    list_layer_names,
    read_features,
    run_algorithm,
    start_process,
    write_layer,
)
from output_helpers import execute_with_gdal, query_read_only, run_with_callback
from qgis.core import QgsProcessingException


def scatter_with_callback(destination, callback, **parameters):
    return run_with_callback(
        "scatter", callback, INPUT=YARD, COUNT=3, OUTPUT=destination, **parameters
    )


def test_parallel_processes_share_a_new_geopackage(tmp_path):
    path = tmp_path / "race.gpkg"
    names = {"first", "second", "third"}
    parameters = {"INPUT": YARD, "METHOD": "uniform", "COUNT": 50_000}
    commands = [
        build_command("scatter", **parameters, OUTPUT=f"{path}|layername={name}") for name in names
    ]
    with ExitStack() as stack:
        processes = [stack.enter_context(start_process(command)) for command in commands]
        assert [process.wait(PROCESS_TIMEOUT_S) for process in processes] == [0, 0, 0]
    for name in names:
        assert query_read_only(path, f"SELECT count(*) FROM {name}") == [(50_000,)]
    assert list(tmp_path.iterdir()) == [path]


def test_geopackage_created_during_the_run_gains_a_layer(tmp_path):
    path = tmp_path / "notes.gpkg"
    scatter_with_callback(path, lambda: write_layer(path, ["POINT (1 2)"]))
    assert list_layer_names(path) == {"notes", "points"}


def test_foreign_layer_created_during_the_run_is_not_replaced(tmp_path):
    path = tmp_path / "points.gpkg"
    with pytest.raises(QgsProcessingException, match="OUTPUT.*points.*Wayfield"):
        scatter_with_callback(path, lambda: write_layer(path, ["POINT (1 2)"]))
    assert [point.geometry.x for point in read_features(path)] == [1]


@pytest.mark.parametrize("selector", ["", "|layername=points"])
def test_layer_edited_during_the_run_is_kept(tmp_path, selector):
    path = tmp_path / "plan.gpkg"
    run_algorithm("scatter", INPUT=YARD, COUNT=5, OUTPUT=path)
    log = scatter_with_callback(
        f"{path}{selector}", lambda: execute_with_gdal(path, "UPDATE points SET kind = 'done'")
    )
    assert "points_kept_1" in log
    assert query_read_only(path, "SELECT kind FROM points_kept_1") == [("done",)] * 5


def test_layer_of_a_concurrent_run_is_kept(tmp_path):
    path = tmp_path / "plan.gpkg"
    scatter_with_callback(path, lambda: run_algorithm("scatter", INPUT=YARD, COUNT=5, OUTPUT=path))
    assert len(read_features(f"{path}|layername=points_kept_1")) == 5
    assert len(read_features(f"{path}|layername=points")) == 3


@pytest.mark.parametrize("is_existing_file", [False, True])
@pytest.mark.parametrize(("name", "written_name"), [("a.csv", "a.csv"), ("a.shp", "a.dbf")])
def test_file_written_during_the_run_is_not_replaced(
    tmp_path, name, written_name, is_existing_file
):
    if is_existing_file:
        run_algorithm("scatter", INPUT=YARD, OUTPUT=tmp_path / name)
    written_path, report = tmp_path / written_name, tmp_path / "report.csv"
    with pytest.raises(QgsProcessingException, match=f"{written_name}.*modified"):
        scatter_with_callback(tmp_path / name, lambda: written_path.write_text("x"), REPORT=report)
    assert written_path.read_text() == "x"
    assert not report.exists()
