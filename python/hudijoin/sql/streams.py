"""Makes a stream of a relation, with the table that gives the sink its key on the far left."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

from hudijoin.api.stream import HudiTable, Stream
from hudijoin.sql import hudi, kafka, mysql_cdc
from hudijoin.sql.kafka import only_appends
from hudijoin.sql.placement import swapped
from hudijoin.sql.relation import (
    Compute,
    Field,
    Filter,
    Join,
    Relation,
    Scan,
    Value,
    fields,
    quoted,
    renamed,
    walk,
)
from hudijoin.sql.remarks import Notices, Part, Refused, at
from hudijoin.sql.settings import InsertSettings


@dataclass
class Builder:
    """For one INSERT.

    Attributes:
        key: What fills each column of the sink's key, or None for an expression.
        ordering: What fills the sink's ordering column, if it has one.
        sources: The declaration of each table that has been read, from left to right.
        ordered: Whether the ordering column has been of use.
    """

    settings: InsertSettings
    notices: Notices
    new_field: Callable[[str], Field]
    key: list[Field | None]
    ordering: Value | None
    sources: list[Part] = field(default_factory=list)
    ordered: bool = False

    def stream(self, relation: Relation, unique: set[Field | None], *, drives: bool) -> Stream:
        """`unique` are the fields on which the result should be unique."""
        if isinstance(relation, Scan):
            return self._scan(relation)
        if isinstance(relation, Join):
            return self._join(relation, unique, drives)
        below = relation.input
        if isinstance(relation, Filter) and isinstance(below, Scan) and only_appends(below.table):
            return self._scan(below, self._on_records(relation.conditions, below))
        source = self.stream(below, unique, drives=drives)
        if isinstance(relation, Compute):
            return self._with(source, relation.values)
        self._require_rows(relation)
        with at(relation.conditions[0].line):
            return source.where(" AND ".join(self.text(each) for each in relation.conditions))

    def text(self, value: Value) -> str:
        """The expression, if it means here what it means in Flink."""
        for read in value.reads:
            if (read.type or "").startswith("TIME("):
                raise Refused(
                    value.line,
                    f"An expression reads {read.name}, a TIME, which is kept as microseconds.",
                    "select it as it is.",
                )
        if value.zoned:
            self.require_utc(value.line)
        return value.text

    def require_utc(self, line: int) -> None:
        if self.settings.zone is None:
            text = "Times are converted in UTC, and not in the time zone of this machine."
            self.notices.append((line, text))
        elif not self.settings.in_utc():
            raise Refused(
                line,
                f"A value depends on 'table.local-time-zone', which is {self.settings.zone}. "
                "Expressions are evaluated in UTC.",
                "SET it to 'UTC', and convert with CONVERT_TZ(text, 'UTC', zone).",
            )

    def _with(self, source: Stream, values: dict[Field, Value]) -> Stream:
        for name, value in values.items():
            with at(value.line):
                text = value.field.name if value.field else self.text(value)
                source = source.select("*", **{name.name: text})
        return source

    def _scan(self, scan: Scan, only: str | None = None) -> Stream:
        table, connector = scan.table, scan.table.connector()
        columns = {each.name: name for name, each in scan.fields.items()}
        if connector == "mysql-cdc":
            source, declaration = mysql_cdc.read(table, self.notices)
            # MySQL's BOOLEAN is a TINYINT.
            columns |= {
                each.name: f"CAST({quoted(name)} AS BOOLEAN)"
                for name, each in scan.fields.items()
                if each.type == "BOOLEAN"
            }
        elif connector == "hudi":
            found = hudi.for_reading(table, self.notices)
            source, declaration = HudiTable(found.path), table.declaration(found.key)
        elif connector in kafka.CONNECTORS:
            key = self._topic_key(scan)
            source = kafka.read(table, key, self._topic_ordering(scan), only, self.notices)
            declaration = table.declaration(key)
        else:
            raise Refused(
                scan.line,
                f"{table} has the connector '{connector}', which cannot be read.",
                "use 'mysql-cdc', 'kafka', 'upsert-kafka' or 'hudi'.",
            )
        if not columns:
            raise Refused(table.line, f"{table} has no columns.", "list them.")
        self.sources.append(declaration)
        return source.select(**columns)

    def _on_records(self, conditions: list[Value], scan: Scan) -> str:
        """The conditions, over the topic's own names for its columns."""
        return renamed(
            " AND ".join(self.text(each) for each in conditions),
            {each.name: name for name, each in scan.fields.items()},
        )

    def _gives_key(self, scan: Scan) -> bool:
        return set(self.key) <= set(scan.fields.values())

    def _topic_key(self, scan: Scan) -> list[str]:
        if scan.table.key:
            return scan.table.key
        if not self._gives_key(scan):
            raise Refused(
                scan.line,
                f"{scan.table} has no key, and the key of the table that is written is not made "
                "of its columns as they are.",
                "declare a PRIMARY KEY on it.",
            )
        names = {each: name for name, each in scan.fields.items()}
        return [names[each] for each in self.key if each]

    def _topic_ordering(self, scan: Scan) -> str | None:
        value = self.ordering
        if value is None or not self._gives_key(scan) or not value.reads:
            return None
        if not value.reads <= set(scan.fields.values()):
            return None
        if value.field is None:
            raise Refused(
                value.line,
                "The column that orders the versions of a key is computed, and only a column of "
                "the topic can.",
                "name one that is selected as it is in 'precombine.field', or 'no_precombine'.",
            )
        self.ordered = True
        return next(name for name, each in scan.fields.items() if each == value.field)

    def _require_rows(self, relation: Filter) -> None:
        """Flink passes over a record that fails a filter. Here it would delete its key's row."""
        reads = {read for condition in relation.conditions for read in condition.reads}
        for scan in walk(relation):
            if (
                isinstance(scan, Scan)
                and only_appends(scan.table)
                and reads & set(scan.fields.values()) - set(self.key)
            ):
                raise Refused(
                    relation.conditions[0].line,
                    f"A condition filters the records of {scan.table.name[-1]} after a join. Flink "
                    "would pass over one that fails it, and here it would delete its key's row.",
                    "if the newest record of a key is to decide, declare that PRIMARY KEY on the "
                    "Kafka table.",
                )

    def _join(self, join: Join, unique: set[Field | None], drives: bool) -> Stream:
        if join.how == "inner" and unique <= set(fields(join.right)):
            join = swapped(join)
        pairs = [each.sides for each in join.on if each.sides]
        if not unique <= set(fields(join.left)):
            unique = {one.field for one, _ in pairs}
        left = self.stream(join.left, unique, drives=drives)
        right = self.stream(join.right, {other.field for _, other in pairs}, drives=False)
        on: dict[str, str] = {}
        for one, other in pairs:
            # A left column that is compared twice needs a second name.
            first = one.field if one.field and one.field.name not in on else None
            if first is None:
                first = self.new_field("join.left")
                left = self._with(left, {first: one})
            second = other.field
            if second is None:
                second = self.new_field("join.right")
                right = self._with(right, {second: other})
            on[first.name] = second.name
        if self.settings.collate is None and any(map(_may_be_text, pairs)):
            text = (
                "Text in this join compares as in MySQL, where 'a' may equal 'A'. For Flink's byte "
                "equality, SET 'hudijoin.collate' = 'binary'."
            )
            self.notices.append((join.on[0].line, text))
        with at(join.line):
            return left.join(
                right,
                on=on,
                how=join.how,
                take=[each.name for each in fields(join.right)],
                ttl=self._ttls(join, drives),
                on_stale=self.settings.on_stale,
                collate=self.settings.collate,
            )

    def _ttls(self, join: Join, drives: bool) -> dict[str, timedelta | None]:
        left, right = join.ttls
        # The later joins of a chain have the TTL of its first.
        first = drives and not any(isinstance(each, Join) for each in walk(join.left))
        if left is None and first and self.settings.ttl:
            left = self.settings.ttl
            text = "'table.exec.state.ttl' retires the rows that drive this join, and no others."
            self.notices.append((join.line, text))
        if left or right:
            text = "A row whose state has passed its TTL is still joined, unlike in Flink."
            self.notices.append((join.line, text))
        return {"left": left or None, "right": right or None}


def _may_be_text(pair: tuple[Value, Value]) -> bool:
    if any(side.field and side.type for side in pair):
        return any(side.type == "STRING" for side in pair)
    return any(read.type in ("STRING", None) for side in pair for read in side.reads)
