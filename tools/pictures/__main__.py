"""Renders the figures in docs/pictures/. Run it with `./dev manual pictures`."""

import tempfile
from pathlib import Path

from qgis_runner import start_qgis

from pictures import earthworks, mazes, page_examples, routes, scatter, tessellations

with start_qgis():
    for module in (earthworks, mazes, routes, scatter, tessellations, page_examples):
        with tempfile.TemporaryDirectory() as temporary_directory:
            module.render_figures(Path(temporary_directory))
