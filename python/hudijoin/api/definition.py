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


@dataclass(frozen=True)
class Definition:
    name: str
    database: str
    state: Folder
    commit_every_millis: int
    parallelism: int
    options: dict[str, str]
    writes: tuple[Write, ...]
    notices: tuple[str, ...] = ()

    def mysql_tables(self) -> dict[Login, list[MySQLTable]]:
        """By server, in an order that the order of the job file's lines does not change."""
        servers: dict[Login, list[MySQLTable]] = {}
        for write in sorted(self.writes, key=lambda write: write.name):
            for table in inputs(write.stream):
                if isinstance(table, MySQLTable) and table not in servers.get(table.login, []):
                    servers.setdefault(table.login, []).append(table)
        return servers

    def logins(self) -> dict[Login, str]:
        """Each with the id of its source, under which its password travels."""
        return {login: f"mysql-{number}" for number, login in enumerate(self.mysql_tables(), 1)}

    def topics(self) -> dict[Kafka, str]:
        """Each with the id under which its properties travel."""
        streams = (write.stream for write in sorted(self.writes, key=lambda write: write.name))
        found = dict.fromkeys(
            one for each in streams for one in inputs(each) if isinstance(one, Kafka)
        )
        return {topic: f"kafka-{number}" for number, topic in enumerate(found, start=1)}
