"""The parameter tables, example commands and links in the documentation."""

import re

import pytest
from harness import REPOSITORY_ROOT
from manual import generate_algorithm_pages, run_page_examples

PAGES = sorted((REPOSITORY_ROOT / "docs").glob("*.md"))
PAGES_WITH_EXAMPLES = [page for page in PAGES if "```sh\n" in page.read_text(encoding="utf-8")]
LINK_PATTERN = re.compile(r"\]\(([^)#]*)#?([^)]*)\)")


def list_heading_anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.usefixtures("run_in_session")
def test_parameter_tables_match_algorithm_definitions():
    for page, expected_text in generate_algorithm_pages().items():
        assert page.read_text(encoding="utf-8") == expected_text, "Run ./dev manual"


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=lambda page: page.stem)
def test_example_commands_succeed(tmp_path, page):
    assert "OUTPUT:" in run_page_examples(page, tmp_path)


def test_links_resolve_to_existing_files_and_headings():
    for page in [*PAGES, REPOSITORY_ROOT / "README.md"]:
        for relative_path, anchor in LINK_PATTERN.findall(page.read_text(encoding="utf-8")):
            if relative_path.startswith("https://"):
                continue
            target = page.parent / relative_path if relative_path else page
            assert target.is_file(), page
            if anchor:
                assert anchor in list_heading_anchors(target), page
