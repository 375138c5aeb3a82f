"""Compacts a job's tables on request."""

from __future__ import annotations

import json
from contextlib import nullcontext
from typing import TYPE_CHECKING

from hudijoin.api.definition import Definition
from hudijoin.api.run import follow
from hudijoin.errors import Error
from hudijoin.gateway import jvm
from hudijoin.results.status import ENDED

if TYPE_CHECKING:
    from hudijoin.api.job import Job


def compact(job: Job, defined: Definition, tables: str | list[str] | None) -> list[str]:
    asked = [tables] if isinstance(tables, str) else list(map(str, tables or ()))
    stopped, state = job.status().state in ENDED, str(defined.state)
    names: list[str] = jvm.call("compactable", state, json.dumps(asked))
    if names:
        if stopped:
            _require_unchanged(job)
        with job.submit() if stopped else nullcontext():
            follow(jvm.call("compact", job.name, state, json.dumps(names)), None)
    return names


def _require_unchanged(job: Job) -> None:
    plan = job.plan()
    if any(table.action not in ("resume", "pause") for table in plan.tables.values()):
        raise Error(
            f"Job {job.name} must run to compact, and would then do more. {plan.changes[0]}",
            "submit it first.",
        )
