"""What a run says of itself at one moment, and the status that follows from it at a later one."""

import time
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

from hudijoin.results.status import SourceStatus, Status, TableStatus, TopicStatus

ENDED = ("stopped", "failed")

_LEAST_STALL_MILLIS = 120_000
_INTERVALS_TO_A_STALL = 3


@dataclass(frozen=True)
class Report:
    """It holds times and not ages, so the report of a process that hangs turns into a stall.

    Attributes:
        progress: As Report.java gives it.
        pace: As Lag.java gives it.
        web_url: In a file it lacks the secret of an embedded run.
        web_file: The private file that has the whole address.
        stall_millis: What the run was told to take for a stall.
    """

    progress: dict[str, Any]
    pace: dict[str, Any]
    error: str | None
    commit_every_millis: int
    web_url: str
    log_path: str
    web_file: str | None = None
    stall_millis: int | None = None

    def tasks_hang(self) -> bool:
        """Unlike a source or a compaction that stands still, this holds a savepoint up."""
        return _seconds_since(self.pace["tasksMovedAt"]) > patience_seconds(
            self.commit_every_millis, self.stall_millis
        )

    def status(self, stall_millis: int | None = None) -> Status:
        state = self.progress["state"]
        sources = {
            each["name"]: SourceStatus(
                each["name"],
                "snapshot" if each["inSnapshot"] else "binlog",
                each["snapshotRows"],
                each["estimatedRows"],
            )
            # A table that two sources read shows the one that is still loading.
            for each in sorted(self.progress["sources"], key=lambda each: each["inSnapshot"])
        }
        tables = {each["name"]: self._table(each) for each in self.progress["tables"]}
        topics = {each["name"]: TopicStatus(**each) for each in self.progress["topics"]}
        if state in ENDED:
            return Status(state, self.error, sources, tables, log_path=self.log_path, topics=topics)
        still = _seconds_since(self.pace["movedAt"])
        if still > patience_seconds(self.commit_every_millis, stall_millis or self.stall_millis):
            activity = "stalled"
        else:
            activity = "idle" if state == "running" and self.pace["idle"] else "busy"
        return Status(
            state,
            self.error,
            sources,
            tables,
            activity,
            still,
            self.web_url,
            self.log_path,
            topics,
            self.pace.get("stillPart", "a part of it"),
        )

    def _table(self, counts: dict[str, Any]) -> TableStatus:
        times = self.pace["tables"][counts["name"]]
        as_of, committed = times["asOf"], times["committedAt"]
        return TableStatus(
            **{name: count for name, count in counts.items() if name != "stateBytes"},
            state_bytes=counts["stateBytes"],
            phase="loading" if as_of < 0 else "following",
            lag_seconds=None if as_of < 0 else _seconds_since(as_of),
            last_commit=None
            if committed < 0
            else datetime.fromtimestamp(committed / 1000, timezone.utc),
        )


def patience_seconds(commit_every_millis: int, stall_millis: int | None) -> float:
    """How long a part may stand still before the job has stalled."""
    usual = max(_LEAST_STALL_MILLIS, _INTERVALS_TO_A_STALL * commit_every_millis)
    return (stall_millis or usual) / 1000


def stall(name: str, status: Status) -> str:
    return (
        f"Job {name} is stalled: {status.still_part} has not moved for "
        f"{status.still_seconds:,.0f} s."
    )


def stall_fix(status: Status) -> str:
    return (
        f"check its sources, its storage and the log, {status.log_path}. "
        "It is safe to stop or kill the job, and to submit it again."
    )


def _seconds_since(millis: int) -> float:
    return max(0.0, round(time.time() - millis / 1000, 1))
