"""What a run says of itself at one moment, and the status that follows from it at a later one."""

import time
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

from hudijoin.status import SourceStatus, Status, TableStatus, TopicStatus

ENDED = ("stopped", "failed")

_LEAST_STALL_MILLIS = 120_000
_INTERVALS_TO_A_STALL = 3


@dataclass(frozen=True)
class Report:
    """It holds times and not ages, so the report of a process that hangs turns into a stall.

    Attributes:
        progress: As Report.java gives it.
        pace: As Lag.java gives it.
    """

    progress: dict[str, Any]
    pace: dict[str, Any]
    error: str | None
    commit_every_millis: int
    web_url: str
    log_path: str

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
        usual = max(_LEAST_STALL_MILLIS, _INTERVALS_TO_A_STALL * self.commit_every_millis)
        if still * 1000 > (stall_millis or usual):
            activity = "stalled"
        else:
            activity = "idle" if state == "running" and self.pace["idle"] else "busy"
        return Status(
            state, self.error, sources, tables, activity, still, self.web_url, self.log_path, topics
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


def _seconds_since(millis: int) -> float:
    return max(0.0, round(time.time() - millis / 1000, 1))
