"""Measures the accuracy of `maze` on labelled or synthetic images, given only ENTRANCE and EXIT.

Run it with `./dev run python tests/bench/maze_pictures.py [DIRECTORY]`. DIRECTORY has images and a
file labels.json, which maps a name to `file`, `entrance`, `exit`, `corridor_px`, `route` and,
optionally, `alternative_routes` of about the same length. Positions are [column, row]. An entry
without `route` is solved but not scored. Without DIRECTORY, the images are synthetic.
"""

from __future__ import annotations

import argparse
import importlib
import json
import math
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal
from qgis.core import QgsGeometry, QgsPointXY, QgsProcessingException
from qgis.PyQt.QtCore import QPointF, Qt
from qgis.PyQt.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(REPOSITORY_ROOT / "tools"), str(REPOSITORY_ROOT / "tests/e2e")]
from maze_scenes import SCENE_CLASSES  # noqa: E402

session = importlib.import_module("session")

Pixel = tuple[float, float]
Route = list[Pixel]

CORRECT, INCORRECT, REJECTED, UNLABELLED = "correct", "incorrect", "rejected", "unlabelled"
MIN_ACCURACY = 0.9
MAX_DOUBTS_ON_CORRECT_ROUTE = 3
CLICK_SHIFT_WIDTHS = 0.2
LABEL_ERROR_PX = 4
OVERLAY_SIZE_PX = 1200


@dataclass
class MazeCase:
    name: str
    image_path: Path
    entrance: Pixel
    exit: Pixel
    corridor_width_px: float
    is_correct_route: Callable[[Route], bool] | None
    labelled_routes: list[Route] = field(default_factory=list)


@dataclass
class Solution:
    verdict: str
    route: Route = field(default_factory=list)
    doubt_pixels: list[Pixel] = field(default_factory=list)
    detail: str = ""  # The kinds of the uncertain sections, or the error message.


def matches_labelled_route(route: Route, labels: list[Route], corridor_width_px: float) -> bool:
    """Tests that `route` is within about one corridor of a label, by Hausdorff distance."""

    def to_geometry(line: Route) -> Any:
        geometry = QgsGeometry.fromPolylineXY([QgsPointXY(*pixel) for pixel in line])
        return geometry.densifyByDistance(corridor_width_px / 2)

    distance_px = min(to_geometry(route).hausdorffDistance(to_geometry(line)) for line in labels)
    return bool(distance_px <= corridor_width_px + LABEL_ERROR_PX)


def read_labelled_cases(directory: Path) -> Iterator[MazeCase]:
    for name, label in json.loads((directory / "labels.json").read_text()).items():
        width_px = label["corridor_px"]
        routes = [label["route"], *label.get("alternative_routes", [])] if "route" in label else []
        predicate = partial(matches_labelled_route, labels=routes, corridor_width_px=width_px)
        yield MazeCase(
            name,
            directory / label["file"],
            label["entrance"],
            label["exit"],
            width_px,
            predicate if routes else None,
            routes,
        )


def generate_cases(scenes: list[str], seeds: range, image_directory: Path) -> Iterator[MazeCase]:
    """Generates one image per seed, and cycles through `scenes`."""
    for seed in seeds:
        scene = scenes[seed % len(scenes)]
        maze = SCENE_CLASSES[scene](seed)
        name = f"{scene}_{seed}"
        image_path = image_directory / f"{name}.jpg"
        maze.write_jpeg(image_path)
        yield MazeCase(
            name, image_path, maze.entrance, maze.exit, maze.corridor_width, maze.is_correct_route
        )


def solve_case(case: MazeCase, shift_px: Pixel = (0, 0), mask_path: Path | None = None) -> Solution:
    """Runs `maze` with the entrance moved by `shift_px`, and the exit in the opposite direction."""
    dx, dy = shift_px
    parameters = {
        "INPUT": str(case.image_path),
        "ENTRANCE": f"{case.entrance[0] + dx},{-(case.entrance[1] + dy)}",
        "EXIT": f"{case.exit[0] - dx},{-(case.exit[1] - dy)}",
        "OUTPUT": "TEMPORARY_OUTPUT",
        "DOUBTS": "TEMPORARY_OUTPUT",
        "MASK": mask_path and str(mask_path),
    }
    try:
        results, _ = session.run_processing("wayfield:maze", parameters)
    except QgsProcessingException as error:
        return Solution(REJECTED, detail=str(error))
    [route_feature] = results["OUTPUT"].getFeatures()
    route = [(vertex.x(), -vertex.y()) for vertex in route_feature.geometry().vertices()]
    doubts = list(results["DOUBTS"].getFeatures())
    doubt_points = [doubt.geometry().vertexAt(0) for doubt in doubts]
    verdict = UNLABELLED
    if case.is_correct_route:
        verdict = CORRECT if case.is_correct_route(route) else INCORRECT
    return Solution(
        verdict,
        route,
        [(point.x(), -point.y()) for point in doubt_points],
        ", ".join(sorted({doubt["kind"] for doubt in doubts})),
    )


def count_changed_verdicts(case: MazeCase, verdict: str, shift_count: int) -> int:
    """Solves `case` with its endpoints shifted in `shift_count` evenly spaced directions."""
    radius_px = CLICK_SHIFT_WIDTHS * case.corridor_width_px
    angles = [math.pi / 4 + 2 * math.pi * index / shift_count for index in range(shift_count)]
    shifts = [(radius_px * math.cos(angle), radius_px * math.sin(angle)) for angle in angles]
    return sum(solve_case(case, shift).verdict != verdict for shift in shifts)


def write_overlay(case: MazeCase, solution: Solution, mask_path: Path, output_path: Path) -> None:
    """Draws the mask in cyan, the labels in yellow, the route in red and the doubts in magenta."""
    source = QImage(str(case.image_path)).convertToFormat(QImage.Format_RGB32)
    overlay = source.scaled(
        OVERLAY_SIZE_PX, OVERLAY_SIZE_PX, Qt.KeepAspectRatio, Qt.SmoothTransformation
    )
    scale = overlay.width() / source.width()
    painter = QPainter(overlay)
    painter.setRenderHint(QPainter.Antialiasing)
    if solution.verdict != REJECTED:
        size = (overlay.width(), overlay.height())
        mask = gdal.Open(str(mask_path)).ReadAsArray(buf_xsize=size[0], buf_ysize=size[1])
        rgba = (mask[..., None] * np.array([0, 220, 255, 110], np.uint8)).tobytes()
        painter.drawImage(0, 0, QImage(rgba, *size, QImage.Format_RGBA8888))
    lines = [(label, "yellow") for label in case.labelled_routes] + [(solution.route, "red")]
    for line, color in lines:
        painter.setPen(QPen(QColor(color), 1.5))
        painter.drawPolyline(QPolygonF([QPointF(*pixel) * scale for pixel in line]))
    painter.setPen(QPen(QColor("magenta"), 2))
    for pixel in solution.doubt_pixels:
        painter.drawEllipse(QPointF(*pixel) * scale, 10, 10)
    painter.end()
    if not overlay.save(str(output_path)):
        sys.exit(f"Cannot write the overlay {output_path}")


def evaluate_cases(cases: Iterator[MazeCase], options: argparse.Namespace, mask_path: Path) -> bool:
    """Prints a row per case and a summary. Returns whether the cases meet all accuracy targets."""
    counts: Counter[str] = Counter()
    print(f"{'image':24} {'verdict':10} doubts changed  CPU s")
    for case in cases:
        if options.match not in case.name:
            continue
        start_time_s = time.process_time()
        solution = solve_case(case, mask_path=mask_path if options.overlays else None)
        cpu_time_s = time.process_time() - start_time_s
        if options.overlays:
            write_overlay(case, solution, mask_path, options.overlays / f"{case.name}.png")
        doubt_count = len(solution.doubt_pixels)
        changed_count = count_changed_verdicts(case, solution.verdict, options.shifts)
        print(
            f"{case.name:24} {solution.verdict:10} {doubt_count:6} {changed_count:5}/"
            f"{options.shifts} {cpu_time_s:6.2f}  {solution.detail}",
            flush=True,
        )
        if case.is_correct_route:
            counts["scored"] += 1
            counts[solution.verdict] += 1
            counts["unflagged"] += solution.verdict == INCORRECT and doubt_count == 0
            counts["flagged"] += solution.verdict == CORRECT and doubt_count > 0
            counts["excess"] += (
                solution.verdict == CORRECT and doubt_count > MAX_DOUBTS_ON_CORRECT_ROUTE
            )
            counts["unstable"] += changed_count > 0
    print(
        f"Correct: {counts[CORRECT]} of {counts['scored']}; {counts['flagged']} with doubts, "
        f"{counts['excess']} with more than {MAX_DOUBTS_ON_CORRECT_ROUTE}\n"
        f"Incorrect: {counts[INCORRECT]}; {counts['unflagged']} without a doubt\n"
        f"Rejected: {counts[REJECTED]}\n"
        f"Verdict changed by shifted endpoints: {counts['unstable']}"
    )
    is_accurate = counts[CORRECT] >= MIN_ACCURACY * counts["scored"] > 0
    return is_accurate and not (counts["unflagged"] or counts["excess"] or counts["unstable"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, nargs="?", help="directory with labels.json")
    parser.add_argument("--match", default="", help="solve only images whose name contains this")
    parser.add_argument("--overlays", type=Path, help="directory for a PNG of each mask and route")
    parser.add_argument(
        "--shifts", type=int, default=2, help="reruns with endpoints moved by a fifth of a corridor"
    )
    parser.add_argument(
        "--first", type=int, default=2000, help="first seed; seeds below 2000 are the tuning set"
    )
    parser.add_argument("--count", type=int, default=100, help="number of synthetic images")
    parser.add_argument("--scenes", nargs="+", choices=SCENE_CLASSES, default=list(SCENE_CLASSES))
    options = parser.parse_args()
    if options.overlays:
        options.overlays.mkdir(parents=True, exist_ok=True)
    session.start_qgis()
    with tempfile.TemporaryDirectory() as temporary_directory:
        if options.directory:
            cases = read_labelled_cases(options.directory)
        else:
            seeds = range(options.first, options.first + options.count)
            cases = generate_cases(options.scenes, seeds, Path(temporary_directory))
        meets_targets = evaluate_cases(cases, options, Path(temporary_directory) / "mask.tif")
    session.stop_qgis()
    return 0 if meets_targets else 1


if __name__ == "__main__":
    sys.exit(main())
