"""Results do not depend on the number of CPU cores."""

import json
import os

import pytest
from harness import build_command, list_layer_names, read_features, run_process
from osgeo import gdal
from sample_runs import SAMPLE_PARAMETERS

ALL_CORES = os.sched_getaffinity(0)


def run_sample(algorithm, output_directory, cores):
    """Returns the numeric results and the content of OUTPUT, in exactly comparable form."""
    output_directory.mkdir()
    suffix = {"walkable": "tif", "export": "csv"}.get(algorithm, "gpkg")
    output = output_directory / f"out.{suffix}"
    process = run_process(
        build_command(algorithm, **SAMPLE_PARAMETERS[algorithm], OUTPUT=output),
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    assert process.returncode == 0, process.stderr
    results = json.loads(process.stdout)["results"]
    numbers = {name: value for name, value in results.items() if isinstance(value, (int, float))}
    if suffix == "csv":
        return numbers, output.read_bytes()
    if suffix == "tif":
        return numbers, gdal.Open(str(output)).ReadRaster()
    rows = [
        (layer_name, feature.id, feature.geometry.wkb, feature.attributes)
        for layer_name in sorted(list_layer_names(output))
        for feature in read_features(f"{output}|layername={layer_name}")
    ]
    return numbers, rows


@pytest.mark.skipif(len(ALL_CORES) == 1, reason="only one CPU core is available")
@pytest.mark.parametrize("algorithm", SAMPLE_PARAMETERS)
def test_sample_run_is_identical_on_one_core_and_on_all_cores(tmp_path, algorithm):
    expected_numbers, expected_content = run_sample(algorithm, tmp_path / "one", {min(ALL_CORES)})
    numbers, content = run_sample(algorithm, tmp_path / "all", ALL_CORES)
    assert len(expected_content) > 0
    assert content == expected_content
    assert numbers == expected_numbers
