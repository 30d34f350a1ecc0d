"""The plugin's loader, installation, desktop integration, translations and demo."""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import (
    QGIS_PROCESS,
    REPOSITORY_ROOT,
    assert_contains,
    build_command,
    list_layer_names,
    read_features,
    run_process,
)
from qgis.core import Qgis
from sample_runs import SAMPLE_PARAMETERS

PLUGIN_DIRECTORY = Path(os.environ["QGIS_PLUGINPATH"]) / "wayfield"
IS_SYSTEM_QGIS = QGIS_PROCESS.startswith("/usr/")

# Prevents the desktop from downloading its news feed, fonts and plugin list.
OFFLINE_SETTINGS = r"""
[core]
NewsFeed\httpsfeedqgisorg\disabled=true
httpsfeedqgisorg\disabled=true
[fonts]
downloadMissingFonts=false
[plugin-manager]
automatically-check-for-updates=false
"""


def patch_qgis_version(library_bytes):
    return re.sub(rb"(built-for-qgis:)\d{5}", rb"\g<1>31604", library_bytes)


def patch_dependency_name(library_bytes):
    return library_bytes.replace(b"libqgis_core", b"libgone_core")


def run_desktop_script(directory, parameters_by_algorithm):
    """Runs in_desktop.py in the QGIS desktop, and returns its observations."""
    (directory / "parameters.json").write_text(json.dumps(parameters_by_algorithm))
    profiles = shutil.copytree(os.environ["QGIS_CUSTOM_CONFIG_PATH"], directory / "profiles")
    with (profiles / "profiles/default/QGIS/QGIS3.ini").open("a") as settings:
        settings.write(OFFLINE_SETTINGS)
    # Debian's QGIS 3.22 crashes at startup on the offscreen platform, and conda-forge has no Xvfb.
    launcher = ["xvfb-run", "--auto-servernum"] if IS_SYSTEM_QGIS else []
    environment = {
        "QT_QPA_PLATFORM": "xcb" if IS_SYSTEM_QGIS else "offscreen",
        "DISPLAY": "",  # QGIS exits if DISPLAY is undefined, whatever the Qt platform.
        "WAYFIELD_DESKTOP_DIRECTORY": str(directory),
        "QGIS_CUSTOM_CONFIG_PATH": str(profiles),
    }
    script = REPOSITORY_ROOT / "tests/e2e/in_desktop.py"
    process = run_process(
        [*launcher, "qgis", "--nologo", "--noversioncheck", "--code", script],
        env=os.environ | environment,
    )
    assert process.returncode == 0, process.stderr
    observations = json.loads((directory / "observations.json").read_text())
    assert "error" not in observations, observations["error"]
    return observations


def create_clean_environment(config_directory):
    """Returns the environment variables of a user who has never installed the plugin."""
    environment = {name: value for name, value in os.environ.items() if name != "QGIS_PLUGINPATH"}
    return environment | {
        "QGIS_CUSTOM_CONFIG_PATH": str(config_directory),
        "WAYFIELD_QGIS": "system" if IS_SYSTEM_QGIS else "conda",
    }


@pytest.mark.parametrize(
    ("patch_library", "expected_term"),
    [(patch_qgis_version, "QGIS 3.16.4"), (patch_dependency_name, "libgone_core")],
    ids=["other QGIS version", "missing dependency"],
)
def test_loader_rejects_incompatible_library(tmp_path, patch_library, expected_term):
    library = shutil.copytree(PLUGIN_DIRECTORY, tmp_path / "wayfield") / "wayfield.so"
    library.write_bytes(patch_library(library.read_bytes()))
    process = run_process(
        [QGIS_PROCESS, "list"], env=os.environ | {"QGIS_PLUGINPATH": str(tmp_path)}
    )
    assert process.returncode == 0
    assert "wayfield:scatter" not in process.stdout
    assert_contains(process.stderr, expected_term, "./dev install")


def test_desktop_runs_every_algorithm_from_its_dialog_and_loads_styled_layers(
    tmp_path, output_gpkg
):
    wander_outputs = dict.fromkeys(["OUTPUT", "WAYPOINTS"], str(output_gpkg))
    parameters = SAMPLE_PARAMETERS | {"wander": SAMPLE_PARAMETERS["wander"] | wander_outputs}
    observations = run_desktop_script(tmp_path, parameters)

    assert observations["algorithms_at_startup"] == sorted(parameters)
    assert observations["algorithms_after_unload"] == []
    assert observations["algorithms_after_reload"] == sorted(parameters)
    dialogs = observations["dialogs"]
    for algorithm in parameters:
        dialog = dialogs[algorithm]
        assert len(dialog["help_text"]) > 100, algorithm
        assert dialog["parameters_without_help"] == [], algorithm
        expected_flags = set() if algorithm == "export" else {True}  # It loads no layer.
        assert set(dialog["validity_flags"]) == expected_flags, algorithm
        assert 0 not in dialog["feature_counts"], algorithm
    # The style applies to a temporary layer, to a file output, and when that file is reopened.
    assert dialogs["scatter"]["colors"] == ["#1f4e79"]
    assert "#d1491f" in dialogs["wander"]["colors"]
    assert observations["stored_style"] == {"color": "#ffffff", "is_temporal": True}
    if Qgis.QGIS_VERSION_INT >= 34400:
        assert observations["batch_plot_counts"] == [3, 6]


@pytest.mark.parametrize("dev_command", ["install", "package"])
def test_plugin_runs_after_installation_in_clean_profile(tmp_path, output_gpkg, dev_command):
    environment = create_clean_environment(tmp_path)
    process = run_process([REPOSITORY_ROOT / "dev", dev_command, tmp_path], env=environment)
    assert process.returncode == 0, process.stderr
    if dev_command == "package":
        shutil.unpack_archive(process.stdout.strip(), tmp_path / "profiles/default/python/plugins")
        run_process([QGIS_PROCESS, "plugins", "enable", "wayfield"], env=environment)
    command = build_command("scatter", **SAMPLE_PARAMETERS["scatter"], OUTPUT=output_gpkg)
    run_process(command, env=environment)
    assert len(read_features(output_gpkg)) == 4 * 10


def test_installed_core_library_links_through_find_package(tmp_path):
    build_directory = PLUGIN_DIRECTORY.parents[1]
    prefix_path = f"{tmp_path / 'prefix'};{sys.prefix}"
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 4.4)\nproject(user CXX)\nfind_package(Wayfield REQUIRED)\n"
        "add_executable(user user.cpp)\ntarget_link_libraries(user Wayfield::core)\n"
    )
    (tmp_path / "user.cpp").write_text(
        '#include "core/overlay/overlay.h"\n'
        "int main() { return !wayfield::core::is_valid({{{{{0, 0}, {1, 0}, {0, 1}}}}}); }\n"
    )
    for command in (
        ["cmake", "--install", build_directory, "--prefix", "prefix"],
        ["cmake", "-S.", "-Bbuild", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix_path}"],
        ["cmake", "--build", "build"],
        ["build/user"],
    ):
        process = run_process(command, cwd=tmp_path)
        assert process.returncode == 0, process.stdout + process.stderr
    assert (tmp_path / "prefix/share/qgis/python/plugins/wayfield/wayfield.so").is_file()


def test_translation_applies_to_parameter_labels_and_error_messages(tmp_path, output_gpkg):
    plugin_copy = shutil.copytree(PLUGIN_DIRECTORY, tmp_path / "wayfield")
    # A pseudo-translation, which encloses every source string in guillemets.
    template_path = run_process([REPOSITORY_ROOT / "dev", "translations"], check=True).stdout
    translations = ElementTree.parse(template_path.strip())
    for message in translations.iter("message"):
        translation = message.find("translation")
        translation.attrib.clear()
        translation.text = f"«{message.findtext('source')}»"
    translations.write(tmp_path / "de.ts", encoding="utf-8")
    (plugin_copy / "i18n").mkdir(exist_ok=True)
    run_process(
        ["lrelease", tmp_path / "de.ts", "-qm", plugin_copy / "i18n/wayfield_de.qm"], check=True
    )
    environment = os.environ | {"QGIS_PLUGINPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}

    process = run_process([QGIS_PROCESS, "--json", "help", "wayfield:scatter"], env=environment)
    definitions = json.loads(process.stdout)["parameters"].values()
    assert len(definitions) > 20
    assert all(definition["description"].startswith("«") for definition in definitions)

    command = build_command(
        "scatter", **SAMPLE_PARAMETERS["scatter"], COUNT=0.5, OUTPUT=output_gpkg
    )
    assert "«COUNT" in run_process(command, env=environment).stderr


def test_demo_writes_styled_layers_and_map(tmp_path):
    process = run_process([sys.executable, REPOSITORY_ROOT / "tools/demo.py", tmp_path])
    assert process.returncode == 0, process.stderr
    geopackage = tmp_path / "demo.gpkg"
    result_layers = {"points", "tiles", "routes", "maze_route", "maze_paths"}
    assert result_layers < list_layer_names(geopackage)
    for layer_name in result_layers:
        assert read_features(f"{geopackage}|layername={layer_name}"), layer_name
    styles = read_features(f"{geopackage}|layername=layer_styles")
    assert {style["f_table_name"] for style in styles} == list_layer_names(geopackage)
    # A blank image of this size compresses to a few kilobytes.
    assert (tmp_path / "demo.png").stat().st_size > 50_000
