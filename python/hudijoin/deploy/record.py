"""Reads the status that a run has published in a local record, without starting a JVM.

It takes the run's own word, and only while that still holds. RemoteControl.java judges every other
case: a run that is starting, stalled or dead, a record on HDFS or S3, and one of another format.
"""

import json
import os
import time
from pathlib import Path
from typing import Any

from hudijoin.results.status import ENDED

_FORMAT = 3
# Well within the 20 s for which a lease outlasts its last renewal.
_LEASED_SECONDS = 10


def published_status(record: Path, stall_millis: int) -> dict[str, Any] | None:
    """As Status.java has it, with its ages brought up to now. None if Java must be asked."""
    try:
        report = json.loads((record / "status.json").read_bytes())
        if report["format"] != _FORMAT:
            return None
        status: dict[str, Any] = report["status"]
        age = max(0.0, time.time() - status["at"] / 1000)
        if status["state"] not in ENDED:
            status["stillSeconds"] = round(status["stillSeconds"] + age, 1)
            limit = stall_millis / 1000 or status["stallSeconds"]
            held = _is_locked(record) or (age < _LEASED_SECONDS and (record / "lease").exists())
            if not held or status["activity"] == "stalled" or status["stillSeconds"] > limit:
                return None
    except (OSError, ValueError):
        return None
    for table in status["tables"].values():
        if table["lagSeconds"] is not None:
            table["lagSeconds"] = round(table["lagSeconds"] + age, 1)
        if table.get("loggedSince"):
            table["parquetLagSeconds"] = round(table["parquetLagSeconds"] + age, 1)
    return status


def _is_locked(record: Path) -> bool:
    """Tests the JVM's lock without taking it."""
    with (record / "lock").open("rb") as lock:
        try:
            os.lockf(lock.fileno(), os.F_TEST, 0)
        except (BlockingIOError, PermissionError):
            return True
    return False
