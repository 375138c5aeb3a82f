"""The columns that a part of a query can name."""

import re
from dataclasses import dataclass, replace

from hudijoin.errors import suggest
from hudijoin.sql.relation import Value
from hudijoin.sql.remarks import Part, Refused, supported
from hudijoin.sql.table import Name

_ZONED = re.compile(r"FROM_UNIXTIME|UNIX_TIMESTAMP|_LTZ|LOCAL TIME ZONE", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """One that cannot be had, such as a PROCTIME(), is refused only when it is used."""

    name: str
    content: Value | Refused

    def value(self) -> Value:
        if isinstance(self.content, Refused):
            raise self.content
        return self.content


@dataclass(frozen=True)
class Scope:
    """`columns` is what `*` gives, and `tables` has the columns of each name or alias."""

    columns: list[Column]
    tables: list[tuple[Name, list[Column]]]

    def of_table(self, name: list[str], line: int) -> list[Column]:
        if not name:
            return self.columns
        found = [columns for full, columns in self.tables if list(full[-len(name) :]) == name]
        if len(found) > 1:
            raise Refused(
                line, f"The query has two tables {'.'.join(name)}.", "give each its own alias."
            )
        if not found:
            known = [full[-1] for full, _ in self.tables]
            raise Refused(
                line,
                f"The query has no table {'.'.join(name)} here.",
                f"use one of {', '.join(known)}. A table with an alias goes by that alone.",
            )
        return found[0]

    def find(self, name: list[str], line: int) -> Column:
        columns = self.of_table(name[:-1], line)
        found = [column for column in columns if column.name == name[-1]]
        if len(found) > 1:
            raise Refused(
                line,
                f"More than one column is named {'.'.join(name)}.",
                "put its table's name or alias before it.",
            )
        if not found:
            known = list(dict.fromkeys(column.name for column in columns))
            raise Refused(
                line,
                f"There is no column {'.'.join(name)}." + suggest(name[-1], known),
                f"use one of {', '.join(known)}. Case counts.",
            )
        return found[0]

    def value(self, expression: Part) -> Value:
        line, parts = expression["line"], supported(expression)["parts"]
        values = [
            Value(line, part, zoned=bool(_ZONED.search(part)))
            if isinstance(part, str)
            else self.find(part["name"], part["line"]).value()
            for part in parts
        ]
        if len(parts) == 1 and not isinstance(parts[0], str):
            return replace(values[0], line=line)
        whole = combined(line, values)
        if "sides" in expression:
            one, other = map(self.value, expression["sides"])
            return replace(whole, sides=(one, other))
        return whole


def combined(line: int, pieces: list[Value]) -> Value:
    """The expression whose text is that of the pieces."""
    reads = frozenset(field for piece in pieces for field in piece.reads)
    zoned = any(piece.zoned or "_LTZ" in (piece.type or "") for piece in pieces)
    return Value(line, "".join(piece.text for piece in pieces), reads, zoned=zoned)
