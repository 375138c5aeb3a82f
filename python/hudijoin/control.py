"""Reaches a job from another process, through files in its record and no port.

The run holds `lock`, writes `status.json` every second, takes a checkpoint when it finds `hurry`,
and stops when it finds `stop`.
"""

import dataclasses
import errno
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hudijoin import arguments
from hudijoin.arguments import Duration
from hudijoin.definition import Definition
from hudijoin.errors import Error
from hudijoin.report import ENDED, Report
from hudijoin.status import Status

_FORMAT = 1
_POLL_SECONDS = 0.05


def publish(job: Definition, report: Report) -> None:
    draft = job.state / ".status.json.draft"
    draft.write_text(json.dumps({"format": _FORMAT, **dataclasses.asdict(report)}))
    draft.replace(job.state / "status.json")


def stop_is_asked(job: Definition) -> bool:
    return (job.state / "stop").exists()


def hurry(job: Definition) -> None:
    with _using_record(job):
        (job.state / "hurry").touch()


def take_hurry(job: Definition) -> bool:
    try:
        (job.state / "hurry").unlink()
    except OSError:
        return False
    return True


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
    return report.status(stall_millis)


def stop(job: Definition, timeout: Duration) -> bool:
    deadline = time.monotonic() + arguments.millis(timeout, "timeout") / 1000
    with _using_record(job):
        if not _is_running(job):
            return False
        while _is_running(job):
            # Again and again, since a run that is just starting clears the request.
            (job.state / "stop").touch()
            if time.monotonic() > deadline:
                raise Error(
                    f"Job {job.name} has been asked to stop, and is still running after {timeout}.",
                    "wait longer, or kill its process; it resumes from its last checkpoint.",
                )
            time.sleep(_POLL_SECONDS)
    if (last := status(job)).state == "failed":
        raise Error(f"Job {job.name} has ended without a savepoint. {last.error}")
    return True


@contextmanager
def _using_record(job: Definition) -> Iterator[None]:
    try:
        if not (job.state / "lock").exists():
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
    """Tests the JVM's lock without taking it, which could turn a run away."""
    with (job.state / "lock").open("rb") as lock:
        try:
            os.lockf(lock.fileno(), os.F_TEST, 0)
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EAGAIN):
                raise
            return True
    return False


def _report(job: Definition) -> Report | None:
    try:
        fields = json.loads((job.state / "status.json").read_text())
    except (FileNotFoundError, json.JSONDecodeError):
        # A crash of the machine can leave it empty.
        return None
    if fields.pop("format") > _FORMAT:
        raise Error(f"Job {job.name} was last run by a newer hudijoin.", "upgrade hudijoin.")
    return Report(**fields)
