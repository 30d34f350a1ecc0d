"""Compares the core library, without I/O, with other libraries, and cross-checks their results."""

from __future__ import annotations

import os
from collections.abc import Iterator
from math import isclose
from pathlib import Path

from measurement import (
    Comparison,
    Measurement,
    PeerUnavailableError,
    QgisProcessRunner,
    run_self_timed_command,
)
from workloads import Workloads

# SciPy takes about ten minutes for a million points, so its time is extrapolated from this count.
MAX_SCIPY_POINT_COUNT = 20_000


def build_core_command(benchmark_name: str, size: int) -> list[object]:
    return [os.environ["WAYFIELD_CORE_BENCH"], benchmark_name, size]


def build_python_peer_command(benchmark_name: str, size: int) -> list[object]:
    if "WAYFIELD_PEER_PYTHON" not in os.environ:
        raise PeerUnavailableError("install micromamba")
    script = Path(__file__).with_name("peers.py")
    return [os.environ["WAYFIELD_PEER_PYTHON"], "-I", script, benchmark_name, size]


def create_geos_comparison(
    benchmark_name: str,
    size: int,
    description: str,
    peer_name: str,
    *,
    min_speedup: float,
    relative_tolerance: float,
) -> Comparison:
    """The check values of the two implementations must agree within `relative_tolerance`."""
    wayfield_values = []

    def run_wayfield(_output_directory: Path) -> Measurement:
        measurement, value = run_self_timed_command(build_core_command(benchmark_name, size))
        wayfield_values.append(value)
        return measurement

    def run_geos(_output_directory: Path) -> Measurement:
        command = build_core_command(f"{benchmark_name}_geos", size)
        measurement, value = run_self_timed_command(command)
        expected = wayfield_values[0]
        assert isclose(value, expected, rel_tol=relative_tolerance), (value, expected)
        return measurement

    name = f"core-{benchmark_name}"
    return Comparison(name, f"Core: {description}", peer_name, run_wayfield, run_geos, min_speedup)


def create_poisson_disk_comparison(point_count: int) -> Comparison:
    def measure_and_extrapolate(command: list[object], requested_count: int) -> Measurement:
        measurement, actual_count = run_self_timed_command(command)
        assert isclose(actual_count, requested_count, rel_tol=0.1)
        seconds = measurement.seconds * point_count / actual_count
        return Measurement(seconds, measurement.peak_memory_mb)

    peer_count = min(point_count, MAX_SCIPY_POINT_COUNT)
    return Comparison(
        "core-poisson",
        f"Core: {point_count:,} maximal Poisson-disk points",
        f"SciPy PoissonDisk, extrapolated from {peer_count:,} points",
        lambda _: measure_and_extrapolate(build_core_command("poisson", point_count), point_count),
        lambda _: measure_and_extrapolate(
            build_python_peer_command("poisson", peer_count), peer_count
        ),
        min_speedup=500,
    )


def create_maze_comparison(workloads: Workloads) -> Comparison:
    exit_distances = []

    def solve_maze(command: list[object], output_directory: Path) -> Measurement:
        mask_path = output_directory / "mask"
        workloads.maze_mask.tofile(mask_path)
        redirected_command = ["sh", "-c", 'exec "$@" <"$0"', mask_path, *command]
        measurement, exit_distance = run_self_timed_command(redirected_command)
        exit_distances.append(exit_distance)
        # The peer's 8-connected path is slightly longer than Wayfield's any-angle path.
        assert 1 <= exit_distance / exit_distances[0] < 1.15
        return measurement

    size = workloads.maze_size_px
    return Comparison(
        "core-maze",
        f"Core: distance raster of a maze of {size:,}² cells",
        "scikit-image MCP_Geometric",
        lambda directory: solve_maze(build_core_command("maze", size), directory),
        lambda directory: solve_maze(build_python_peer_command("maze", size), directory),
        min_speedup=5,
    )


def create_any_angle_comparison() -> Comparison:
    query_count = 1000  # The total in seconds equals the mean per query in milliseconds.

    def run_wayfield(_output_directory: Path) -> Measurement:
        command = build_core_command("anyangle", query_count)
        measurement, detour_ratio = run_self_timed_command(command)
        # The obstacles are small and convex, so shortest paths are nearly straight.
        assert 1 < detour_ratio < 1.1, detour_ratio
        return measurement

    description = f"Core: {query_count:,} any-angle shortest paths among 2,500 obstacles"
    return Comparison("core-anyangle", description, "", run_wayfield, run_peer=None)


def create_tour_comparison(scale: float) -> Comparison:
    # The estimate of the optimum is reliable only from several thousand stops.
    stop_count = max(70**2, round(222**2 * scale))

    def run_wayfield(_output_directory: Path) -> Measurement:
        command = build_core_command("tour", stop_count)
        measurement, ratio_to_optimum = run_self_timed_command(command)
        assert 0.98 < ratio_to_optimum < 1.03, ratio_to_optimum
        return measurement

    description = f"Core: closed tour of {stop_count:,} stops, within 3% of the estimated optimum"
    return Comparison("core-tour", description, "", run_wayfield, run_peer=None)


def create_comparisons(_runner: QgisProcessRunner, workloads: Workloads) -> Iterator[Comparison]:
    point_count = workloads.point_count
    voronoi = create_geos_comparison(
        "voronoi",
        point_count,
        f"{point_count:,} clipped Voronoi cells",
        "GEOS Voronoi, clipping the boundary cells",
        min_speedup=20,
        relative_tolerance=1e-9,
    )
    yield voronoi
    yield Comparison(
        "core-delaunay",
        voronoi.description,
        "CGAL Delaunay triangulation only",
        voronoi.run_wayfield,
        lambda _: run_self_timed_command(build_core_command("delaunay_cgal", point_count))[0],
        min_speedup=1 / 1.5,
    )
    yield create_poisson_disk_comparison(point_count)
    yield create_geos_comparison(
        "point_in_polygon",
        5 * point_count,
        f"{5 * point_count:,} point-in-polygon tests in the site",
        "GEOS prepared geometry",
        min_speedup=4,
        relative_tolerance=0,
    )
    yield create_geos_comparison(
        "wander",
        point_count // 10,
        f"{point_count // 10:,} random walk steps in the site",
        "rejection sampling with GEOS",
        min_speedup=10,
        relative_tolerance=0.05,
    )
    yield create_maze_comparison(workloads)
    column_count = round(100 * workloads.scale**0.5)
    yield create_geos_comparison(
        "grid_clip",
        column_count,
        f"the site clipped to {column_count**2:,} grid cells",
        "GEOS ClipByRect",
        min_speedup=20,
        relative_tolerance=1e-9,
    )
    yield create_any_angle_comparison()
    yield create_tour_comparison(workloads.scale)
