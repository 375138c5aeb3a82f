"""The links of the docs lead somewhere, and the classes and packages that they name exist."""

import re
from functools import cache

import pytest

from support.command import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
ARCHITECTURE = ROOT / "docs/architecture.md"
ABOUT_CODE = [ARCHITECTURE, ROOT / "docs/development.md", *sorted(ROOT.glob("docs/internals/*"))]
JAVA = ROOT / "java/job/src"
MAIN = JAVA / "main/java/io/hudijoin"

# Classes of Flink that the pages name.
FLINKS = {"KeyedCoProcessFunction", "RowData", "StateTtlConfig"}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """Each link within the project, as a file and an anchor, which may be empty."""
    for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@cache
def java_types():
    """The source that declares each type. Where several share a name, all of it."""
    types = {}
    for file in JAVA.rglob("*.java"):
        source = file.read_text()
        for name in re.findall(r"\b(?:class|interface|record|enum) ([A-Z]\w*)", source):
            types[name] = types.get(name, "") + source
    return types


@each(PAGES)
def test_links_and_anchors_resolve(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert [page.name for page in PAGES[1:] if page not in linked] == []


@each(ABOUT_CODE)
def test_named_classes_and_their_members_exist(page):
    types = java_types()
    named = re.findall(r"`([A-Z][a-z]\w*)(?:\.(\w+)(?:\(\))?)?`", prose(page))
    missing = [
        f"{name}.{member}"
        for name, member in named
        if name not in FLINKS
        and (name not in types or not re.search(rf"\b{member}\b", types[name]))
    ]
    assert missing == []


def test_architecture_names_every_top_level_java_package():
    named = set(re.findall(r"`([a-z]+)[.`]", prose(ARCHITECTURE)))
    packages = {folder.name for folder in MAIN.iterdir() if any(folder.rglob("*.java"))}
    assert packages - named == set()


def test_the_python_page_lists_every_cause():
    causes = re.findall(r"^  ([A-Z_]+)[,;]", (MAIN / "error/Cause.java").read_text(), re.MULTILINE)
    errors = prose(ROOT / "docs/python.md").partition("## Errors")[2]
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", errors, re.MULTILINE)))
    assert set(listed) - {"cause"} == {cause.lower() for cause in causes}
