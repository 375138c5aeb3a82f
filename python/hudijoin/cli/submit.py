"""The verb submit."""

import math
import signal
import sys
import threading
from functools import partial

from hudijoin.api.job import Job
from hudijoin.api.launch import Tables
from hudijoin.api.run import Run
from hudijoin.cli.messages import say
from hudijoin.deploy import web_address
from hudijoin.errors import Error
from hudijoin.results.status import Status

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_STOPPING = "Saving and stopping. A second signal ends it at once, at the last checkpoint."


class _Stop(Exception):
    """A signal has asked the job to stop, or the verb stop has stopped it."""


def submit(
    job: Job,
    target: str | None,
    *,
    until_caught_up: bool,
    refill: Tables,
    rebuild: Tables,
    metrics: str | None,
    stall_after: str | None,
) -> None:
    start = partial(
        job.submit, target, refill=refill, rebuild=rebuild, metrics=metrics, stall_after=stall_after
    )
    if target is not None and not until_caught_up:
        _greet(job, start())
        say("It goes on there. `hudijoin status` and `hudijoin stop` reach it.")
        return
    asked_to_stop = _catch_signals()

    def watch(status: Status) -> None:
        say(*run._news())
        if asked_to_stop.is_set() or status.state == "stopped":
            raise _Stop

    caught_up = False
    with start() as run:
        _greet(job, run)
        try:
            run._wait_for_rows(math.inf, watch, patient=not until_caught_up)
            caught_up = True
            say(*run._news(caught_up=True))
            if until_caught_up:
                run.wait_for_compaction(watch=watch)
                # Last, so that a catalog which is away leaves nothing else undone.
                run._wait_for_catalog(math.inf, watch)
            else:
                say("Caught up, and following changes. Ctrl-C saves and stops.")
                run.wait(watch=watch)
        except _Stop:
            if asked_to_stop.is_set():
                say(_STOPPING)
    if until_caught_up and not caught_up:
        raise Error(f"Job {job.name} was stopped before it caught up.", "submit it again to go on.")
    say("Caught up and saved." if until_caught_up else "Stopped.")


def _greet(job: Job, run: Run) -> None:
    say(f"{'Resuming' if run.resumed else 'Starting'} job {job.name}.")
    url = web_address.for_output(run.web_url, sys.stderr)
    say(f"Flink's web UI: {url}\nLog: {run.log_path}")
    if url != run.web_url:
        say("Note: Other users can read this output. `hudijoin status` has the UI's secret.")
    if run.metrics_url:
        say(f"Metrics: {run.metrics_url}")
    say(*run.notices, label="Note: ")


def _catch_signals() -> threading.Event:
    """Notes a signal and no more, so that it cannot break into a call to the JVM."""
    asked = threading.Event()

    def note(*_: object) -> None:
        asked.set()
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)

    for number in _STOP_SIGNALS:
        signal.signal(number, note)
    return asked
