"""A job's settings and tables, with nothing looked up yet."""

from dataclasses import dataclass

from hudijoin.api.folders import Folder
from hudijoin.api.kafka import Kafka
from hudijoin.api.mysql import Login, MySQLTable
from hudijoin.api.stream import Stream, inputs


@dataclass(frozen=True)
class Write:
    name: str
    path: Folder
    stream: Stream
    key: list[str] | None
    copy_on_write: bool
    partition_by: list[str]
    buckets: int | None
    compaction: bool
    retain_millis: int
    options: dict[str, str]
    declared: dict[str, object] | None = None
    soft_delete: str | None = None
    table_version: int | None = None
    compact_within_millis: int | None = None
    catalog: dict[str, object] | None = None


@dataclass(frozen=True)
class Mirror:
    """Each table is read like `table`, and written like `write`, whose path is their folder."""

    include: str | None
    exclude: str | None
    prefix: str
    keys: dict[str, tuple[str, ...]]
    table: MySQLTable
    write: Write


@dataclass(frozen=True)
class Definition:
    name: str
    database: str
    state: Folder
    commit_every_millis: int
    parallelism: int
    options: dict[str, str]
    writes: tuple[Write, ...]
    manual_refill: bool
    refill_rate: int | None
    mirrors: tuple[Mirror, ...]

    def mysql_tables(self) -> dict[Login, list[MySQLTable]]:
        servers: dict[Login, list[MySQLTable]] = {}
        for table in self._sources():
            if isinstance(table, MySQLTable):
                servers.setdefault(table.login, []).append(table)
        for mirror in self.mirrors:
            servers.setdefault(mirror.table.login, [])
        return servers

    def logins(self) -> dict[Login, str]:
        """Each with the id of its source, under which its password travels."""
        return {login: f"mysql-{number}" for number, login in enumerate(self.mysql_tables(), 1)}

    def topics(self) -> dict[Kafka, str]:
        """Each with the id under which its properties travel."""
        found = (source for source in self._sources() if isinstance(source, Kafka))
        return {topic: f"kafka-{number}" for number, topic in enumerate(found, start=1)}

    def _sources(self) -> list[Stream]:
        """Each once, in an order that the order of the job file's lines does not change."""
        writes = sorted(self.writes, key=lambda write: write.name)
        return list(dict.fromkeys(source for write in writes for source in inputs(write.stream)))
