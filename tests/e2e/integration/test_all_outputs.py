"""The vector outputs of every algorithm are valid in a GeoPackage, and fit the other formats."""

import pytest
import session
from harness import SAMPLE_DIRECTORY, list_layer_names, read_features, run_algorithm
from osgeo_utils.samples import validate_gpkg
from qgis.core import QgsProcessing
from sample_runs import SAMPLE_PARAMETERS

# The parameters without which an algorithm rejects one of its optional outputs.
OPTIONAL_OUTPUT_PARAMETERS = {
    "mesh": {
        "BREAKLINES": SAMPLE_DIRECTORY / "earthworks/breaklines.geojson",
        "CONTOUR_INTERVAL": 1,
    },
    "wander": {"WIDTH": 3},
}


def list_destinations(algorithm):
    application, _ = session.start_qgis()
    definition = application.processingRegistry().algorithmById(f"wayfield:{algorithm}")
    return definition.destinationParameterDefinitions()


def run_sample(algorithm, overrides):
    parameters = SAMPLE_PARAMETERS[algorithm] | OPTIONAL_OUTPUT_PARAMETERS.get(algorithm, {})
    return run_algorithm(algorithm, **(parameters | overrides))


@pytest.mark.parametrize("algorithm", SAMPLE_PARAMETERS)
def test_geopackage_with_every_output_passes_validation(output_gpkg, algorithm):
    outputs = {
        destination.name(): output_gpkg
        if destination.type() in ("sink", "vectorDestination")
        else "TEMPORARY_OUTPUT"
        for destination in list_destinations(algorithm)
        if destination.type() == "sink" or destination.name() == "OUTPUT"
    }
    # The first run creates the file, and the second updates it.
    for _ in range(2):
        run_sample(algorithm, outputs)
        validate_gpkg.check(str(output_gpkg), extra_checks=True, warning_as_error=True)
    assert len(list_layer_names(output_gpkg)) >= list(outputs.values()).count(output_gpkg)


@pytest.mark.slow
@pytest.mark.parametrize("extension", ["dxf", "gpx", "kml", "csv"])
def test_every_layer_can_be_written_for_cad_receivers_and_spreadsheets(tmp_path, extension):
    uri_suffixes = ["|layername=waypoints", "|layername=tracks"] if extension == "gpx" else [""]
    for algorithm in SAMPLE_PARAMETERS:
        outputs = {
            destination.name(): tmp_path / f"{algorithm}_{destination.name()}.{extension}"
            for destination in list_destinations(algorithm)
            if destination.type() == "sink" and destination.dataType() != QgsProcessing.TypeVector
        }
        # The sample run of sitegrid transforms to a site grid, which GPX and KML cannot store.
        if "OUTPUT" in outputs and algorithm != "sitegrid":
            uri = run_sample(algorithm, outputs | {"ASSUME_CRS": "EPSG:25832"})["OUTPUT"]
            assert any(read_features(uri + suffix) for suffix in uri_suffixes), algorithm
