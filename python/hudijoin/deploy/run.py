"""A job that is running in this process's JVM."""

from __future__ import annotations

import atexit
import json
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from hudijoin.api import arguments
from hudijoin.api.arguments import Duration
from hudijoin.api.definition import Definition
from hudijoin.api.description import describe, secrets
from hudijoin.deploy import control, report, web_address
from hudijoin.deploy.report import ENDED, Report
from hudijoin.errors import CatchUpTimeout, Error
from hudijoin.gateway.jvm import Jvm
from hudijoin.preflight import binlog_ends
from hudijoin.results import check
from hudijoin.results.status import Status

_POLL_SECONDS = 0.05
_STATUS_SECONDS = 0.25
_PUBLISH_SECONDS = 1
_LOOKS_PER_PUBLISH = 10
# After a restore or a pause of the machine, all parts look still until the next checkpoint.
_MOST_SECONDS_TO_CONFIRM_A_STALL = 15
# Nothing moves while saved state is restored, which can take long.
_STALLS_PER_START = 10

Watcher = Callable[[Status], None]


class Run:
    """What `Job.submit` returns. Leaving a `with` block, or Python, saves and stops it.

    Attributes:
        resumed: Whether it started from saved state.
        web_url: The address of Flink's web UI. That of an embedded run holds a secret.
        metrics_url: The address of the Prometheus endpoint, or None.
        log_path: The JVM's log file.
        notices: What the job's author should know, although the job runs.
    """

    def __init__(self, job: Definition, launch: str, stall_after: Duration | None = None) -> None:
        self._stall_after = stall_after
        self._stall_millis = (
            None if stall_after is None else arguments.millis(stall_after, "stall_after")
        )
        self._job = job
        self._name = job.name
        self._servers = check.admit(job, launch)
        revealed = secrets(job, self._servers)
        self._jvm = Jvm.shared()
        with self._jvm.calling():
            self._run = self._jvm.entry.submit(describe(job, self._servers), revealed, launch)
            self.resumed: bool = self._run.resumed()
            self.web_url: str = self._run.webUrl()
            warnings = (str(warning) for server in self._servers for warning in server.warnings)
            self.notices: tuple[str, ...] = (
                *job.notices,
                *warnings,
                *json.loads(self._run.notices()),
            )
        self.log_path: Path = self._jvm.log_path
        self.metrics_url: str | None = None
        self._attend()

    def _attend(self) -> None:
        with self._jvm.calling():
            self.metrics_url = self._run.metricsUrl()
        self._web_file = web_address.keep(self.web_url)
        self._ended = threading.Event()
        self._turn = threading.Lock()
        self._unsaved: Error | None = None
        atexit.register(self.stop)
        # Apart, so that a MySQL that hangs cannot keep the job from being stopped.
        for task in (self._answer, self._measure):
            threading.Thread(target=task, name=f"hudijoin-{self._name}", daemon=True).start()

    def __enter__(self) -> Run:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def status(self) -> Status:
        """The run's state and progress.

        >>> run.status().tables["wide"].stale
        """
        return self._report().status()

    def wait_until_caught_up(
        self,
        timeout: float | Duration | None = None,
        *,
        watch: Watcher | None = None,
        patient: bool = False,
    ) -> None:
        """Returns when every table holds all that the sources held at the call.

        >>> run.wait_until_caught_up(timeout=60)

        Args:
            timeout: Seconds, or a duration such as "5m". Past it, `CatchUpTimeout` is raised.
            watch: Is given the status a few times a second.
            patient: Goes on waiting when the job is stalled, which raises `CatchUpTimeout` too.
        """
        ends = binlog_ends.now(self._servers)
        with self._jvm.calling():
            self._poll(self._run.catchUp(json.dumps(ends)).done, timeout, watch, patient=patient)

    def wait_for_compaction(
        self, timeout: float | Duration | None = None, *, watch: Watcher | None = None
    ) -> None:
        """Returns when the compactions that are pending now are complete."""
        with self._jvm.calling():
            self._poll(self._run.compactions().done, timeout, watch)

    def wait(self, *, watch: Watcher | None = None) -> None:
        """Keeps a script alive while the job runs. Raises if the job fails."""
        self._poll(lambda: False, None, watch, patient=True, until_stopped=True)

    def stop(self) -> None:
        """Takes a savepoint, makes the last commits and stops. The next submit resumes there."""
        atexit.unregister(self.stop)
        with self._turn:
            if self._ended.is_set():
                return
            try:
                hung = False
                with suppress(Error):
                    hung = self._report().tasks_hang()
                with self._jvm.calling():
                    self._run.stop(hung)
            except Error as error:
                self._unsaved = error
                raise
            finally:
                self._ended.set()
                self._publish()
                self._web_file.unlink(missing_ok=True)
                with self._jvm.calling():
                    self._run.release()

    def _report(self) -> Report:
        with self._jvm.calling():
            progress, pace = json.loads(self._run.report()), json.loads(self._run.pace())
            failure = self._run.failure() if progress["state"] in ("failed", "restarting") else None
            error = None if failure is None else self._jvm.explain(failure)
        if self._unsaved is not None and progress["state"] in ENDED:
            progress["state"], error = "failed", str(self._unsaved)
        return Report(
            progress,
            pace,
            error,
            self._job.commit_every_millis,
            self.web_url,
            str(self.log_path),
            str(self._web_file),
            self._stall_millis,
        )

    def _publish(self) -> None:
        # If this fails the last report grows old, and other processes take that for a stall.
        with suppress(Error, OSError):
            control.publish(self._job, self._report())

    def _answer(self) -> None:
        """Serves `status`, `stop` and `verify` for other processes."""
        while not control.stop_is_asked(self._job):
            with self._turn:
                if self._ended.is_set():
                    return
                self._publish()
            for _ in range(_LOOKS_PER_PUBLISH):
                if not self._ended.wait(_PUBLISH_SECONDS / _LOOKS_PER_PUBLISH):
                    self._hurry_if_asked()
        # The status tells both processes of a failure.
        with suppress(Error):
            self.stop()

    def _hurry_if_asked(self) -> None:
        if control.take_hurry(self._job):
            with suppress(Error), self._jvm.calling():
                self._run.hurry()

    def _measure(self) -> None:
        for millis, ends in binlog_ends.follow(self._servers, self._ended):
            with suppress(Error), self._jvm.calling():
                self._run.observe(millis, json.dumps(ends))

    def _has_stalled(self, status: Status, seconds: float) -> bool:
        """Whether a stall that a wait has seen for so long, in one state, is beyond doubt."""
        patience = report.patience_seconds(self._job.commit_every_millis, self._stall_millis)
        if status.state == "running":
            return seconds > min(patience, _MOST_SECONDS_TO_CONFIRM_A_STALL)
        return seconds > _STALLS_PER_START * patience

    def _poll(
        self,
        done: Callable[[], bool],
        timeout: float | Duration | None,
        watch: Watcher | None,
        *,
        patient: bool = False,
        until_stopped: bool = False,
    ) -> None:
        if isinstance(timeout, str | timedelta):
            timeout = arguments.millis(timeout, "timeout") / 1000
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        next_status = 0.0
        seen, seen_since = None, 0.0
        while True:
            # Asked first, so that a job which has failed is never reported as caught up.
            if time.monotonic() >= next_status:
                status = self.status()
                next_status = time.monotonic() + _STATUS_SECONDS
                if watch is not None:
                    watch(status)
                if status.state == "failed":
                    raise Error(f"Job {self._name} has failed. {status.error}")
                if status.state == "stopped":
                    if until_stopped:
                        return
                    raise Error(f"Job {self._name} has been stopped.", "submit it again.")
            if status.state == "running" and done():
                return
            if (stalled_in := status.state if status.activity == "stalled" else None) != seen:
                seen, seen_since = stalled_in, time.monotonic()
            if seen and not patient and self._has_stalled(status, time.monotonic() - seen_since):
                raise CatchUpTimeout(report.stall(self._name, status), report.stall_fix(status))
            if time.monotonic() > deadline:
                raise CatchUpTimeout(
                    f"Job {self._name} is not there after {timeout:g} s. It is {status.state}. "
                    + (status.error or ""),
                    "wait again, or for longer.",
                )
            time.sleep(_POLL_SECONDS)
