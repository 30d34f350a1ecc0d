"""Helpers for the tests of what a run does to existing files."""

import sqlite3
from contextlib import closing

import session
from osgeo import gdal
from qgis.core import QgsProcessingFeedback


def read_directory(directory):
    """Returns the content of each file below `directory`, and False for each subdirectory."""
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def query_read_only(path, sql):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        return database.execute(sql).fetchall()


def execute_with_gdal(path, *statements):
    """GDAL provides the SQL functions that a GeoPackage's triggers call."""
    dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_UPDATE)
    for statement in statements:
        dataset.ExecuteSQL(statement)


def run_with_callback(algorithm, callback, **parameters):
    """Calls `callback` once, after the outputs are opened and before they are committed.

    Returns the log.
    """
    _, processing = session.start_qgis()
    pending_callbacks = [callback]
    callback_errors = []

    def handle_progress(percent):
        if percent > 0 and pending_callbacks:
            try:
                pending_callbacks.pop()()
            except Exception as error:  # PyQt aborts the process if a slot raises.
                callback_errors.append(error)

    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(handle_progress)
    arguments = {name: str(value) for name, value in parameters.items()}
    processing.run(f"wayfield:{algorithm}", arguments, feedback=feedback)
    assert not pending_callbacks
    assert callback_errors == []
    return feedback.textLog()
