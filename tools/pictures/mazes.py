"""Renders the figures of docs/maze.md and docs/walkable.md, and resources/sample/maze.jpg."""

from __future__ import annotations

from pathlib import Path

from aerial_maze import AerialMaze
from map_rendering import FIGURE_DIRECTORY, load_sample_maze_layer, load_vector_layer, render_map
from qgis.core import QgsRasterLayer
from qgis.PyQt.QtGui import QColor, QImage, QPainter
from qgis_runner import SAMPLE_DIRECTORY, SAMPLE_MAZE_PARAMETERS, run_algorithm

PANEL_GAP_PX = 12
FRAME_COUNT = 4


def concatenate_panels(panel_paths: list[Path], output_path: Path) -> None:
    """Writes images of equal size side by side."""
    panels = [QImage(str(path)) for path in panel_paths]
    stride_px = panels[0].width() + PANEL_GAP_PX
    figure = QImage(stride_px * len(panels) - PANEL_GAP_PX, panels[0].height(), QImage.Format_RGB32)
    figure.fill(QColor("white"))
    painter = QPainter(figure)
    for panel_index, panel in enumerate(panels):
        painter.drawImage(panel_index * stride_px, 0, panel)
    painter.end()
    figure.save(str(output_path))


def render_dead_end_pruning(temporary_directory: Path) -> None:
    geopackage = temporary_directory / "frames.gpkg"
    run_algorithm("maze", **SAMPLE_MAZE_PARAMETERS, FRAMES=geopackage, FRAME_COUNT=FRAME_COUNT)
    maze_layer = load_sample_maze_layer()
    frames_layer = load_vector_layer(f"{geopackage}|layername=maze_frames")
    panel_paths = [temporary_directory / f"frame{index}.png" for index in range(FRAME_COUNT)]
    for frame_index, panel_path in enumerate(panel_paths):
        frames_layer.setSubsetString(f"frame = {frame_index + 1}")
        render_map(panel_path, [frames_layer, maze_layer], maze_layer.extent(), width_px=312)
    concatenate_panels(panel_paths, FIGURE_DIRECTORY / "maze_melting.png")


def render_segmentation_stages(temporary_directory: Path) -> None:
    maze = AerialMaze(4, corridor_width=12, size=(10, 7))
    image_path = SAMPLE_DIRECTORY / "maze.jpg"
    geopackage, mask_path = temporary_directory / "network.gpkg", temporary_directory / "mask.tif"
    maze.write_jpeg(image_path)
    pixels = {"ENTRANCE": maze.entrance, "EXIT": maze.exit}
    endpoints = {name: f"{column},{-row}" for name, (column, row) in pixels.items()}
    run_algorithm("maze", INPUT=image_path, **endpoints, NETWORK=geopackage, MASK=mask_path)
    image_layer, mask_layer = QgsRasterLayer(str(image_path)), QgsRasterLayer(str(mask_path))
    overlays = [[], [mask_layer], [load_vector_layer(f"{geopackage}|layername=maze_network")]]
    panel_paths = [temporary_directory / f"stage{index}.png" for index in range(len(overlays))]
    for panel_path, overlay in zip(panel_paths, overlays):
        render_map(panel_path, [*overlay, image_layer], image_layer.extent(), width_px=420)
    concatenate_panels(panel_paths, FIGURE_DIRECTORY / "maze_photograph.jpg")


def render_figures(temporary_directory: Path) -> None:
    render_dead_end_pruning(temporary_directory)
    render_segmentation_stages(temporary_directory)
