"""What a running job reports."""

from dataclasses import dataclass, field
from datetime import datetime

ENDED = ("stopped", "failed")


@dataclass(frozen=True)
class SourceStatus:
    """A MySQL table.

    Attributes:
        name: As `database.table`.
        phase: "snapshot" until every table of its server is loaded, then "binlog".
        snapshot_rows: Rows that the snapshot has read, over all runs.
        estimated_rows: MySQL's own estimate of the table's size.
    """

    name: str
    phase: str
    snapshot_rows: int
    estimated_rows: int


@dataclass(frozen=True)
class TopicStatus:
    """A Kafka topic, as of the last checkpoint and over all runs.

    Attributes:
        name: With a suffix if the job has several sources on it.
        records: All that were read.
        rejected: Records that did not parse, and went to the rejects table.
        skipped: Tombstones, DDL, the messages of other tables, and records that fail `only`.
        late: Versions that were dropped, since their key had a newer one.
    """

    name: str
    records: int
    rejected: int
    skipped: int
    late: int


@dataclass(frozen=True)
class HeldRow:
    """A row whose last change cannot be decoded, computed or written.

    Attributes:
        key: The values of its primary key, as text.
        cause: What is wrong with it.
        fix: What you can do. The row's next good change clears it.
    """

    key: str
    cause: str
    fix: str


@dataclass(frozen=True)
class Backfill:
    """The rows that a loading table has read from Hudi tables, and a guess at all, or else 0."""

    rows: int
    estimated_rows: int


@dataclass(frozen=True)
class Position:
    """A place between two transactions of a MySQL server's binlog.

    Attributes:
        server: As `host:port`.
        file: The binlog file.
        offset: In that file.
        gtids: The transactions before it, or None unless each has a GTID.
        time: When MySQL committed the last of those. None until the job has read one.
    """

    server: str
    file: str
    offset: int
    gtids: str | None
    time: datetime | None


@dataclass(frozen=True)
class TableStatus:
    """A written table, as of the last checkpoint.

    Attributes:
        name: Its name in the job.
        commits: Writes since the table was created. Compactions do not count.
        waiting: Rows that an inner join holds back for want of a partner.
        retired: Times that a TTL has retired a row.
        stale: Wide rows that may be out of date because of a retirement, until they are repaired.
        repaired: Times that a retired row was read back from its mirror.
        rewriting: Changed rows whose many dependants are still being rewritten.
        contested: Values of a unique key that several looked-up rows hold. The newest row counts.
        lag_seconds: The table holds all that the job's sources held this long ago. None until
            its first snapshot is committed.
        last_commit: When it was made, or None.
        state_bytes: What its joins take of the newest checkpoint.
        phase: "loading" until its first snapshot or its refill is committed, then "following",
            or "paused". A mirror whose MySQL table is gone is "dropped", and keeps its rows.
        paused: Why it is paused, and the fix. Otherwise None.
        held: The rows of it, or of its inputs, that it has only in their last good version.
        backfill: While it is loading from mirrors or other Hudi tables. Otherwise None.
        parquet_lag_seconds: The age of the oldest commit that is in log files alone, or 0.
        catalog: "current" or "behind", and None if it is registered in no catalog.
        catalog_error: Why the last attempt to register it has failed, and the fix. Otherwise None.
        positions: Its last commit equals its query as of these. Empty unless it is whole.
        not_whole: Why it may hold a part of a transaction, such as "load". None if it is whole.
    """

    name: str
    commits: int
    waiting: int
    retired: int
    stale: int
    repaired: int = 0
    rewriting: int = 0
    contested: int = 0
    lag_seconds: float | None = None
    last_commit: datetime | None = None
    state_bytes: int = 0
    phase: str = "loading"
    paused: str | None = None
    held: list[HeldRow] = field(default_factory=list)
    backfill: Backfill | None = None
    parquet_lag_seconds: float = 0
    catalog: str | None = None
    catalog_error: str | None = None
    positions: list[Position] = field(default_factory=list)
    not_whole: str | None = None


@dataclass(frozen=True)
class Event:
    """A refill or a pause that the job has begun, or a failover that it has followed.

    Attributes:
        at: When.
        action: "refill", "pause", or "resume" for a failover.
        tables: By their names in the job.
        reason: Why.
    """

    at: datetime
    action: str
    tables: list[str]
    reason: str


@dataclass(frozen=True)
class Status:
    """A run.

    Attributes:
        state: "starting", "running", "restarting", "stopped" or "failed".
        error: Why it has failed or is restarting, or None.
        sources: By name.
        tables: By name.
        activity: "busy", "idle" or "stalled", and None once the run has ended.
        still_seconds: How long a part of the job has stood still, and None once the run has ended.
        web_url: Flink's web UI, while the run lasts. That of an embedded run holds its secret only
            for the user who submitted it, on its machine.
        log_path: The JVM's log.
        topics: By name.
        still_part: The part that has stood still the longest, as in "the compaction of table t".
        history: The last 20 events, over all runs and oldest first.
        notices: What you should know of its plan, such as a new column that a table leaves out.
    """

    state: str
    error: str | None
    sources: dict[str, SourceStatus]
    tables: dict[str, TableStatus]
    activity: str | None = None
    still_seconds: float | None = None
    web_url: str | None = field(default=None, repr=False)
    log_path: str | None = None
    topics: dict[str, TopicStatus] = field(default_factory=dict)
    still_part: str | None = None
    history: list[Event] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
