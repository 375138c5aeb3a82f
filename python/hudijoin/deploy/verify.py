"""Drives the JVM's comparison of a job's tables, and keeps the job running while that needs it."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hudijoin.api.definition import Definition
from hudijoin.api.description import describe, secrets
from hudijoin.deploy import control
from hudijoin.deploy.launch import launch
from hudijoin.deploy.report import ENDED
from hudijoin.deploy.run import Run
from hudijoin.errors import Error
from hudijoin.gateway.jvm import Jvm
from hudijoin.preflight import survey as preflight
from hudijoin.results.plan import plan
from hudijoin.results.status import Status
from hudijoin.results.verification import Difference, TableComparison, Verification

_POLL_SECONDS = 0.1
_ASKS_PER_WAIT = 10
_MOST_LISTED = 1_000_000

# Is given the step under way, and the rows that it has gone through.
Watcher = Callable[[str, int], None]


def verify(job: Definition, repair: bool, limit: int, watch: Watcher | None) -> Verification:
    if not isinstance(repair, bool):
        raise Error(f"repair={repair!r} is not True or False.", "give one of them.")
    if type(limit) is not int or not 0 <= limit <= _MOST_LISTED:
        raise Error(
            f"limit={limit!r} is not a number of keys.", f"give one from 0 to {_MOST_LISTED:,}."
        )
    watch = watch or (lambda step, rows: None)
    live = {"live": True, "repair": repair, "limit": limit}
    if control.status(job).state not in ENDED:
        return _compare(job, live, watch)
    found = _compare(job, {"live": False, "repair": False, "limit": limit}, watch)
    if not any(table.wrong for table in found.tables.values()):
        return found
    if control.status(job).state not in ENDED:
        return _compare(job, live, watch)
    watch("Resuming the job, which may only be behind", 0)
    with _resume(job, found):
        return _compare(job, live, watch)


def _resume(job: Definition, found: Verification) -> Run:
    """Only as it is: a backfill or a rebuild is for its author to start."""
    as_it_is = launch(job, rebuild=False)
    differing = ", ".join(name for name, table in found.tables.items() if table.wrong)
    try:
        for table in plan(job, as_it_is).tables.values():
            if table.action != "resume":
                raise Error(
                    f"Table {table.name} would not simply resume. {table.reason or ''}".strip(),
                    "submit the job first. `hudijoin plan` tells what that would do.",
                )
        return Run(job, as_it_is)
    except Error as error:
        raise Error(
            f"Job {job.name} is stopped, and behind or wrong in {differing}. "
            f"It must run to tell which, and cannot.\n{error}"
        ) from None


def _compare(job: Definition, request: dict[str, Any], watch: Watcher) -> Verification:
    servers = preflight.inspect(job)
    while request["live"] and _require_alive(job).state != "running":
        watch("Waiting for the job to run", 0)
        time.sleep(_POLL_SECONDS)
    jvm = Jvm.shared()
    with jvm.calling():
        work = jvm.entry.verify(describe(job, servers), secrets(job, servers), json.dumps(request))
    try:
        with jvm.calling():
            _attend(job, work, watch)
            result = json.loads(work.result())
    finally:
        # It clears its files away, and frees its lock.
        with suppress(Error), jvm.calling():
            work.cancel()
            while work.poll():
                time.sleep(_POLL_SECONDS)
    tables = _tables(result["tables"])
    after = None if result["afterRepair"] is None else _tables(result["afterRepair"])
    return Verification(all(table.equal for table in (after or tables).values()), tables, after)


def _attend(job: Definition, work: Any, watch: Watcher) -> None:
    """Asks the job for checkpoints while the work waits, in a long wait ever less often."""
    waiting_since = asked_at = time.monotonic()
    while reading := work.poll():
        progress = json.loads(reading)
        watch(progress["step"], progress["rows"])
        now = time.monotonic()
        if not progress["waiting"]:
            waiting_since = now
        elif _require_alive(job) and now - asked_at >= (now - waiting_since) / _ASKS_PER_WAIT:
            control.hurry(job)
            asked_at = now
        time.sleep(_POLL_SECONDS)


def _require_alive(job: Definition) -> Status:
    status = control.status(job)
    if status.state in ENDED or status.activity == "stalled":
        how = status.state if status.state in ENDED else "stalled"
        found = f"Job {job.name} has {how}, so its tables cannot be compared."
        if status.error:
            raise Error(f"{found} {status.error}")
        raise Error(found, "look at `hudijoin status`, and run verify again.")
    return status


def _tables(found: list[dict[str, Any]]) -> dict[str, TableComparison]:
    for table in found:
        table["differences"] = [Difference(**each) for each in table["differences"]]
    return {table["name"]: TableComparison(**table) for table in found}
