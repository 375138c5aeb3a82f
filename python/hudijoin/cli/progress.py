"""Tells on standard error how a run is going, in lines that also read well in a log."""

import sys
import time

from hudijoin.results.status import SourceStatus, Status, TableStatus

_SECONDS_BETWEEN_LINES = 2


class Progress:
    """Prints a line about a thing only when there is something new to say."""

    def __init__(self) -> None:
        self._said: dict[str, str] = {}
        self._next = 0.0

    def show(self, status: Status, *, final: bool = False) -> None:
        if status.state == "restarting":
            self._say("job", f"Restarting from the last checkpoint, after: {status.error}")
        elif status.state == "running" and (final or time.monotonic() >= self._next):
            self._next = time.monotonic() + _SECONDS_BETWEEN_LINES
            self._show_running(status, final=final)

    def _show_running(self, status: Status, *, final: bool) -> None:
        if status.activity == "stalled":
            self._say("job", f"Stalled: {status.still_part} does not move.")
        elif "job" in self._said:
            self._say("job", "Running again.")
        for source in status.sources.values():
            if source.snapshot_rows or source.phase != "snapshot":
                self._say(f"source {source.name}", _source(source))
        for topic in status.topics.values():
            if final or topic.rejected:
                counts = f"{topic.records:,} records read, {topic.rejected:,} rejected"
                self._say(f"topic {topic.name}", f"  topic {topic.name}: {counts}")
        for table in status.tables.values():
            if table.paused:
                self._say(f"pause {table.name}", f"  {table.name} is PAUSED. {table.paused}")
            elif f"pause {table.name}" in self._said:
                self._say(f"pause {table.name}", f"  {table.name} goes on, and is refilled.")
            if table.held or f"held {table.name}" in self._said:
                line = f"  {table.name}: rows held back: {len(table.held):,}. `status` lists them."
                self._say(f"held {table.name}", line)
            if final or table.stale or table.contested:
                self._say(f"table {table.name}", _table(table, final=final))

    def _say(self, about: str, line: str) -> None:
        if self._said.get(about) != line:
            self._said[about] = line
            print(line, file=sys.stderr)


def _source(source: SourceStatus) -> str:
    if source.phase != "snapshot":
        return f"  {source.name}: snapshot done, {source.snapshot_rows:,} rows"
    total = max(source.snapshot_rows, source.estimated_rows)
    return f"  {source.name}: snapshot, {source.snapshot_rows:,} of about {total:,} rows"


def _table(table: TableStatus, *, final: bool) -> str:
    facts = [f"at commit {table.commits:,}"] if final else []
    if final and table.waiting:
        facts.append(f"{table.waiting:,} waiting for a partner")
    if table.stale:
        facts.append(f"about {table.stale:,} rows are STALE")
    if table.contested:
        facts.append(f"{table.contested:,} values of a unique key are held by several rows")
    return f"  {table.name}: {', '.join(facts)}"
