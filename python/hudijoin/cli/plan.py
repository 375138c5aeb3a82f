"""The verb plan."""

import dataclasses
import json
import textwrap
from collections.abc import Iterator

from hudijoin.api.job import Job
from hudijoin.api.launch import Tables
from hudijoin.cli.messages import grouped, say
from hudijoin.errors import Error
from hudijoin.results.plan import Plan, TablePlan

# In a job with more, only the tables that change and are no mere copies are described.
_FEW_TABLES = 10


def plan(
    job: Job, refill: Tables, rebuild: Tables, *, as_json: bool, ddl: bool, every: bool
) -> None:
    if ddl:
        print("\n".join(f"{statement};" for statement in job.ddl()))
        return
    planned = job.plan(refill=refill, rebuild=rebuild)
    say(*job.notices, label="Note: ")
    if as_json:
        print(json.dumps(dataclasses.asdict(planned)))
    else:
        print("\n".join(_page(planned, every=every)))
    if planned.fix is not None:
        raise Error(f"Job {job.name} cannot go on from its saved state.", planned.fix)


def _page(planned: Plan, *, every: bool) -> Iterator[str]:
    yield from grouped(planned.changes)
    yield from grouped(f"Note: {notice}" for notice in planned.notices)
    described = tables = list(planned.tables.values())
    if not every and len(tables) > _FEW_TABLES:
        described = [table for table in tables if table.action != "resume" and table.steps]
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
    yield from table.steps
