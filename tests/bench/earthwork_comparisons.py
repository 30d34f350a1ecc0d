"""Compares `mesh` and `cutfill` with the TIN interpolation and raster surface volume of QGIS."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from measurement import Comparison, Measurement, QgisProcessRunner
from osgeo import ogr
from shapely.geometry import Point
from workloads import ORIGIN, Workloads, query_scalar, write_layer

SITE_SIZE_M = 1000
LEVEL_M = 101
SURVEY_NOISE_M = 0.02
# A raster is never exact. It counts as equally accurate if cut and fill are both within this.
MAX_RELATIVE_ERROR = 1e-4
COARSEST_COLUMN_COUNT = 125


def write_survey(path: Path, point_count: int, seed: int) -> Path:
    """Writes random shots of rolling terrain, which depends on `seed`, in a square."""
    rng = np.random.default_rng(seed)
    # Shots along the edges prevent long slivers there, which a raster would sample poorly.
    steps = np.linspace(0, 1, round(point_count**0.5), endpoint=False)
    zeros = np.zeros_like(steps)
    edge = np.c_[
        np.r_[steps, zeros + 1, 1 - steps, zeros], np.r_[zeros, steps, zeros + 1, 1 - steps]
    ]
    x, y = SITE_SIZE_M * np.vstack([edge, rng.random((point_count - len(edge), 2))]).T
    z = 100 + 4 * np.sin(x / 70 + seed) * np.cos(y / 90) + np.sin((x + seed * y) / 23)
    z += rng.normal(0, SURVEY_NOISE_M, point_count)
    return write_layer(path, map(Point, np.c_[ORIGIN + np.c_[x, y], z]), ogr.wkbPoint25D)


def read_volumes(geopackage: Path) -> np.ndarray:
    """Returns the cut and the fill. Asserts that their regions fill the site."""
    area_m2 = query_scalar(geopackage, "SELECT sum(ST_Area(geom)) FROM cut_fill")
    assert abs(area_m2 / SITE_SIZE_M**2 - 1) < 1e-9
    sql = "SELECT volume_m3 FROM cut_fill WHERE kind = '{}'"
    return np.array([query_scalar(geopackage, sql.format(kind)) for kind in ("cut", "fill")])


def create_level_comparison(runner: QgisProcessRunner, workloads: Workloads) -> Comparison:
    point_count = workloads.point_count // 2

    @cache
    def get_survey() -> Path:
        return write_survey(workloads.directory / "survey.gpkg", point_count, seed=1)

    def measure_exact_volumes(directory: Path) -> tuple[Measurement, np.ndarray]:
        tin, output = directory / "tin.gpkg", directory / "out.gpkg"
        measurement = runner.measure_algorithm("wayfield:mesh", INPUT=get_survey(), OUTPUT=tin)
        measurement += runner.measure_algorithm(
            "wayfield:cutfill", INPUT=tin, LEVEL=LEVEL_M, OUTPUT=output
        )
        return measurement, read_volumes(output)

    def measure_raster_volumes(
        directory: Path, column_count: int
    ) -> tuple[Measurement, np.ndarray]:
        raster = directory / f"tin{column_count}.tif"
        (min_x, min_y), (max_x, max_y) = ORIGIN, ORIGIN + SITE_SIZE_M
        measurement = runner.measure_algorithm(
            "qgis:tininterpolation",
            INTERPOLATION_DATA=f"{get_survey()}::~::1::~::-1::~::0",  # The Z values of points.
            METHOD=0,
            EXTENT=f"{min_x},{max_x},{min_y},{max_y}",
            PIXEL_SIZE=SITE_SIZE_M / column_count,
            OUTPUT=raster,
        )
        volumes = []
        for method in (0, 1):  # Above the level, and below it.
            table = directory / f"volume{column_count}_{method}.gpkg"
            measurement += runner.measure_algorithm(
                "native:rastersurfacevolume",
                INPUT=raster,
                BAND=1,
                LEVEL=LEVEL_M,
                METHOD=method,
                OUTPUT_TABLE=table,
            )
            volumes.append(abs(query_scalar(table, f"SELECT volume FROM {table.stem}")))
        return measurement, np.array(volumes)

    def run_wayfield(output_directory: Path) -> Measurement:
        return measure_exact_volumes(output_directory)[0]

    def run_peer(output_directory: Path) -> Measurement:
        """Halves the cell size until the volumes are accurate. Only the last run counts."""
        _, exact_volumes = measure_exact_volumes(output_directory)
        for column_count in (COARSEST_COLUMN_COUNT << step for step in range(7)):
            measurement, volumes = measure_raster_volumes(output_directory, column_count)
            error = np.abs(volumes / exact_volumes - 1).max()
            print(
                f"cells of {SITE_SIZE_M / column_count} m: {measurement.seconds:.3g} s, "
                f"relative error {error:.1e}",
                file=sys.stderr,
            )
            if error <= MAX_RELATIVE_ERROR:
                return measurement
        raise RuntimeError(f"The raster volumes do not converge to {exact_volumes}.")

    description = f"Cut and fill to a level from {point_count:,} shots (mesh, cutfill)"
    peer_name = f"qgis:tininterpolation, native:rastersurfacevolume, to {MAX_RELATIVE_ERROR:.2%}"
    return Comparison("cutfill-level", description, peer_name, run_wayfield, run_peer, 10)


def create_overlay_comparison(runner: QgisProcessRunner, workloads: Workloads) -> Comparison:
    point_count = workloads.point_count // 2

    @cache
    def get_surface(seed: int) -> Path:
        survey = write_survey(workloads.directory / f"shots{seed}.gpkg", point_count, seed)
        tin = workloads.directory / f"tin{seed}.gpkg"
        runner.measure_algorithm("wayfield:mesh", INPUT=survey, OUTPUT=tin)
        return tin

    def integrate_elevation(tin: Path) -> float:
        mean_z = " + ".join(
            f"ST_Z(ST_PointN(ST_ExteriorRing(ST_GeometryN(geom, 1)), {n}))" for n in (1, 2, 3)
        )
        return query_scalar(tin, f"SELECT sum(area_m2 * ({mean_z}) / 3) FROM triangles")

    @cache
    def get_net_volume() -> float:
        return integrate_elevation(get_surface(1)) - integrate_elevation(get_surface(2))

    def run_wayfield(output_directory: Path) -> Measurement:
        output = output_directory / "out.gpkg"
        measurement = runner.measure_algorithm(
            "wayfield:cutfill", INPUT=get_surface(1), DESIGN=get_surface(2), OUTPUT=output
        )
        cut, fill = read_volumes(output)
        assert abs(cut - fill - get_net_volume()) < 1e-9 * (cut + fill)
        return measurement

    description = f"Cut and fill between two surfaces of about {2 * point_count:,} triangles"
    return Comparison("cutfill-overlay", description, "", run_wayfield, None)


def create_comparisons(runner: QgisProcessRunner, workloads: Workloads) -> Iterator[Comparison]:
    yield create_level_comparison(runner, workloads)
    yield create_overlay_comparison(runner, workloads)
