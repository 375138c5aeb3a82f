"""A query with its names resolved: tables, and what joins and filters them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from hudijoin.sql.table import Table

# An expression must see a column as it is declared, and these may be declared over another type.
_RETYPED = ("TINYINT", "SMALLINT", "BIGINT", "DECIMAL", "DOUBLE", "TIMESTAMP")


@dataclass(frozen=True)
class Field:
    """A column under a name that no other has in its INSERT. One that is computed has no type."""

    name: str
    type: str | None


@dataclass(frozen=True)
class Value:
    """A Flink SQL expression over fields.

    Attributes:
        field: The field that it is, if it is no more than that.
        zoned: Whether it may depend on the session's time zone.
        sides: Those of an equality.
    """

    line: int
    text: str
    reads: frozenset[Field] = frozenset()
    field: Field | None = None
    zoned: bool = False
    sides: tuple[Value, Value] | None = None

    @staticmethod
    def of(field: Field, line: int) -> Value:
        text = quoted(field.name)
        if (field.type or "").startswith(_RETYPED):
            text = f"CAST({text} AS {field.type})"
        return Value(line, text, frozenset([field]), field)

    @property
    def type(self) -> str | None:
        return self.field.type if self.field else None


@dataclass(frozen=True, eq=False)
class Scan:
    """One use of a table, with a field for each stored column."""

    line: int
    table: Table
    fields: dict[str, Field]


@dataclass(frozen=True)
class Compute:
    input: Relation
    values: dict[Field, Value]


@dataclass(frozen=True)
class Filter:
    input: Relation
    conditions: list[Value]


@dataclass(frozen=True)
class Join:
    """Once `placement` has been over it, `on` has only equalities of a left and a right value.

    Attributes:
        ttls: What a hint gives the left and the right side, or None.
    """

    line: int
    left: Relation
    right: Relation
    how: str
    on: list[Value]
    ttls: tuple[timedelta | None, timedelta | None]


Relation = Scan | Compute | Filter | Join


def walk(relation: Relation) -> Iterator[Relation]:
    yield relation
    if isinstance(relation, Join):
        yield from walk(relation.left)
        yield from walk(relation.right)
    elif not isinstance(relation, Scan):
        yield from walk(relation.input)


def fields(relation: Relation) -> list[Field]:
    found: list[Field] = []
    for each in walk(relation):
        if isinstance(each, Scan):
            found += each.fields.values()
        elif isinstance(each, Compute):
            found += each.values
    return found


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def renamed(text: str, names: dict[str, str]) -> str:
    """A value's text with other names for its fields. What is in 'quotes' stays."""
    new = {quoted(old): quoted(name) for old, name in names.items()}
    return re.sub("'[^']*'|(?:`[^`]*`)+", lambda token: new.get(token[0], token[0]), text)
