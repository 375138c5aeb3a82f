"""Runs checks, and tabulates their results."""

import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

_VERSIONS = (6, 8, 9)


@dataclass(frozen=True)
class Check:
    """`run` raises unless the engine has the right rows. Its engine may end at the next check."""

    query: str
    version: int
    table: str
    run: Callable[[], None]


class Results:
    def __init__(self):
        self._passed = defaultdict(lambda: defaultdict(list))
        self.failures = []

    def add(self, engine, checks):
        for check in checks:
            what = f"{engine}, {check.query}, {check.table}"
            print(what, file=sys.stderr, flush=True)
            failed = len(self.failures)
            try:
                check.run()
            except Exception as failure:
                self.failures.append(f"{what}: {failure!r}")
            self._passed[engine, check.query][check.version].append(len(self.failures) == failed)

    def table(self):
        """In Markdown. A cell counts the tables of its version."""
        lines = [("Engine", "Query", *(f"Version {version}" for version in _VERSIONS))]
        for names, passed in self._passed.items():
            lines.append((*names, *(_cell(passed[version]) for version in _VERSIONS)))
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _cell(passed):
    if not passed:
        return ""
    return f"{len(passed)} equal" if all(passed) else f"{passed.count(False)} of {len(passed)} FAIL"
