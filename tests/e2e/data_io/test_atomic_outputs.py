"""Outputs are committed atomically: a rejected, failed or canceled run changes no file."""

import os
import re
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from harness import (
    PROCESS_TIMEOUT_S,
    YARD,
    assert_contains,
    build_command,
    list_layer_names,
    read_features,
    run_algorithm,
    run_expecting_error,
    run_process,
    start_process,
    wait_until,
    write_layer,
)
from output_helpers import query_read_only, read_directory
from shapely.geometry import box

SQUARE = box(500, 500, 510, 510)
# This run lasts far longer than any test lets it.
LONG_RUN_PARAMETERS = {"INPUT": YARD, "METHOD": "uniform", "COUNT": 10**8}
PARTIAL_OUTPUT_BYTES = 20_000_000


def get_directory_size(directory):
    return sum(path.stat().st_size for path in directory.rglob("*"))


def wait_until_writing(directory, process):
    """Waits until the running `process` has added PARTIAL_OUTPUT_BYTES to `directory`."""
    target_size = get_directory_size(directory) + PARTIAL_OUTPUT_BYTES

    def has_partial_output():
        assert process.poll() is None
        return get_directory_size(directory) >= target_size

    wait_until(has_partial_output, f"writing {PARTIAL_OUTPUT_BYTES} bytes to {directory}")


def test_output_can_share_geopackage_with_large_input(output_gpkg):
    point_count = 120_000
    outputs = {"OUTPUT": output_gpkg, "REPORT": output_gpkg}
    write_layer(f"{output_gpkg}|layername=notes", ["POINT(1 2)"])
    run_algorithm("scatter", INPUT=YARD, METHOD="uniform", COUNT=point_count, **outputs)
    run_algorithm("voronoi", INPUT=f"{output_gpkg}|layername=points", PARCELS=YARD, **outputs)
    # This run reads tiles from the file while it writes points for the same file.
    results = run_algorithm(
        "scatter",
        INPUT=f"{output_gpkg}|layername=tiles",
        METHOD="uniform",
        COUNT=1,
        OUTPUT=output_gpkg,
    )
    assert results["OUTPUT"] == f"{output_gpkg}|layername=points"
    assert list_layer_names(output_gpkg) == {"notes", "points", "tiles", "report"}
    for table in ("points", "tiles", "rtree_points_geom", "rtree_tiles_geom"):
        assert query_read_only(output_gpkg, f"SELECT count(*) FROM {table}") == [(point_count,)]
    assert query_read_only(output_gpkg, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize(
    "uri_template", ["{}|layername=points", "ogr:dbname='{}' table=\"points\" (geom)"]
)
def test_foreign_layer_is_replaced_only_if_destination_names_it(
    tmp_path, output_gpkg, uri_template
):
    write_layer(f"{output_gpkg}|layername=points", ["POINT(1 2)"])
    expected_files = read_directory(tmp_path)
    error_message = run_expecting_error("scatter", INPUT=YARD, OUTPUT=output_gpkg)
    assert_contains(error_message, "OUTPUT", "points", "Wayfield")
    assert read_directory(tmp_path) == expected_files
    run_algorithm("scatter", INPUT=YARD, COUNT=3, OUTPUT=uri_template.format(output_gpkg))
    assert len(read_features(f"{output_gpkg}|layername=points")) == 3


@pytest.mark.parametrize(
    ("input_name", "destinations"),
    [
        ("in.gpkg", {"OUTPUT": "in.gpkg|layername=IN"}),
        ("in.shp", {"OUTPUT": "sub/../in.shp"}),
        ("in.shp", {"OUTPUT": "out.shp", "REPORT": "in.dbf"}),
        ("in.geojson", {"OUTPUT": "link.geojson"}),
    ],
)
def test_destination_that_aliases_input_is_rejected(tmp_path, input_name, destinations):
    layer = write_layer(tmp_path / input_name, [SQUARE])
    (tmp_path / "sub").mkdir()
    (tmp_path / "link.geojson").symlink_to(layer)
    expected_files = read_directory(tmp_path)
    outputs = {name: tmp_path / path for name, path in destinations.items()}
    assert_contains(run_expecting_error("scatter", INPUT=layer, **outputs), "INPUT", "replace")
    assert read_directory(tmp_path) == expected_files


@pytest.mark.parametrize(
    ("destinations", "expected_terms"),
    [
        pytest.param(
            {"OUTPUT": "out.shp", "REPORT": "out.shp"},
            ["OUTPUT", "REPORT", "out.shp"],
            id="same file",
        ),
        pytest.param(
            {"OUTPUT": "absent/out.gpkg"}, ["OUTPUT", "absent", "exist"], id="no directory"
        ),
        pytest.param({"OUTPUT": "notes.gpkg"}, ["notes.gpkg"], id="wrong format"),
    ],
)
def test_invalid_destination_is_rejected_without_changes(tmp_path, destinations, expected_terms):
    (tmp_path / "notes.gpkg").write_text("not a GeoPackage")
    expected_files = read_directory(tmp_path)
    outputs = {name: tmp_path / path for name, path in destinations.items()}
    assert_contains(run_expecting_error("scatter", INPUT=YARD, **outputs), *expected_terms)
    assert read_directory(tmp_path) == expected_files


def test_error_after_writing_features_changes_no_file(tmp_path, output_path):
    run_algorithm("wander", INPUT=YARD, OUTPUT=output_path)
    expected_files = read_directory(tmp_path)
    # A START outside all parcels is detected only after all routes are written.
    run_expecting_error("wander", INPUT=YARD, START="0,0", STEPS=200_000, OUTPUT=output_path)
    assert read_directory(tmp_path) == expected_files


def test_sigint_during_writing_changes_no_file(tmp_path, output_path):
    run_algorithm("scatter", INPUT=YARD, OUTPUT=output_path)
    expected_files = read_directory(tmp_path)
    command = build_command("scatter", **LONG_RUN_PARAMETERS, OUTPUT=output_path)
    with start_process(command, stderr=subprocess.PIPE) as process:
        wait_until_writing(tmp_path, process)
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate(timeout=PROCESS_TIMEOUT_S)
    assert re.search("Cancell?ed", stderr)
    assert process.returncode != 0
    assert read_directory(tmp_path) == expected_files


def test_sigkill_during_writing_preserves_previous_output(tmp_path, output_path):
    previous_output = run_algorithm("scatter", INPUT=YARD, COUNT=7, OUTPUT=output_path)["OUTPUT"]
    with start_process(
        build_command("scatter", **LONG_RUN_PARAMETERS, OUTPUT=output_path)
    ) as process:
        wait_until_writing(tmp_path, process)
        process.kill()
    assert len(read_features(previous_output)) == 7


def test_full_disk_changes_no_file(tmp_path, output_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (PARTIAL_OUTPUT_BYTES, PARTIAL_OUTPUT_BYTES))

    run_algorithm("scatter", INPUT=YARD, OUTPUT=output_path)
    expected_files = read_directory(tmp_path)
    command = build_command("scatter", **LONG_RUN_PARAMETERS, OUTPUT=output_path)
    process = run_process(command, preexec_fn=limit_file_size)
    assert process.returncode == 1
    assert_contains(process.stderr, "write", str(output_path))
    assert read_directory(tmp_path) == expected_files


@pytest.mark.parametrize("read_only_target", ["directory", "file"])
def test_read_only_destination_is_rejected_without_changes(tmp_path, output_path, read_only_target):
    run_algorithm("scatter", INPUT=YARD, OUTPUT=output_path)
    expected_files = read_directory(tmp_path)
    (tmp_path if read_only_target == "directory" else output_path).chmod(0o555)
    # Root ignores file permissions unless it drops this capability.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    process = run_process(
        prefix + build_command("scatter", INPUT=YARD, COUNT=3, OUTPUT=output_path)
    )
    tmp_path.chmod(0o755)
    assert process.returncode == 1
    assert str(tmp_path) in process.stderr
    assert read_directory(tmp_path) == expected_files


@pytest.mark.parametrize("file_name", ["in.gpkg", "in.shp", "in.dbf", "in.shx", "in.geojson"])
def test_truncated_input_changes_no_file(tmp_path, output_gpkg, file_name):
    truncated_path = tmp_path / file_name
    is_sidecar = truncated_path.suffix in (".dbf", ".shx")
    layer = truncated_path.with_suffix(".shp") if is_sidecar else truncated_path
    write_layer(layer, [box(x, 500, x + 5, 510) for x in range(500, 9500, 10)], n=list(range(900)))
    run_algorithm("enclose", INPUT=layer, OUTPUT=output_gpkg)
    os.truncate(truncated_path, truncated_path.stat().st_size * 3 // 4)
    expected_files = read_directory(tmp_path)
    assert "INPUT" in run_expecting_error("enclose", INPUT=layer, OUTPUT=output_gpkg)
    assert read_directory(tmp_path) == expected_files


def test_open_read_transaction_on_geopackage_rolls_back_all_outputs(tmp_path):
    geopackage = write_layer(tmp_path / "plan.gpkg", ["POINT(1 2)"])
    expected_files = read_directory(tmp_path)
    with closing(sqlite3.connect(geopackage, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM plan").fetchall()
        error_message = run_expecting_error(
            "scatter", INPUT=YARD, OUTPUT=geopackage, REPORT=tmp_path / "report.csv"
        )
    assert "locked" in error_message
    assert read_directory(tmp_path) == expected_files


def test_writing_shapefile_removes_stale_spatial_index(tmp_path):
    (tmp_path / "out.qix").write_text("stale")
    run_algorithm("scatter", INPUT=YARD, OUTPUT=tmp_path / "out.shp")
    assert {path.suffix for path in tmp_path.iterdir()} == {".shp", ".shx", ".dbf", ".prj", ".cpg"}


@pytest.mark.parametrize(
    ("destination", "expected_notes", "expected_altered_count"),
    [
        pytest.param("o'ut.gpkg|layername=a \"b'; DROP TABLE c", ["=1+2", "ä" * 200], 0, id="gpkg"),
        pytest.param("out.csv", ["'=1+2", "ä" * 200], 1, id="csv escapes formulas"),
        pytest.param("out.shp", ["=1+2", "ä" * 127], 1, id="shp truncates to 254 bytes"),
    ],
)
def test_text_attribute_is_preserved_or_its_change_is_reported(
    tmp_path, destination, expected_notes, expected_altered_count
):
    layer = write_layer(tmp_path / "größe 1.gpkg", [SQUARE] * 2, note=["=1+2", "ä" * 200])
    results = run_algorithm("scatter", INPUT=layer, COUNT=1, OUTPUT=tmp_path / destination)
    assert [point["note"] for point in read_features(results["OUTPUT"])] == expected_notes
    assert results["ALTERED"] == expected_altered_count


def test_layer_added_to_existing_geopackage_equals_layer_in_new_file(tmp_path):
    def format_custom_crs(central_meridian):
        return f"PROJ:+proj=tmerc +lon_0={central_meridian} +ellps=GRS80"

    def read_points_layer(path):
        queries = [
            "SELECT sql FROM sqlite_master WHERE name LIKE '%points%' ORDER BY name",
            "SELECT min_x, min_y, max_x, max_y FROM gpkg_contents WHERE table_name = 'points'",
            "SELECT feature_count FROM gpkg_ogr_contents WHERE table_name = 'points'",
            "SELECT fid, point_id, substr(geom, 9) FROM points",
            "SELECT * FROM rtree_points_geom WHERE minx > 505 ORDER BY id",
            "SELECT rtreecheck('rtree_points_geom')",
            "SELECT styleQML FROM layer_styles WHERE f_table_name = 'points'",
        ]
        return [query_read_only(path, query) for query in queries]

    # A custom CRS gets the next unused srs_id, which differs between the two files.
    layer = write_layer(tmp_path / "in.shp", [SQUARE], epsg=None)
    existing_file, new_file = tmp_path / "existing.gpkg", tmp_path / "new.gpkg"
    run_algorithm("wander", INPUT=layer, ASSUME_CRS=format_custom_crs(7.1), OUTPUT=existing_file)
    for path in (existing_file, new_file):
        run_algorithm(
            "scatter", INPUT=layer, ASSUME_CRS=format_custom_crs(8.2), COUNT=500, OUTPUT=path
        )
    assert read_points_layer(existing_file) == read_points_layer(new_file)
    srs_ids = dict(
        query_read_only(existing_file, "SELECT table_name, srs_id FROM gpkg_geometry_columns")
    )
    assert srs_ids["points"] != srs_ids["routes"]
    # Bytes 5 to 8 of a geometry blob are its srs_id.
    [(blob_srs_id,)] = query_read_only(
        existing_file, "SELECT DISTINCT substr(geom, 5, 4) FROM points"
    )
    assert int.from_bytes(blob_srs_id, "little") == srs_ids["points"]
