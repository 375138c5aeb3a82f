"""What the import rules of pyproject.toml and java/job/imports.xml cannot say."""

import re
from collections import Counter

from support.command import ROOT

SOURCES = [
    *ROOT.glob("java/job/src/**/*.java"),
    *ROOT.glob("python/**/*.py"),
    *ROOT.glob("tests/**/*.py"),
]


def test_no_folder_has_more_than_15_source_files():
    counts = Counter(file.parent for file in SOURCES if file.name != "__init__.py")
    assert len(counts) > 50
    assert {folder: count for folder, count in counts.items() if count > 15} == {}


def test_nothing_imports_a_test_file():
    imports = re.compile(r"^\s*(from|import) [\w. ]*\btest_\w+", re.MULTILINE)
    assert imports.search("from join.test_ttl import ROWS")
    assert [file for file in SOURCES if imports.search(file.read_text())] == []
