"""Kafka topics, as a job file names them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from hudijoin.api import arguments
from hudijoin.api.secret import Env
from hudijoin.api.stream import Stream, require_text
from hudijoin.errors import Error

_FORMATS = ("csv", "json", "debezium-json", "canal-json")
_STARTS = ("earliest", "latest", "group")
_LONGEST_SCHEMA = 200_000


@dataclass(init=False, unsafe_hash=True)
class Kafka(Stream):
    """A topic whose records are versions of keyed rows. Nothing connects until a job starts.

    >>> people = hj.Kafka("127.0.0.1:9092", "people", "csv", "id STRING, age INT", key="id")

    Args:
        servers: As "host:port", several with commas or in a list.
        topic: Its name.
        format: "csv", "json", "debezium-json" or "canal-json".
        schema: The columns, in Flink SQL.
        key: The column or columns that identify a row.
        order_by: A column that orders the versions of a key. Late ones are dropped.
        group: A consumer group, to which offsets are committed.
        start: Where a new table starts: "earliest", "latest", "group" or a time with its zone.
        properties: Kafka's client properties. Any value may be an `hj.env`. None is stored.
        options: The format's options, such as {"field-delimiter": ";"} or {"key.format": "raw"}.
        rejects: A table for records that do not parse. Without it they stop the job.
        only: A Flink SQL condition. A record that fails it is passed over, and its key's row stays.
    """

    servers: str
    topic: str
    format: str
    schema: str
    key: tuple[str, ...]
    order_by: str | None
    group: str | None
    start: str
    options: tuple[tuple[str, str], ...]
    rejects: str | None
    only: str | None
    _properties: Mapping[str, object] = field(repr=False, compare=False)

    def __init__(
        self,
        servers: str | Sequence[str],
        topic: str,
        format: str,
        schema: str,
        key: str | Sequence[str] | None = None,
        order_by: str | None = None,
        group: str | None = None,
        start: str | datetime = "earliest",
        *,
        properties: Mapping[str, object] | None = None,
        options: Mapping[str, object] | None = None,
        rejects: str | None = None,
        only: str | None = None,
    ) -> None:
        if not isinstance(topic, str) or not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", topic):
            raise Error(f"{topic!r} is not the name of one topic.", 'name one, as in "people".')
        self.format = str(format).strip().lower().replace("_", "-")
        if self.format not in _FORMATS:
            raise Error(f"format={format!r} is unknown.", f"use one of {', '.join(_FORMATS)}.")
        if not isinstance(schema, str) or not 0 < len(schema.strip()) <= _LONGEST_SCHEMA:
            raise Error(
                f"The schema of the topic {topic} is empty, too long or not text.",
                'give its columns in Flink SQL, as in "id STRING, age INT".',
            )
        self.key = tuple(arguments.column_names(key, "key")) if key else ()
        if not self.key:
            raise Error(f"The topic {topic} has no key.", 'name its columns, as in key="id".')
        for argument, value in [("order_by", order_by), ("group", group)]:
            if value is not None and not (isinstance(value, str) and value.strip()):
                raise Error(f"{argument}={value!r} is not one name.", "give one, or leave it out.")
        self.servers = _servers(servers)
        self.topic = topic
        self.schema = schema.strip().removesuffix(",")
        self.order_by = order_by
        self.group = group
        self.start = _start(start, group)
        self.options = tuple(
            (name.removeprefix(f"{self.format}."), value)
            for name, value in sorted(arguments.options(options).items())
        )
        self.rejects = None if rejects is None else arguments.folder_name(rejects, "rejects table")
        self.only = None if only is None else require_text(only, "only")
        self._properties = dict(properties or {})

    def properties(self, resolve: Callable[[str, object], object]) -> dict[str, str]:
        """Each as the text of what `resolve` makes of its name and value."""
        return arguments.options({k: resolve(k, value) for k, value in self._properties.items()})

    def reveal_properties(self) -> dict[str, str]:
        return self.properties(lambda _, value: value.reveal() if isinstance(value, Env) else value)


@dataclass(frozen=True)
class Rejects(Stream):
    """The records that do not parse, of each topic that names this table."""

    table: str


def _servers(servers: str | Sequence[str]) -> str:
    text = servers if isinstance(servers, str) else ",".join(map(str, servers))
    each = [part.strip() for part in text.split(",")]
    if not all(re.fullmatch(r"(\w+://)?[\w.:\[\]-]+:\d{1,5}", part) for part in each):
        # The text is not repeated, since it may hold a password.
        raise Error(
            "Kafka's servers are not a list of host:port.",
            'give them as "kafka1:9092,kafka2:9092", and any login in properties=.',
        )
    return ",".join(each)


def _start(start: str | datetime, group: str | None) -> str:
    if isinstance(start, datetime) and start.utcoffset() is not None:
        return str(max(0, round(start.timestamp() * 1000)))
    if not isinstance(start, str) or start.lower() not in _STARTS:
        raise Error(
            f"start={start!r} is not a place in a topic.",
            'give "earliest", "latest", "group", or a datetime with a time zone.',
        )
    if start.lower() == "group" and group is None:
        raise Error('start="group" needs a consumer group.', "name one in group=.")
    return start.lower()
