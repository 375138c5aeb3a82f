"""What a job is made of, and what the next submit would do with each of its tables."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from hudijoin.api.definition import Definition
from hudijoin.api.description import describe
from hudijoin.api.kafka import Kafka
from hudijoin.api.mysql import MySQLTable
from hudijoin.api.stream import HudiTable, Join, Stream, inputs
from hudijoin.gateway.jvm import Jvm
from hudijoin.preflight import survey as preflight


@dataclass(frozen=True)
class JoinPlan:
    """A join, by the names that its author uses.

    Attributes:
        how: "inner", "left", "right" or "full".
        left: The tables that its left side is made from.
        right: Those of its right side.
        on: The right column of each left one.
        ttl_seconds: How long a row of the "left" or "right" side may idle before it retires.
        on_stale: "repair" or "report", and None with no TTL.
    """

    how: str
    left: list[str]
    right: list[str]
    on: dict[str, str]
    ttl_seconds: dict[str, float]
    on_stale: str | None


@dataclass(frozen=True)
class TablePlan:
    """A table that the job writes, or wrote in its last run.

    Attributes:
        name: Its name in the job.
        path: Its folder.
        action: "create", "resume", "backfill", "refill", "rebuild", "needs_rebuild" or "leave".
        reason: Why, or None if the action says it all.
        key: The columns that identify a row.
        columns: The type of each.
        inputs: The MySQL tables, as `database.table`, the topics and the Hudi tables that it reads.
        joins: Each after those that feed it.
    """

    name: str
    path: str
    action: str
    reason: str | None
    key: list[str]
    columns: dict[str, str]
    inputs: list[str]
    joins: list[JoinPlan]


@dataclass(frozen=True)
class Plan:
    """What `Job.plan` returns.

    Attributes:
        tables: By name, each after those that it reads.
        needs_rebuild: The tables for which `submit` would refuse the job.
    """

    tables: dict[str, TablePlan]
    needs_rebuild: list[str]


def plan(job: Definition, launch: str) -> Plan:
    description = describe(job, preflight.inspect(job))
    jvm = Jvm.shared()
    with jvm.calling():
        outlines = json.loads(jvm.entry.plan(description, launch))
    streams = {write.name: write.stream for write in job.writes}
    tables = {}
    for outline in outlines:
        stream = streams.get(outline["name"])
        tables[outline["name"]] = TablePlan(
            **outline | {"action": outline["action"].lower()},
            inputs=[] if stream is None else _names(stream, job),
            joins=[] if stream is None else list(_joins(stream, job)),
        )
    return Plan(tables, [name for name in tables if tables[name].action == "needs_rebuild"])


def _joins(stream: Stream, job: Definition) -> Iterator[JoinPlan]:
    for part in vars(stream).values():
        if isinstance(part, Stream):
            yield from _joins(part, job)
    if isinstance(stream, Join):
        sides = {"left": stream.ttl_millis, "right": stream.right_ttl_millis}
        ttls = {side: millis / 1000 for side, millis in sides.items() if millis}
        yield JoinPlan(
            how=stream.how,
            left=_names(stream.left, job),
            right=_names(stream.right, job),
            on=dict(stream.on),
            ttl_seconds=ttls,
            on_stale=stream.on_stale if ttls else None,
        )


def _names(stream: Stream, job: Definition) -> list[str]:
    written = {write.path: write.name for write in job.writes}
    names = []
    for table in inputs(stream):
        if isinstance(table, MySQLTable):
            names.append(f"{table.database}.{table.name}")
        elif isinstance(table, Kafka):
            names.append(f"topic {table.topic}")
        elif isinstance(table, HudiTable):
            names.append(written.get(table.path, str(table.path)))
    return list(dict.fromkeys(names))
