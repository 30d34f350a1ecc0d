"""Checks each #include against the dependencies that the CMake targets declare.

Usage: check_includes.py BUILD_DIRECTORY. The targets are read through CMake's file API.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHECKED_DIRECTORIES = ("core", "processing", "plugin")
TEST_DIRECTORIES = ("tests/core", "tests/processing")
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)')

# These libraries share one include directory, so the compiler accepts an undeclared use of them.
LIBRARY_HEADER_PATTERNS = {
    "Boost::headers": r"boost/",
    "CGAL": r"CGAL/",  # The target that CGAL::CGAL is an alias of.
    "GDAL::GDAL": r"gdal|ogr|cpl_",
    "GEOS::c_api": r"geos",
    "OpenCV::imgproc": r"opencv",
    "PROJ::proj": r"proj[._/]",
    "QGIS::Core": r"qgis|qgs|Q|q\w+\.h",
    "SQLite3::SQLite3": r"sqlite",
    "TBB::tbb": r"(oneapi/)?tbb",
}


@dataclass(frozen=True)
class Target:
    files: set[str]
    public_headers: set[str]
    dependencies: set[str]
    interface_dependencies: set[str]


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def read_targets(build_directory: Path) -> tuple[Path, dict[str, Target]]:
    """Returns the source directory, and the targets by name."""
    reply_directory = build_directory / ".cmake/api/v1/reply"
    index = read_json(max(reply_directory.glob("index-*.json")))
    [codemodel_entry] = [entry for entry in index["objects"] if entry["kind"] == "codemodel"]
    codemodel = read_json(reply_directory / codemodel_entry["jsonFile"])
    [configuration] = codemodel["configurations"]

    def get_names(dependencies: list[dict[str, str]]) -> set[str]:
        return {entry["id"].partition("::@")[0] for entry in dependencies}

    targets = {}
    for entry in configuration["targets"]:
        target = read_json(reply_directory / entry["jsonFile"])
        targets[entry["name"]] = Target(
            files={source["path"] for source in target["sources"]},
            public_headers={source["path"] for source in target.get("interfaceSources", [])},
            dependencies=get_names(target.get("compileDependencies", [])),
            interface_dependencies=get_names(target.get("interfaceCompileDependencies", [])),
        )
    return Path(codemodel["paths"]["source"]), targets


def find_visible_targets(name: str, targets: dict[str, Target]) -> set[str]:
    """Returns `name`, its dependencies, and transitively their public dependencies."""
    visible = {name}
    pending = set(targets[name].dependencies)
    while pending:
        dependency = pending.pop()
        visible.add(dependency)
        if dependency in targets:
            pending |= targets[dependency].interface_dependencies - visible
    return visible


def list_code_files(source_directory: Path, directories: tuple[str, ...]) -> list[str]:
    return sorted(
        path.relative_to(source_directory).as_posix()
        for directory in directories
        for path in (source_directory / directory).rglob("*")
        if path.suffix in (".cpp", ".h")
    )


def read_includes(path: Path) -> Iterator[tuple[int, str]]:
    """Yields the line number and the header of each #include."""
    for line_number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            yield line_number, match[1]


def find_library(header: str) -> str | None:
    patterns = LIBRARY_HEADER_PATTERNS.items()
    return next((name for name, pattern in patterns if re.match(pattern, header)), None)


def find_violations(source_directory: Path, targets: dict[str, Target]) -> Iterator[str]:
    owners = {path: name for name, target in targets.items() for path in target.files}
    public_headers = {path for target in targets.values() for path in target.public_headers}

    for path in list_code_files(source_directory, CHECKED_DIRECTORIES + TEST_DIRECTORIES):
        if path not in owners:
            yield f"{path}: not listed in any CMakeLists.txt"

    for path in filter(owners.__contains__, list_code_files(source_directory, CHECKED_DIRECTORIES)):
        visible_targets = find_visible_targets(owners[path], targets)
        for line_number, header in read_includes(source_directory / path):
            location = f"{path}:{line_number}: {header}"
            provider = owners.get(header) or find_library(header)
            if (source_directory / path).parent.joinpath(header).is_file():
                yield f"{location} must be included by its path from the repository root"
            elif provider and provider not in visible_targets:
                yield f"{location} belongs to {provider}, which {owners[path]} does not depend on"
            elif path in public_headers and header in owners and header not in public_headers:
                yield f"{location} is private, so a public header must not include it"


def main() -> None:
    violations = list(find_violations(*read_targets(Path(sys.argv[1]))))
    if violations:
        sys.exit("\n".join(violations))


if __name__ == "__main__":
    main()
