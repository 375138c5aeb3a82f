"""The verb plan."""

import dataclasses
import json
import sys
import textwrap
from collections.abc import Iterator
from datetime import timedelta

from hudijoin.api.job import Job
from hudijoin.api.launch import Tables
from hudijoin.cli.alike import grouped
from hudijoin.errors import Error
from hudijoin.results.plan import JoinPlan, Plan, TablePlan

# In the order in which they are told.
_CHANGES = {
    "needs_rebuild": "MUST BE LOADED AGAIN",
    "rebuild": "is discarded and loaded again",
    "pause": "stays paused, with the rows that it has",
    "refill": "keeps its rows, while all of them are written again",
    "leave": "is no longer written. Its files stay, and its state goes",
    "backfill": "is new, and is backfilled",
    "create": "is created and loaded",
    "resume": "resumes",
}
# In a job with more, only the tables that change and are no mere copies are described.
_FEW_TABLES = 10
_STALE = {
    "repair": "is counted as stale, and repaired from the mirror",
    "report": "is counted as stale, and STAYS OUT OF DATE",
}


def plan(
    job: Job, refill: Tables, rebuild: Tables, *, as_json: bool, ddl: bool, every: bool
) -> None:
    if ddl:
        print("\n".join(f"{statement};" for statement in job.ddl()))
        return
    planned = job.plan(refill=refill, rebuild=rebuild)
    for notice in job.notices:
        print(f"Note: {notice}", file=sys.stderr)
    if as_json:
        print(json.dumps(dataclasses.asdict(planned)))
    else:
        print("\n".join(_page(planned, every=every)))
    if planned.fix is not None:
        raise Error(f"Job {job.name} cannot go on from its saved state.", planned.fix)


def _page(planned: Plan, *, every: bool) -> Iterator[str]:
    tables = list(planned.tables.values())
    changing = [table for table in tables if table.action != "resume" or table.reason]
    yield from grouped(
        f"{table.name} {_CHANGES[table.action]}. {table.reason or ''}".rstrip()
        for table in sorted(changing, key=lambda table: list(_CHANGES).index(table.action))
    )
    if resuming := len(tables) - len(changing):
        others = f"Tables that resume as they are: {resuming}."
        yield others if changing else "Nothing changes. Every table resumes."
    yield from grouped(f"Note: {notice}" for notice in planned.notices)
    described = tables
    if not every and len(tables) > _FEW_TABLES:
        described = [table for table in changing if table.joins or table.steps]
    for table in described:
        yield f"\n{table.name}\n" + textwrap.indent("\n".join(_facts(table)), "  ")
    if len(described) < len(tables):
        yield f"\n--all describes every one of the {len(tables)} tables."


def _facts(table: TablePlan) -> Iterator[str]:
    yield f"path     {table.path}"
    if table.action != "leave":
        yield f"from     {', '.join(table.inputs)}"
        yield f"key      {', '.join(table.key)}"
        yield f"columns  {', '.join(f'{name} {kind}' for name, kind in table.columns.items())}"
    for kind, _, rest in (step.partition(" ") for step in table.steps):
        yield f"{kind:<8} {rest}"
    for join in table.joins:
        on = " and ".join(f"{left} = {right}" for left, right in join.on.items())
        yield f"join     {_side(join.left)} {join.how} join {_side(join.right)} on {on}"
        yield from _ttls(join)
    if table.joins and not any(join.ttl_seconds for join in table.joins):
        yield "ttl      none: every input row stays in state"


def _ttls(join: JoinPlan) -> Iterator[str]:
    for side, seconds in join.ttl_seconds.items():
        rows = _side(join.left if side == "left" else join.right)
        yield f"ttl      a row of {rows} leaves the state when idle for {timedelta(0, seconds)}"
    if join.on_stale:
        yield f"         Wide rows stay. One that a change cannot reach {_STALE[join.on_stale]}"


def _side(tables: list[str]) -> str:
    return tables[0] if len(tables) == 1 else f"({', '.join(tables)})"
