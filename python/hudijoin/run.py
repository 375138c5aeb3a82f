"""A job that is running in this process's JVM."""

from __future__ import annotations

import atexit
import json
import math
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from hudijoin import arguments, catalog, preflight
from hudijoin.arguments import Duration
from hudijoin.definition import Definition
from hudijoin.description import describe
from hudijoin.errors import CatchUpTimeout, Error
from hudijoin.jvm import Jvm
from hudijoin.status import SourceStatus, Status, TableStatus

_POLL_SECONDS = 0.05
_STATUS_SECONDS = 0.25

Watcher = Callable[[Status], None]


class Run:
    """What `Job.submit` returns. Leaving a `with` block, or Python, saves and stops it.

    Attributes:
        resumed: Whether it started from saved state.
        web_url: The address of Flink's web UI.
        log_path: The JVM's log file.
        notices: What the job's author should know, although the job runs.
    """

    def __init__(self, job: Definition) -> None:
        self._name = job.name
        self._servers = preflight.inspect(job)
        passwords = {server.id: server.login.reveal_password() for server in self._servers}
        self._jvm = Jvm.shared()
        with self._jvm.calling():
            self._run = self._jvm.entry.submit(describe(job, self._servers), json.dumps(passwords))
            self.resumed: bool = self._run.resumed()
            self.web_url: str = self._run.webUrl()
            self.notices: tuple[str, ...] = tuple(json.loads(self._run.notices()))
        self.log_path: Path = self._jvm.log_path
        atexit.register(self.stop)

    def __enter__(self) -> Run:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def status(self) -> Status:
        """The run's state and progress.

        >>> run.status().tables["wide"].stale
        """
        with self._jvm.calling():
            report = json.loads(self._run.report())
            failure = self._run.failure() if report["state"] in ("failed", "restarting") else None
            error = None if failure is None else self._jvm.explain(failure)
        estimates = {
            (server.id, f"{table.database}.{table.name}"): table.estimated_rows
            for server in self._servers
            for table in server.tables
        }
        sources = {
            each["name"]: SourceStatus(
                each["name"],
                "snapshot" if each["inSnapshot"] else "binlog",
                each["snapshotRows"],
                estimates[each["server"], each["name"]],
            )
            for each in report["sources"]
        }
        tables = {each["name"]: TableStatus(**each) for each in report["tables"]}
        return Status(report["state"], error, sources, tables)

    def wait_until_caught_up(
        self, timeout: float | Duration | None = None, *, watch: Watcher | None = None
    ) -> None:
        """Returns when every table holds all that the sources held at the call.

        >>> run.wait_until_caught_up(timeout=60)

        Args:
            timeout: Seconds, or a duration such as "5m". Past it, `CatchUpTimeout` is raised.
            watch: Is given the status a few times a second.
        """
        ends = []
        for server in self._servers:
            with catalog.connect(server.login) as connection:
                file, offset = connection.binlog_end()
            ends.append({"server": server.id, "file": file, "offset": offset})
        with self._jvm.calling():
            self._poll(self._run.catchUp(json.dumps(ends)).done, timeout, watch)

    def wait_for_compaction(
        self, timeout: float | Duration | None = None, *, watch: Watcher | None = None
    ) -> None:
        """Returns when the compactions that are pending now are complete."""
        with self._jvm.calling():
            self._poll(self._run.compactions().done, timeout, watch)

    def wait(self, *, watch: Watcher | None = None) -> None:
        """Keeps a script alive while the job runs. Raises if the job fails."""
        self._poll(lambda: False, None, watch, until_stopped=True)

    def stop(self) -> None:
        """Takes a savepoint, makes the last commits and stops. The next submit resumes there."""
        atexit.unregister(self.stop)
        with self._jvm.calling():
            self._run.stop()

    def _poll(
        self,
        done: Callable[[], bool],
        timeout: float | Duration | None,
        watch: Watcher | None,
        *,
        until_stopped: bool = False,
    ) -> None:
        if isinstance(timeout, str | timedelta):
            timeout = arguments.millis(timeout, "timeout") / 1000
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        next_status = 0.0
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
            if time.monotonic() > deadline:
                raise CatchUpTimeout(
                    f"Job {self._name} is not there after {timeout:g} s. It is {status.state}. "
                    + (status.error or ""),
                    "wait again, or for longer.",
                )
            time.sleep(_POLL_SECONDS)
