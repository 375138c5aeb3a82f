"""The verb plan."""

import dataclasses
import json
import sys
import textwrap
from collections.abc import Iterator
from datetime import timedelta

from hudijoin.api.job import Job
from hudijoin.api.launch import Tables
from hudijoin.errors import Error
from hudijoin.results.plan import JoinPlan, TablePlan

_ACTIONS = {
    "create": "is created and loaded",
    "resume": "resumes",
    "backfill": "is new, and is backfilled",
    "refill": "keeps its rows, while all of them are written again",
    "pause": "stays paused, with the rows that it has",
    "rebuild": "is discarded and loaded again",
    "needs_rebuild": "MUST BE LOADED AGAIN",
    "leave": "is no longer written. Its files stay, and its state goes",
}
_STALE = {
    "repair": "is counted as stale, and repaired from the mirror",
    "report": "is counted as stale, and STAYS OUT OF DATE",
}


def plan(job: Job, refill: Tables, rebuild: Tables, *, as_json: bool, ddl: bool) -> None:
    if ddl:
        print("\n".join(f"{statement};" for statement in job.ddl()))
        return
    planned = job.plan(refill=refill, rebuild=rebuild)
    for notice in job.notices:
        print(f"Note: {notice}", file=sys.stderr)
    if as_json:
        print(json.dumps(dataclasses.asdict(planned)))
    else:
        print("\n\n".join(_page(table) for table in planned.tables.values()))
    if planned.fix is not None:
        raise Error(f"Job {job.name} cannot go on from its saved state.", planned.fix)


def _page(table: TablePlan) -> str:
    facts = "\n".join(_facts(table))
    return f"{table.name} {_ACTIONS[table.action]}.\n{textwrap.indent(facts, '  ')}"


def _facts(table: TablePlan) -> Iterator[str]:
    if table.reason:
        yield table.reason
    yield f"path     {table.path}"
    if table.action != "leave":
        yield f"from     {', '.join(table.inputs)}"
        yield f"key      {', '.join(table.key)}"
        yield f"columns  {', '.join(f'{name} {kind}' for name, kind in table.columns.items())}"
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
