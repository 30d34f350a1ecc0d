"""A write error fails the run, and a failed or killed run leaves the destination intact."""

import resource
import signal
from contextlib import contextmanager

import pytest
import session
from harness import (
    YARD,
    build_command,
    read_features,
    run_algorithm,
    run_with_pyqgis,
    start_process,
    wait_until,
    write_layer,
)
from output_helpers import query_read_only, read_directory
from qgis.core import QgsProcessingException


@contextmanager
def limit_file_size(max_bytes):
    """Makes writes beyond `max_bytes` fail, as on a full disk."""
    session.start_qgis()
    old_handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    old_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, old_limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, old_limits)
        signal.signal(signal.SIGXFSZ, old_handler)


def assert_run_fails_cleanly(directory, max_bytes, algorithm, **parameters):
    expected = read_directory(directory)
    with pytest.raises(QgsProcessingException, match="(?i)write"), limit_file_size(max_bytes):
        run_with_pyqgis(algorithm, **parameters)
    assert read_directory(directory) == expected


def assert_truncation_is_detected(directory, algorithm, **parameters):
    """Fails a write in the middle of the largest file, and one near its end."""
    run_with_pyqgis(algorithm, **parameters)
    size = max(path.stat().st_size for path in directory.iterdir())
    for max_bytes in (size // 2, size - 40):
        assert_run_fails_cleanly(directory, max_bytes, algorithm, **parameters)


@pytest.mark.parametrize(
    "extension",
    [
        *["kml", "geojson", "csv", "gml", "shp", "fgb", "tab", "sqlite", "ods", "xlsx"],
        # QGIS 3.22 appends further extensions to this one.
        pytest.param("geojsonl", marks=pytest.mark.min_qgis_version(34400)),
    ],
)
def test_vector_write_error_is_detected(tmp_path, extension):
    path = tmp_path / f"out.{extension}"
    assert_truncation_is_detected(tmp_path, "scatter", INPUT=YARD, COUNT=300, OUTPUT=path)
    assert len(read_features(path)) == 300


def test_raster_write_error_is_detected(tmp_path):
    outputs = {"OUTPUT": "TEMPORARY_OUTPUT", "VISITS": tmp_path / "visits.tif"}
    assert_truncation_is_detected(tmp_path, "wander", INPUT=YARD, **outputs)


@pytest.mark.parametrize("parameter", ["GPX", "CSV"])
def test_field_file_write_error_is_detected(tmp_path, parameter):
    # Every waypoint repeats the parcel's name, so the field file is written past the limit first.
    parcels = write_layer(
        tmp_path / "in.gpkg", [read_features(YARD)[0].geometry], name=["x" * 100_000]
    )
    path = tmp_path / f"stakes.{parameter.lower()}"
    path.write_text("earlier stakes")
    parameters = {"INPUT": parcels, "ID_FIELD": "name", "COPY_ATTRIBUTES": False, "COUNT": 4}
    expected = read_directory(tmp_path)
    with pytest.raises(QgsProcessingException, match=path.name), limit_file_size(300_000):
        run_with_pyqgis("surveyplan", **parameters, OUTPUT=tmp_path / "a.gpkg", **{parameter: path})
    assert read_directory(tmp_path) == expected


@pytest.mark.parametrize("point_count", [2_000, 60_000])
def test_geopackage_that_cannot_grow_is_unchanged(tmp_path, point_count):
    """The staging file fits in the limit, but the destination with both layers does not."""
    path = tmp_path / "plan.gpkg"
    parameters = {"INPUT": YARD, "METHOD": "uniform", "COUNT": point_count}
    run_with_pyqgis("scatter", **parameters, OUTPUT=path)
    max_bytes = path.stat().st_size * 5 // 4
    assert_run_fails_cleanly(
        tmp_path, max_bytes, "scatter", **parameters, OUTPUT=f"{path}|layername=second"
    )
    assert query_read_only(path, "SELECT count(*) FROM points") == [(point_count,)]


def test_geopackage_opens_read_only_after_a_kill_during_the_copy(tmp_path):
    def get_logged_bytes():
        try:
            return (tmp_path / "plan.gpkg-wal").stat().st_size
        except FileNotFoundError:
            return 0

    path = tmp_path / "plan.gpkg"
    run_algorithm("scatter", INPUT=YARD, COUNT=7, OUTPUT=path)
    arguments = build_command("scatter", INPUT=YARD, METHOD="uniform", COUNT=400_000, OUTPUT=path)
    with start_process(arguments) as process:
        wait_until(
            lambda: get_logged_bytes() >= 1e6 or process.poll() is not None,
            "writing 1 MB to the write-ahead log",
            interval_s=0.001,
        )
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert query_read_only(path, "PRAGMA integrity_check") == [("ok",)]
    assert query_read_only(path, "SELECT count(*) FROM points")[0][0] in (7, 400_000)
    # The killed process left its lock file.
    assert (
        len(read_features(run_algorithm("scatter", INPUT=YARD, COUNT=3, OUTPUT=path)["OUTPUT"]))
        == 3
    )
