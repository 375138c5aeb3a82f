"""A job that has been submitted."""

from __future__ import annotations

import atexit
import math
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from hudijoin.api import arguments
from hudijoin.api.arguments import Duration
from hudijoin.deploy import web_address
from hudijoin.gateway.decoding import decode
from hudijoin.gateway.jvm import Handle
from hudijoin.results.status import Status

Watcher = Callable[[Status], None]


class Run:
    """What `Job.submit` returns. Leaving a `with` block saves and stops it.

    So does the end of Python, unless it is on a cluster, where it then goes on.

    Attributes:
        resumed: Whether it started from saved state.
        web_url: The address of Flink's web UI. That of an embedded run holds a secret.
        metrics_url: The address of the Prometheus endpoint, or None.
        log_path: The JVM's log file.
        notices: What the job's author should know, although the job runs.
    """

    def __init__(self, submitted: Handle, notices: tuple[str, ...], *, embedded: bool) -> None:
        self._submitted = submitted
        self._progress = submitted.call("progress")
        if embedded:
            atexit.register(self.stop)
        summary = submitted.call("summary")
        self.resumed: bool = summary["run"]["resumed"]
        self.web_url: str = summary["run"]["webUrl"]
        self.metrics_url: str | None = summary["run"]["metricsUrl"]
        self.log_path: Path = submitted.jvm.log_path
        self.notices: tuple[str, ...] = (*notices, *summary["warnings"], *summary["run"]["notices"])

    def __enter__(self) -> Run:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def status(self) -> Status:
        """The run's state and progress.

        >>> run.status().tables["wide"].stale
        """
        return status_of(self._submitted.call("status"))

    def wait_until_caught_up(
        self,
        timeout: float | Duration | None = None,
        *,
        watch: Watcher | None = None,
        patient: bool = False,
    ) -> None:
        """Returns when every table holds all that the sources held at the call, and is registered.

        >>> run.wait_until_caught_up(timeout=60)

        Args:
            timeout: Seconds, or a duration such as "5m". Past it, `CatchUpTimeout` is raised.
            watch: Is given the status a few times a second.
            patient: Goes on waiting when the job is stalled, which raises `CatchUpTimeout` too.
                It also passes over paused tables and held rows, which otherwise raise `Error`,
                and does not wait for the catalog.
        """
        seconds, began = _seconds(timeout), time.monotonic()
        self._wait_for_rows(seconds, watch, patient=bool(patient))
        if not patient:
            self._wait_for_catalog(round(max(0, seconds - (time.monotonic() - began)), 1), watch)

    def wait_for_compaction(
        self, timeout: float | Duration | None = None, *, watch: Watcher | None = None
    ) -> None:
        """Returns when Parquet holds each table's load, and all that is due by `compact_within`."""
        follow(self._submitted.call("untilCompacted", _seconds(timeout)), watch)

    def wait(self, *, watch: Watcher | None = None) -> None:
        """Keeps a script alive while the job runs. Raises if the job fails."""
        follow(self._submitted.call("untilStopped"), watch)

    def stop(self) -> None:
        """Takes a savepoint, makes the last commits and stops. The next submit resumes there."""
        atexit.unregister(self.stop)
        self._submitted.call("stop")

    def _wait_for_rows(self, seconds: float, watch: Watcher | None, *, patient: bool) -> None:
        follow(self._submitted.call("untilCaughtUp", seconds, patient), watch)

    def _wait_for_catalog(self, seconds: float, watch: Watcher | None) -> None:
        follow(self._submitted.call("untilRegistered", float(seconds)), watch)

    def _news(self, *, caught_up: bool = False) -> list[str]:
        """The lines that the verb submit has yet to print."""
        return list(self._progress.call("next", caught_up))


def status_of(answer: dict[str, Any]) -> Status:
    """With the secret in the web UI's address, for the user who may read it."""
    status = decode(Status, answer)
    if status.web_url is None or answer["webFile"] is None:
        return status
    return replace(status, web_url=web_address.recall(status.web_url, answer["webFile"]))


def follow(wait: Handle, watch: Watcher | None) -> None:
    while answer := wait.call("next"):
        if watch is not None:
            watch(status_of(answer))


def _seconds(timeout: float | Duration | None) -> float:
    if isinstance(timeout, str | timedelta):
        return arguments.millis(timeout, "timeout") / 1000
    return math.inf if timeout is None else float(timeout)
