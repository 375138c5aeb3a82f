"""The verb status."""

import dataclasses
import json
import sys
import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from rich import filesize
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from hudijoin.api.job import Job
from hudijoin.cli.messages import grouped
from hudijoin.deploy import web_address
from hudijoin.errors import Error
from hudijoin.results.status import ENDED, Status, TableStatus

_WATCH_SECONDS = 1
_HELD_ROWS_SHOWN = 10
_JOIN_COUNTS = ("waiting", "retired", "stale", "repaired", "rewriting", "contested")


def status(job: Job, stall_after: str | None, *, watch: bool, as_json: bool) -> None:
    # In a pipe there is no width to fit, so nothing is folded.
    console = Console(width=None if sys.stdout.isatty() else sys.maxsize >> 32)
    statuses = _statuses(job, stall_after, watch=watch)
    if watch and console.is_terminal and not as_json:
        with Live(console=console, auto_refresh=False) as live:
            for last in statuses:
                live.update(_page(job.name, last), refresh=True)
    else:
        for last in statuses:
            if as_json:
                print(json.dumps(dataclasses.asdict(last), default=datetime.isoformat), flush=True)
            else:
                console.print(_page(job.name, last))
    if last.state == "failed":
        raise Error(f"Job {job.name} has failed. {last.error}")
    if paused := [table for table in last.tables.values() if table.paused]:
        raise Error("\n".join(grouped(f"Table {it.name} is paused. {it.paused}" for it in paused)))
    if holding := [table for table in last.tables.values() if table.held]:
        counts = ", ".join(f"{len(table.held):,} in {table.name}" for table in holding)
        raise Error(
            f"Job {job.name} holds rows back: {counts}. --json lists all.", holding[0].held[0].fix
        )
    if last.activity == "stalled":
        raise Error(
            f"Job {job.name} is stalled: {last.still_part} has not moved for "
            f"{last.still_seconds:,.0f} s.",
            f"check its sources, its storage and the log, {last.log_path}. "
            "It is safe to stop or kill the job, and to submit it again.",
        )
    behind: dict[str, list[str]] = {}
    for table in last.tables.values():
        if table.catalog_error:
            behind.setdefault(table.catalog_error, []).append(table.name)
    if behind:
        lines = (f"The catalog is behind for {', '.join(it)}. {why}" for why, it in behind.items())
        raise Error("\n".join(lines))


def _statuses(job: Job, stall_after: str | None, *, watch: bool) -> Iterator[Status]:
    while True:
        current = job.status(stall_after)
        url = current.web_url and web_address.for_output(current.web_url, sys.stdout)
        yield dataclasses.replace(current, web_url=url)
        if not watch or current.state in ENDED:
            return
        time.sleep(_WATCH_SECONDS)


def _page(name: str, status: Status) -> RenderableType:
    activity = f" and {status.activity}" if status.activity else ""
    state = "has failed" if status.state == "failed" else f"is {status.state}{activity}"
    lines = [f"Job {name} {state}."]
    if status.state == "restarting":
        lines.append(f"After: {status.error}")
    if status.web_url:
        lines.append(f"Flink's web UI: {status.web_url}")
    lines += grouped(status.notices)
    sources = [
        {
            "source": each.name,
            "phase": each.phase,
            "snapshot rows": f"{each.snapshot_rows:,}"
            + (f" of about {each.estimated_rows:,}" if each.phase == "snapshot" else ""),
        }
        for each in status.sources.values()
    ]
    registers = any(each.catalog for each in status.tables.values())
    tables = [
        {
            "table": each.name,
            "phase": each.phase + (f", {each.backfill.rows:,} rows read" if each.backfill else ""),
            "lag": _span(each.lag_seconds),
            "Parquet behind": _span(each.parquet_lag_seconds or None),
            "last commit (UTC)": f"{each.last_commit:%F %T}" if each.last_commit else "-",
            "commits": f"{each.commits:,}",
            "as of": _cut(each),
        }
        | ({"catalog": each.catalog or "-"} if registers else {})
        for each in status.tables.values()
    ]
    topics = [
        {"topic": each.name, **{key: f"{n:,}" for key, n in vars(each).items() if key != "name"}}
        for each in status.topics.values()
    ]
    joins = [
        {
            "joins of": each.name,
            "state": filesize.decimal(each.state_bytes),
            **{name: f"{getattr(each, name):,}" for name in _JOIN_COUNTS},
        }
        for each in status.tables.values()
        if each.state_bytes or any(getattr(each, name) for name in _JOIN_COUNTS)
    ]
    history = [
        {
            "since (UTC)": f"{each.at:%F %T}",
            "action": each.action,
            "tables": ", ".join(each.tables),
            "reason": each.reason.splitlines()[0],
        }
        for each in status.history
    ]
    held = [
        {"held back from": each.name, "key": row.key, "cause": row.cause}
        for each in status.tables.values()
        for row in each.held[:_HELD_ROWS_SHOWN]
    ]
    grids = (_grid(rows) for rows in (sources, topics, tables, joins, held, history) if rows)
    return Group(*map(Text, lines), *grids)


def _grid(rows: list[dict[str, str]]) -> RenderableType:
    grid = Table(*rows[0], box=None, pad_edge=False)
    for row in rows:
        grid.add_row(*map(Text, row.values()))
    return Group(Text(), grid)


def _cut(table: TableStatus) -> str:
    if table.not_whole:
        return f"not whole: {table.not_whole.replace('_', ' ')}"
    places = (
        f"{it.file}:{it.offset}" + (f" at {it.time:%F %T}" if it.time else "")
        for it in table.positions
    )
    return ", ".join(dict.fromkeys(places)) or "-"


def _span(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds:.1f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))
