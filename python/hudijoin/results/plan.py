"""What a job is made of, and what the next submit would do with each of its tables."""

from dataclasses import dataclass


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
        action: "create", "resume", "backfill", "refill", "pause", "rebuild", "needs_rebuild"
            or "leave".
        reason: Why, or None if the action says it all.
        key: The columns that identify a row.
        columns: The type of each.
        inputs: The MySQL tables, as `database.table`, the topics and the Hudi tables that it reads.
        joins: Each after those that feed it.
        steps: Lines of text on its joins, TTLs, groups, latest rows and unions, in the same order.
    """

    name: str
    path: str
    action: str
    reason: str | None
    key: list[str]
    columns: dict[str, str]
    inputs: list[str]
    joins: list[JoinPlan]
    steps: list[str]


@dataclass(frozen=True)
class Plan:
    """What `Job.plan` returns.

    Attributes:
        tables: By name, each after those that it reads.
        needs_rebuild: The tables for which `submit` would refuse the job.
        fix: The command that refills or rebuilds those, in a sentence. None if there are none.
        changes: What would happen to the tables, in sentences, the gravest first.
        notices: What you should know, such as a table that is not mirrored, or a respelt column.
    """

    tables: dict[str, TablePlan]
    needs_rebuild: list[str]
    fix: str | None
    changes: list[str]
    notices: list[str]
