"""Renders the figures of the earthworks walk-through and of `cutfill`."""

from __future__ import annotations

from pathlib import Path

from manual import run_page_examples
from map_rendering import FIGURE_DIRECTORY, load_vector_layer, render_map
from qgis.core import QgsRasterLayer
from qgis_runner import REPOSITORY_ROOT

FIGURE_WIDTH_PX = 800


def render_figures(temporary_directory: Path) -> None:
    run_page_examples(REPOSITORY_ROOT / "docs/walk-earthworks.md", temporary_directory)
    contours, pads, design = (
        load_vector_layer(f"{temporary_directory}/site.gpkg|layername={name}")
        for name in ("contours", "pads", "cut_fill")
    )
    ground = QgsRasterLayer(str(temporary_directory / "ground.tif"))
    extent = ground.extent().buffered(3)
    for name, layers in {
        "earthworks_ground": [contours, ground],
        "earthworks_pads": [pads, contours],
        "cutfill": [design, contours],
    }.items():
        render_map(FIGURE_DIRECTORY / f"{name}.png", layers, extent, width_px=FIGURE_WIDTH_PX)
