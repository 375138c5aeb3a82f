"""The verb verify."""

import dataclasses
import json
import shlex
import time
from collections.abc import Iterator

from hudijoin.api.job import Job
from hudijoin.cli.messages import say
from hudijoin.errors import Error
from hudijoin.results.verification import TableComparison, Verification

_SECONDS_BETWEEN_LINES = 2
_KINDS = ("missing", "extra", "different")


def verify(job: Job, limit: int, *, repair: bool, as_json: bool) -> None:
    result = job.verify(repair, limit=limit, watch=_Progress().show)
    print(json.dumps(dataclasses.asdict(result)) if as_json else "\n".join(_page(result)))
    if result.equal:
        return
    tables = result.after_repair or result.tables
    wrong = [name for name, table in tables.items() if table.wrong]
    if not wrong:
        raise Error(
            f"Job {job.name} has tables that cannot be compared. The others are right.",
            "read what is said of each above, and see `hudijoin status` for a paused table or held "
            "rows. For a table that reads a topic, keep its records for longer, or write the topic "
            "to a table and read that.",
        )
    if result.after_repair is None:
        raise Error(
            f"Job {job.name} is wrong in {', '.join(wrong)}.", "mend it with `verify JOB --repair`."
        )
    flags = " ".join(f"--refill {shlex.quote(name)}" for name in wrong)
    raise Error(
        f"Job {job.name} is still wrong in {', '.join(wrong)}.",
        f"repair again. If the same keys stay, write them again with `submit JOB {flags}`. "
        "A table that holds a key twice needs `--rebuild`.",
    )


def _page(result: Verification) -> Iterator[str]:
    for table in result.tables.values():
        yield from _table(table)
    if result.after_repair is not None:
        yield "\nAfter the repair:"
        for table in result.after_repair.values():
            yield from _table(table)


def _table(table: TableComparison) -> Iterator[str]:
    if not table.compared:
        yield f"{table.name}: {table.remark}"
        return
    counts = {kind: getattr(table, kind) for kind in _KINDS}
    facts = [f"{count:,} {kind}" for kind, count in counts.items() if count] or ["equal"]
    if table.unsettled:
        facts.append(f"{table.unsettled:,} being rewritten and not judged")
    yield f"{table.name}: {table.rows:,} rows, {', '.join(facts)}"
    if table.remark:
        yield f"  {table.remark}"
    for kind, count in counts.items():
        listed = [each for each in table.differences if each.kind == kind]
        for each in listed:
            # repr spells control characters out, so that a value cannot steer the terminal.
            key = ", ".join(f"{name}={value!r}" for name, value in each.key.items())
            yield f"  {kind:<9} {key}" + (f" in {', '.join(each.columns)}" if each.columns else "")
        if listed and count > len(listed):
            yield f"  {kind:<9} {count - len(listed):,} more. --limit lists more."


class _Progress:
    """A line for each step, and more while a long one goes on."""

    def __init__(self) -> None:
        self._said = ("", 0)
        self._next = 0.0

    def show(self, step: str, rows: int) -> None:
        due = time.monotonic() >= self._next
        if step != self._said[0] or (due and rows != self._said[1]):
            say(f"  {rows:,} rows handled" if step == self._said[0] else step)
            self._said = (step, rows)
            self._next = time.monotonic() + _SECONDS_BETWEEN_LINES
