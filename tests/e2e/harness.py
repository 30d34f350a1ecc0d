"""Runs algorithms, and reads and writes vector layers with OGR and shapely."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import session
import shapely.wkb
from osgeo import gdal, ogr, osr
from qgis.core import QgsProcessingException, QgsProperty

gdal.UseExceptions()
ogr.UseExceptions()
osr.UseExceptions()

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
CASES_DIRECTORY = REPOSITORY_ROOT / "tests/cases"
YARD = CASES_DIRECTORY / "10_exclusions_parcel.geojson"
BUILDINGS = CASES_DIRECTORY / "10_exclusions_buildings.geojson"
SAMPLE_DIRECTORY = REPOSITORY_ROOT / "resources/sample"
DATA_DIRECTORY = REPOSITORY_ROOT.parent / "shared/data"
QGIS_PROCESS = os.environ["WAYFIELD_QGIS_PROCESS"]
PROCESS_TIMEOUT_S = 600

requires_shared_data = pytest.mark.skipif(
    not DATA_DIRECTORY.is_dir(), reason="../shared/data is absent"
)


def build_command(algorithm, **parameters):
    """Returns the qgis_process command line. A list value repeats its parameter."""
    arguments = [
        f"{name}={item}"
        for name, value in parameters.items()
        for item in (value if isinstance(value, list) else [value])
    ]
    return [QGIS_PROCESS, "--json", "run", f"wayfield:{algorithm}", "--", *arguments]


def run_process(command, **options):
    """Runs `command` to completion and captures its output. `options` go to subprocess.run."""
    return subprocess.run(
        command, capture_output=True, text=True, timeout=PROCESS_TIMEOUT_S, **options
    )


@contextmanager
def start_process(command, **options):
    """Runs `command` in the background, and kills it if it outlives the `with` block."""
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(predicate, description, timeout_s=300, interval_s=0.05):
    deadline = time.monotonic() + timeout_s
    while not predicate():
        assert time.monotonic() < deadline, f"Timed out after {timeout_s} s: {description}"
        time.sleep(interval_s)


class AlgorithmResults(dict):
    """The outputs of an algorithm by name, and its log as one string."""

    def __init__(self, outputs, log):
        super().__init__(outputs)
        self.log = log


def is_qgis_process_required():
    """By default, tests call processing.run, which avoids the startup time of qgis_process."""
    return "WAYFIELD_ALWAYS_QGIS_PROCESS" in os.environ


def run_algorithm(algorithm, **parameters):
    if not is_qgis_process_required():
        return run_with_pyqgis(algorithm, **parameters)
    process = run_process(build_command(algorithm, **parameters))
    assert process.returncode == 0, process.stderr
    response = json.loads(process.stdout)
    log = "\n".join(line for lines in response.get("log", {}).values() for line in lines)
    return AlgorithmResults(response["results"], log)


def convert_parameter_value(value):
    """Returns what qgis_process 3.30 or later passes to an algorithm for the argument `value`."""
    if isinstance(value, list):
        return [str(item) for item in value]
    prefix, _, field_name = str(value).partition(":")
    return QgsProperty.fromField(field_name) if prefix == "field" else str(value)


def run_with_pyqgis(algorithm, **parameters):
    """Calls processing.run, which supports a data-defined `field:name` on every QGIS version."""
    converted = {name: convert_parameter_value(value) for name, value in parameters.items()}
    return AlgorithmResults(*session.run_processing(f"wayfield:{algorithm}", converted))


def run_expecting_error(algorithm, **parameters):
    """Asserts that the algorithm fails, and returns the error message."""
    if not is_qgis_process_required():
        with pytest.raises(QgsProcessingException) as error:
            run_with_pyqgis(algorithm, **parameters)
        return str(error.value)
    process = run_process(build_command(algorithm, **parameters))
    assert process.returncode == 1, process.stdout + process.stderr
    return process.stderr


def assert_contains(text, *expected_terms):
    """Checks a message by its parameter names and values, independently of its wording."""
    for term in expected_terms:
        assert term in text


@dataclass
class Feature:
    id: int
    geometry: object
    attributes: dict

    def __getitem__(self, field_name):
        return self.attributes[field_name]


def open_layer(uri):
    """Returns the dataset, which must outlive the layer, and the layer of `path[|layername=x]`."""
    path, _, layer_name = str(uri).partition("|layername=")
    dataset = gdal.OpenEx(path, gdal.OF_VECTOR)
    return dataset, dataset.GetLayerByName(layer_name) if layer_name else dataset.GetLayer(0)


def read_features(uri):
    _dataset, layer = open_layer(uri)
    features = []
    for feature in layer:
        ogr_geometry = feature.GetGeometryRef()
        geometry = shapely.wkb.loads(bytes(ogr_geometry.ExportToWkb())) if ogr_geometry else None
        features.append(Feature(feature.GetFID(), geometry, feature.items()))
    return features


def read_geometries(uri):
    return [feature.geometry for feature in read_features(uri)]


def read_authority_code(uri):
    """Returns the code of the layer's CRS, such as "4326"."""
    _dataset, layer = open_layer(uri)
    return layer.GetSpatialRef().GetAuthorityCode(None)


def read_report_problems(results):
    """Returns the (parcel_id, problem) of each row of the REPORT output."""
    return [(row["parcel_id"], row["problem"]) for row in read_features(results["REPORT"])]


def list_layer_names(path):
    """Returns the set of layer names, without the style table of QGIS."""
    dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR)
    names = {dataset.GetLayer(index).GetName() for index in range(dataset.GetLayerCount())}
    return names - {"layer_styles"}


def create_crs(epsg):
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(epsg)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def write_layer(uri, geometries, epsg=25832, **fields):
    """Writes WKT or shapely `geometries`, with a list of values for each field. Returns `uri`."""
    path, _, layer_name = str(uri).partition("|layername=")
    driver = {".gpkg": "GPKG", ".shp": "ESRI Shapefile", ".geojson": "GeoJSON"}[Path(path).suffix]
    if Path(path).exists():
        dataset = ogr.Open(path, update=1)
    else:
        dataset = ogr.GetDriverByName(driver).CreateDataSource(path)
    layer = dataset.CreateLayer(layer_name or Path(path).stem, create_crs(epsg) if epsg else None)
    field_types = {int: ogr.OFTInteger64, float: ogr.OFTReal, str: ogr.OFTString}
    for field_name, values in fields.items():
        layer.CreateField(ogr.FieldDefn(field_name, field_types[type(values[0])]))
    layer.StartTransaction()
    for row_index, geometry in enumerate(geometries):
        feature = ogr.Feature(layer.GetLayerDefn())
        if isinstance(geometry, str):
            feature.SetGeometry(ogr.CreateGeometryFromWkt(geometry))
        elif geometry is not None:
            feature.SetGeometry(ogr.CreateGeometryFromWkb(geometry.wkb))
        for field_name, values in fields.items():
            feature[field_name] = values[row_index]
        layer.CreateFeature(feature)
    layer.CommitTransaction()
    return uri


def group_by_field(features, field_name="parcel_id"):
    groups = {}
    for feature in features:
        groups.setdefault(feature[field_name], []).append(feature)
    return groups
