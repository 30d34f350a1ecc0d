"""Measures `mow` routes with NumPy and shapely, independently of Wayfield's geometry code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from shapely.geometry import LineString, MultiLineString, Point, Polygon
from shapely.ops import unary_union

FLAT_CAP = 2
MAX_HEADING_CHANGE_DEGREES = 2.5


@dataclass
class RouteSegment:
    line: LineString  # In meters.
    piece: int
    kind: str
    direction: str


@dataclass
class RouteMeasures:
    is_closed: bool  # In each piece, every segment begins where the previous one ends.
    min_radius: float
    max_heading_change_degrees: float  # At one vertex.
    min_boundary_distance: float  # Negative if the route leaves the field.

    def is_drivable(self, boundary_distance: float, radius: float) -> bool:
        return (
            self.is_closed
            and self.min_radius >= radius
            and self.max_heading_change_degrees < MAX_HEADING_CHANGE_DEGREES
            and self.min_boundary_distance >= boundary_distance
        )


def measure_routes(segments: Sequence[RouteSegment], field: Polygon) -> RouteMeasures:
    measures = RouteMeasures(True, np.inf, 0, np.inf)
    for piece in {segment.piece for segment in segments}:
        route = [segment for segment in segments if segment.piece == piece]
        lines = [np.array(segment.line.coords)[:, :2] for segment in route]
        measures.is_closed &= all(
            (line[0] == previous[-1]).all() for previous, line in zip(lines[-1:] + lines, lines)
        )
        # In reverse gear, the heading is opposite to the direction of travel.
        signs = [-1 if segment.direction == "reverse" else 1 for segment in route]
        steps = np.concatenate([np.diff(line, axis=0) * sign for line, sign in zip(lines, signs)])
        headings = steps[:, 0] + 1j * steps[:, 1]
        angles = np.abs(np.angle(headings[1:] / headings[:-1]))
        distances = (np.abs(headings[1:]) + np.abs(headings[:-1])) / 2
        measures.min_radius = min(measures.min_radius, 1 / (angles / distances).max())
        measures.max_heading_change_degrees = max(
            measures.max_heading_change_degrees, np.degrees(angles.max())
        )
    if segments:
        linework = MultiLineString([segment.line for segment in segments])
        # Each route is connected, so one that keeps off the boundary is entirely on one side.
        is_inside = all(field.contains(Point(segment.line.coords[0])) for segment in segments)
        measures.min_boundary_distance = field.boundary.distance(linework) if is_inside else -1
    return measures


def compute_worked_area(segments: Sequence[RouteSegment], width: float) -> Polygon:
    """Returns what a straight implement sweeps on the headland passes and the parallel passes."""
    return unary_union(
        [
            segment.line.buffer(width / 2, cap_style=FLAT_CAP)
            for segment in segments
            if segment.kind in ("lap", "pass")
        ]
    )


def compute_reachable_area(field: Polygon, width: float, radius: float) -> Polygon:
    """Returns what the implement sweeps on all the full turning circles that fit in `field`."""
    centers = field.buffer(-width / 2 - radius)
    swept_areas = []
    for part in getattr(centers, "geoms", [centers]):
        swept_area = part.buffer(width / 2 + radius)
        if not part.is_empty and radius > width / 2:
            # A point that is near every center is inside every circle.
            hull = part.convex_hull.exterior.coords
            disks = (Point(vertex).buffer(radius - width / 2) for vertex in hull)
            swept_area -= reduce(Polygon.intersection, disks)
        swept_areas.append(swept_area)
    return unary_union(swept_areas)
