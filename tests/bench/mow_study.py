"""Checks `mow` with a turning radius on the public fields, and compares it with a published plan.

Run it as `./dev run python tests/bench/mow_study.py`. It fails if a route curves too tightly,
leaves its field, or works less than 98% of the reachable area of any field.
"""

from __future__ import annotations

import argparse
import math
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from measurement import QgisProcessRunner, print_header, print_row
from osgeo import ogr, osr
from route_checks import RouteSegment, compute_reachable_area, compute_worked_area, measure_routes
from shapely import wkb
from shapely.geometry import LineString, Polygon

FIELD_DIRECTORY = Path(__file__).resolve().parents[3] / "shared/data/fields"
REFERENCE_FIELD = "f2c_field.geojson"
LAYER_NAMES = [
    "california_z.gpkg",
    "delta_field.shp",
    REFERENCE_FIELD,
    "finland.gpkg",
    "netherlands.gpkg",
    "schleswig_holstein.gpkg",
    "sorghum_field.shp",
]
MACHINES = [(3, 4), (3, 8), (24, 4), (24, 8)]  # WIDTH and TURN_RADIUS.
MIN_WORKED_FRACTION = 0.98


@dataclass
class FieldResult:
    name: str
    has_route: bool
    is_drivable: bool
    min_radius: float
    min_boundary_distance: float
    reachable_area: float
    worked_area: float  # Within the reachable area.
    length: float
    working_length: float


class MetricConverter:
    """Converts geometries to meters. Degrees are projected to transverse Mercator at `field`."""

    def __init__(self, field: ogr.Geometry, crs: osr.SpatialReference | None) -> None:
        self.transformation = None
        if crs is not None and crs.IsGeographic():
            local_crs = crs.Clone()
            local_crs.SetTM(field.Centroid().GetY(), field.Centroid().GetX(), 1, 0, 0)
            local_crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
            self.transformation = osr.CoordinateTransformation(crs, local_crs)

    def convert(self, geometry: ogr.Geometry) -> LineString | Polygon:
        geometry = geometry.GetLinearGeometry()
        geometry.FlattenTo2D()
        if self.transformation is not None:
            geometry.Segmentize(0.0002)
            geometry.Transform(self.transformation)
        return wkb.loads(bytes(geometry.ExportToWkb()))


def check_layer(path: Path, output: Path, width: float, radius: float) -> list[FieldResult]:
    features_by_field = defaultdict(list)
    route_dataset, field_dataset = ogr.Open(str(output)), ogr.Open(str(path))
    for feature in route_dataset.GetLayerByName("mowing"):
        features_by_field[feature["parcel_id"]].append(feature)
    results = []
    layer = field_dataset.GetLayer(0)
    for field_feature in layer:
        converter = MetricConverter(field_feature.GetGeometryRef(), layer.GetSpatialRef())
        field = converter.convert(field_feature.GetGeometryRef()).buffer(0)
        segments = [
            RouteSegment(
                converter.convert(f.GetGeometryRef()), f["piece"], f["kind"], f["direction"]
            )
            for f in features_by_field[field_feature.GetFID()]
        ]
        measures = measure_routes(segments, field)
        reachable = compute_reachable_area(field, width, radius)
        results.append(
            FieldResult(
                f"{path.stem} {field_feature.GetFID()}",
                bool(segments),
                measures.is_drivable(width / 2, radius),
                measures.min_radius,
                measures.min_boundary_distance,
                reachable.area,
                reachable.intersection(compute_worked_area(segments, width)).area,
                sum(segment.line.length for segment in segments),
                sum(s.line.length for s in segments if s.kind in ("lap", "pass")),
            )
        )
    return results


def measure_reference_paths() -> list[float]:
    """Returns the length of each path in the plan that comes with Fields2Cover's test field."""
    dataset = ogr.Open(str(FIELD_DIRECTORY / REFERENCE_FIELD))
    layer = dataset.GetLayer(0)
    feature = layer.GetNextFeature()
    converter = MetricConverter(feature.GetGeometryRef(), layer.GetSpatialRef())
    elements = ElementTree.parse(FIELD_DIRECTORY / "f2c_field.xml").iterfind("Path/geometry/*/*")
    vertex_lists = (
        [tuple(map(float, pair.split(","))) for pair in (element.text or "").split()]
        for element in elements
    )
    lines = (ogr.CreateGeometryFromWkb(LineString(vertices).wkb) for vertices in vertex_lists)
    return [converter.convert(line).length for line in lines]


def print_summary(results: list[FieldResult], width: float, radius: float, seconds: float) -> bool:
    """Prints one row, and the fields that fail. Returns true if there are none."""
    fractions = {r.name: r.worked_area / r.reachable_area for r in results if r.reachable_area > 0}
    total_worked_area = sum(result.worked_area for result in results)
    total_length = sum(result.length for result in results)
    print_row(
        f"{width} m, {radius} m",
        sum(result.has_route for result in results),
        f"{min(result.min_radius for result in results):.3f} m",
        f"{min(result.min_boundary_distance for result in results):.3f} m",
        f"{total_worked_area / sum(result.reachable_area for result in results):.2%}",
        f"{min(fractions.values()):.2%}",
        f"{1 - sum(result.working_length for result in results) / total_length:.1%}",
        f"{seconds:.1f} s",
    )
    failures = [f"{result.name}: not drivable" for result in results if not result.is_drivable]
    failures += [
        f"{name}: {fraction:.1%} worked"
        for name, fraction in fractions.items()
        if fraction < MIN_WORKED_FRACTION
    ]
    for failure in failures:
        print(failure, file=sys.stderr)
    return not failures


def print_reference_comparison(results: dict[float, FieldResult]) -> None:
    path_lengths = measure_reference_paths()
    print(f"\nThe reference plan has {len(path_lengths)} paths of 3 m, and no turns.\n")
    print_header("TURN_RADIUS", "Working", "Total", "Reference paths", "With a semicircle each")
    for radius, result in results.items():
        lower_bound = sum(path_lengths) + (len(path_lengths) - 1) * math.pi * radius
        lengths = result.working_length, result.length, sum(path_lengths), lower_bound
        print_row(f"{radius} m", *(f"{length:,.0f} m" for length in lengths))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layers", nargs="*", default=LAYER_NAMES, help="file names of the fields")
    layer_names = parser.parse_args().layers
    ogr.UseExceptions()
    runner = QgisProcessRunner()
    print_header(
        *("WIDTH, TURN_RADIUS", "Fields with a route", "Tightest radius", "Nearest boundary"),
        *("Worked, in all", "Worked, worst field", "Turns and transits", "Time"),
    )
    has_passed = True
    reference_results: dict[float, FieldResult] = {}
    for width, radius in MACHINES:
        results, seconds = [], 0.0
        for name in layer_names:
            with tempfile.TemporaryDirectory() as output_directory:
                path, output = FIELD_DIRECTORY / name, Path(output_directory) / "plan.gpkg"
                seconds += runner.measure_algorithm(
                    "wayfield:mow", INPUT=path, WIDTH=width, TURN_RADIUS=radius, OUTPUT=output
                ).seconds
                results += check_layer(path, output, width, radius)
            if name == REFERENCE_FIELD and width == 3:
                reference_results[radius] = results[-1]
        has_passed &= print_summary(results, width, radius, seconds)
    if reference_results:
        print_reference_comparison(reference_results)
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
