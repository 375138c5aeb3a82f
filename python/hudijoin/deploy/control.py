"""Reaches a job from another process, through files in its record and no port.

The run holds `lock` or `lease`, writes `status.json` every second, takes a checkpoint when it finds
`hurry`, and stops when it finds `stop`.
"""

import dataclasses
import errno
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hudijoin.api import arguments, folders
from hudijoin.api.arguments import Duration
from hudijoin.api.definition import Definition
from hudijoin.deploy import web_address
from hudijoin.deploy.report import ENDED, Report
from hudijoin.errors import Error
from hudijoin.results.status import Status

STOP_TIMEOUT = "15m"

_FORMAT = 2
_POLL_SECONDS = 0.05
# Lease.java has the same.
_LEASE_SECONDS = 20


def publish(job: Definition, report: Report) -> None:
    fields = {"format": _FORMAT, **dataclasses.asdict(report)}
    fields["web_url"] = web_address.bare(report.web_url)
    folders.write(job.state / "status.json", json.dumps(fields))


def stop_is_asked(job: Definition) -> bool:
    try:
        return folders.read(job.state / "stop") is not None
    except (Error, OSError):
        return False


def hurry(job: Definition) -> None:
    with _using_record(job):
        folders.write(job.state / "hurry", "")


def take_hurry(job: Definition) -> bool:
    try:
        return folders.delete(job.state / "hurry")
    except (Error, OSError):
        return False


def status(job: Definition, stall_after: Duration | None = None) -> Status:
    stall_millis = None if stall_after is None else arguments.millis(stall_after, "stall_after")
    with _using_record(job):
        # On both sides of the read, since a run may start or end meanwhile.
        was_running, report, running = _is_running(job), _report(job), _is_running(job)
    alive = was_running or running
    if report is None:
        return Status("starting" if alive else "stopped", None, {}, {}, "busy" if alive else None)
    if not alive and report.progress["state"] not in ENDED:
        report = dataclasses.replace(
            report,
            progress={**report.progress, "state": "failed"},
            error="Its process ended without saving. It was killed, or ran out of memory or disk."
            "\nFix: submit the job again; it resumes from its last checkpoint.",
        )
    if report.web_file is not None:
        url = web_address.recall(report.web_url, report.web_file)
        report = dataclasses.replace(report, web_url=url)
    return report.status(stall_millis)


def stop(job: Definition, timeout: Duration) -> bool:
    deadline = time.monotonic() + arguments.millis(timeout, "timeout") / 1000
    with _using_record(job):
        if not _is_running(job):
            return False
        # A job that has failed holds its record for a moment longer.
        first = status(job)
        while _is_running(job):
            # Again and again, since a run that is just starting clears the request.
            folders.write(job.state / "stop", "")
            if time.monotonic() > deadline:
                raise Error(
                    f"Job {job.name} has been asked to stop, and is still running after {timeout}.",
                    "wait longer, or kill its process; it resumes from its last checkpoint.",
                )
            time.sleep(_POLL_SECONDS)
    last = status(job)
    if last.state == "failed" and (first.state, first.error) != (last.state, last.error):
        raise Error(f"Job {job.name} has ended without a savepoint. {last.error}")
    return last.state != "failed"


@contextmanager
def _using_record(job: Definition) -> Iterator[None]:
    try:
        if {"lock", "lease"}.isdisjoint(folders.names(job.state)):
            raise Error(
                f"Job {job.name} has not been submitted: there is no record at {job.state}.",
                "submit it. If its paths are relative, run this in the folder that submit ran in.",
            )
        yield
    except OSError as error:
        raise Error(
            f"The record of job {job.name} cannot be used: {error}",
            "run this as the user who submitted the job, and check the free space.",
        ) from None


def _is_running(job: Definition) -> bool:
    return (isinstance(job.state, Path) and _is_locked(job.state)) or _is_leased(job)


def _is_leased(job: Definition) -> bool:
    while terms := [name for name in folders.names(job.state / "lease") if re.match(r"\d+_", name)]:
        highest = max(terms).partition("_")[0]
        texts = [
            folders.read(job.state / "lease" / term) for term in terms if term.startswith(highest)
        ]
        # The next term may have replaced one since the listing.
        if None not in texts:
            renewals = [json.loads(text) for text in texts if text]
            oldest = 1000 * (time.time() - _LEASE_SECONDS)
            return any(not each["released"] and each["at"] > oldest for each in renewals)
    return False


def _is_locked(record: Path) -> bool:
    """Tests the JVM's lock without taking it, which could turn a run away."""
    with (record / "lock").open("rb") as lock:
        try:
            os.lockf(lock.fileno(), os.F_TEST, 0)
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EAGAIN):
                raise
            return True
    return False


def _report(job: Definition) -> Report | None:
    try:
        fields = json.loads(folders.read(job.state / "status.json") or "")
    except json.JSONDecodeError:
        # There is none yet, or a crash of the machine has left it empty.
        return None
    known = {"format", *(field.name for field in dataclasses.fields(Report))}
    if fields["format"] > _FORMAT or not known.issuperset(fields):
        raise Error(f"Job {job.name} was last run by a newer hudijoin.", "upgrade hudijoin.")
    del fields["format"]
    return Report(**fields)
