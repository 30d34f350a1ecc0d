"""Generates the parameter tables in docs/, and runs the example commands of a page."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingParameterDefinition
from qgis_runner import REPOSITORY_ROOT, start_qgis

TABLE_PATTERN = re.compile(r"(?<=\n## Parameters\n\n)(\|.*\n)*")
COMMON_PARAMETER_NAMES = ["ID_FIELD", "COPY_ATTRIBUTES", "SITE_GRID", "UNIT", "REPORT"]
COMMON_PARAMETERS_LINK = "[As in every algorithm](conventions.md)"
TYPE_LABELS = {
    "source": "layer",
    "multilayer": "layers",
    "boolean": "true, false",
    "string": "text",
    "crs": "CRS",
}
EXAMPLE_TIMEOUT_S = 600


def format_number(value: float) -> str:
    return f"{value:,.6f}".rstrip("0").rstrip(".")


def format_allowed_values(parameter: QgsProcessingParameterDefinition) -> str:
    type_name: str = parameter.type()
    if type_name == "enum":
        return ", ".join(f"`{option}`" for option in parameter.options())
    if type_name in ("number", "distance"):
        limits = f"{format_number(parameter.minimum())} to {format_number(parameter.maximum())}"
        return limits + (", or data-defined" if parameter.isDynamic() else "")
    if parameter.isDestination():
        return "destination"
    return TYPE_LABELS.get(type_name, type_name)


def format_default_value(parameter: QgsProcessingParameterDefinition) -> str:
    value = parameter.defaultValue()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (int, float)):
        return format_number(value)
    if value:
        return f"`{value}`"
    return "" if parameter.flags() & QgsProcessingParameterDefinition.FlagOptional else "required"


def format_parameter_table(parameters: list[QgsProcessingParameterDefinition]) -> str:
    """Returns a Markdown table. The common parameters are listed together in its last row."""
    rows = [["Name", "Values", "Default", "Meaning"], ["---"] * 4]
    common_names = []
    for parameter in parameters:
        name = f"`{parameter.name()}`"
        if parameter.name() in COMMON_PARAMETER_NAMES:
            common_names.append(name)
            continue
        meaning = f"{parameter.description()}. {parameter.help()}"
        rows.append(
            [name, format_allowed_values(parameter), format_default_value(parameter), meaning]
        )
    rows.append([", ".join(common_names), "", "", COMMON_PARAMETERS_LINK])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def generate_algorithm_pages() -> dict[Path, str]:
    """Returns each algorithm's page with a regenerated table. The provider must be registered."""
    page_texts = {}
    for algorithm in QgsApplication.processingRegistry().providerById("wayfield").algorithms():
        page = REPOSITORY_ROOT / f"docs/{algorithm.name()}.md"
        table = format_parameter_table(algorithm.parameterDefinitions()).replace("\\", r"\\")
        page_texts[page], table_count = TABLE_PATTERN.subn(table, page.read_text(encoding="utf-8"))
        if table_count != 1:
            raise ValueError(f"{page} must have one '## Parameters' heading, but has {table_count}")
    return page_texts


def run_page_examples(page: Path, working_directory: Path) -> str:
    """Runs the `sh` code blocks of `page`, and returns their standard output.

    `working_directory` must be empty. It is given the files that the examples use in a checkout.
    """
    for name in ("resources", "tests"):
        (working_directory / name).symlink_to(REPOSITORY_ROOT / name)
    dev_script = working_directory / "dev"
    dev_script.write_text('#!/bin/sh\nshift\nexec "$WAYFIELD_QGIS_PROCESS" "$@"\n')
    dev_script.chmod(0o755)
    code_blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return subprocess.check_output(
        ["bash", "-ec", "".join(code_blocks)],
        cwd=working_directory,
        text=True,
        timeout=EXAMPLE_TIMEOUT_S,
    )


def main() -> None:
    sys.path.append(os.environ["QGIS_PLUGINPATH"])
    import wayfield

    wayfield.classFactory(None).initProcessing()
    for page, text in generate_algorithm_pages().items():
        page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    with start_qgis():
        main()
