"""Tells on standard error how a run is going, in lines that also read well in a log."""

import sys
import time

from hudijoin.cli.alike import grouped
from hudijoin.results.status import Backfill, SourceStatus, Status, TableStatus

_SECONDS_BETWEEN_LINES = 2
# Beyond so many, one line sums them up.
_MOST_LISTED = 5


class Progress:
    """Prints a line about a thing only when there is something new to say."""

    def __init__(self, *, resumed: bool) -> None:
        self._resumed = resumed
        self._said: dict[str, str] = {}
        self._next = 0.0
        self._loading: set[str] = set()
        self._commits_at_start: dict[str, int] = {}

    def show(self, status: Status, *, final: bool = False) -> None:
        for source in status.sources.values():
            if source.phase == "snapshot" or not self._resumed:
                self._loading.add(source.name)
        for table in status.tables.values():
            untouched = self._resumed and table.phase != "loading"
            self._commits_at_start.setdefault(table.name, table.commits if untouched else -1)
        if status.state == "restarting":
            self._say({"job": f"Restarting from the last checkpoint, after: {status.error}"})
        elif status.state == "running" and (final or time.monotonic() >= self._next):
            self._next = time.monotonic() + _SECONDS_BETWEEN_LINES
            self._say(self._lines(status) | (self._summary(status) if final else {}))

    def _lines(self, status: Status) -> dict[str, str]:
        """Each by what it is about."""
        lines = {}
        if status.activity == "stalled":
            lines["job"] = f"Stalled: {status.still_part} does not move."
        elif "job" in self._said:
            lines["job"] = "Running again."
        for source in _summed([it for it in status.sources.values() if it.name in self._loading]):
            if source.snapshot_rows or source.phase != "snapshot":
                lines[f"source {source.name}"] = _source(source)
        for name, topic in status.topics.items():
            if topic.rejected:
                lines[f"rejects {name}"] = f"  topic {name}: {topic.rejected:,} records rejected"
        for name, table in status.tables.items():
            if table.backfill:
                lines[f"backfill {name}"] = f"  {name}: {backfill(table.backfill)}"
            if table.paused:
                lines[f"pause {name}"] = f"  {name} is PAUSED. {table.paused}"
            elif f"pause {name}" in self._said:
                lines[f"pause {name}"] = f"  {name} goes on, and is refilled."
            if table.held or f"held {name}" in self._said:
                held = f"rows held back: {len(table.held):,}. `status` lists them."
                lines[f"held {name}"] = f"  {name}: {held}"
            if doubts := _doubts(table):
                lines[f"doubts {name}"] = f"  {name}: {', '.join(doubts)}"
        return lines

    def _summary(self, status: Status) -> dict[str, str]:
        """What has been read and written, once the run has caught up."""
        lines = {
            f"topic {name}": f"  topic {name}: {topic.records:,} records read"
            for name, topic in status.topics.items()
        }
        written = [
            it for it in status.tables.values() if it.commits > self._commits_at_start[it.name]
        ]
        if len(written) > _MOST_LISTED:
            lines["written"] = f"  {len(written)} tables written. `status` lists them."
        for table in written:
            waiting = f", {table.waiting:,} waiting for a partner" if table.waiting else ""
            if waiting or len(written) <= _MOST_LISTED:
                lines[f"table {table.name}"] = (
                    f"  {table.name}: at commit {table.commits:,}{waiting}"
                )
        return lines

    def _say(self, lines: dict[str, str]) -> None:
        for line in grouped(new for about, new in lines.items() if self._said.get(about) != new):
            print(line, file=sys.stderr)
        self._said |= lines


def backfill(read: Backfill) -> str:
    of = f" of about {max(read.rows, read.estimated_rows):,}" if read.estimated_rows else ""
    return f"loading, {read.rows:,}{of} rows read from Hudi"


def _summed(sources: list[SourceStatus]) -> list[SourceStatus]:
    if len(sources) <= _MOST_LISTED:
        return sources
    phase = "snapshot" if any(each.phase == "snapshot" for each in sources) else "binlog"
    rows = sum(each.snapshot_rows for each in sources)
    total = sum(max(each.snapshot_rows, each.estimated_rows) for each in sources)
    return [SourceStatus(f"{len(sources)} MySQL tables", phase, rows, total)]


def _source(source: SourceStatus) -> str:
    if source.phase != "snapshot":
        return f"  {source.name}: snapshot done, {source.snapshot_rows:,} rows"
    total = max(source.snapshot_rows, source.estimated_rows)
    return f"  {source.name}: snapshot, {source.snapshot_rows:,} of about {total:,} rows"


def _doubts(table: TableStatus) -> list[str]:
    facts = [f"about {table.stale:,} rows are STALE"] if table.stale else []
    if table.contested:
        facts.append(f"{table.contested:,} values of a unique key are held by several rows")
    return facts
