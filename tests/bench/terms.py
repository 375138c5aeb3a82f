"""What both sides are given alike."""

from dataclasses import dataclass, field

PARALLELISM = 2
BUCKETS = 4
HEAP = "-Xmx6g"

FLINK = {
    "taskmanager.memory.managed.size": "1g",
    "taskmanager.memory.network.min": "256m",
    "taskmanager.memory.network.max": "256m",
}

MINI_BATCH = {
    "table.exec.mini-batch.enabled": "true",
    "table.exec.mini-batch.allow-latency": "1s",
    "table.exec.mini-batch.size": "50000",
}


@dataclass(frozen=True)
class Pipeline:
    """What is to be written: mirrors, and the join of the orders to the looked-up tables."""

    mirrors: tuple = ()
    looked_up: tuple = ()
    through_mirrors: bool = False
    commit_seconds: int = 5
    # Of hudijoin alone. With a commit, it is run as it was then.
    compaction: bool = True
    commit: str | None = None
    # Of a peer alone.
    settings: dict = field(default_factory=dict)

    @property
    def tables(self):
        return (*self.mirrors, "wide") if self.looked_up else self.mirrors
