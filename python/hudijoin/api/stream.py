"""Streams of keyed changes, as a job file describes them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from hudijoin.api import arguments
from hudijoin.api.arguments import Columns, Duration
from hudijoin.api.folders import Folder
from hudijoin.errors import Error

_KINDS = {
    "inner": "inner",
    "outer": "full",
    **{name: kind for kind in ("left", "right", "full") for name in (kind, f"{kind} outer")},
}
_LONGEST_TEXT = 20_000

# As in MySQL.
_MOST_JOINED_TABLES = 61
_MOST_STEPS = 300


class Stream:
    """A MySQL table, a Hudi table or what is made of them. Any can be joined or written."""

    def join(
        self,
        right: Stream,
        on: Columns,
        how: str = "inner",
        take: Columns | None = None,
        ttl: Duration | Mapping[str, Duration | None] | None = None,
        on_stale: str = "repair",
        *,
        collate: str | None = None,
        prefix: str | None = None,
    ) -> Stream:
        """Joins this stream to `right`, as MySQL would.

        An inner or left join keeps this stream's key if `right` is unique on its join columns. Any
        other gets the key column `_key`.

        >>> orders.join(product, on={"product_id": "id"}, how="left", take={"product": "name"})

        Args:
            right: The other stream.
            on: A column, a list of columns or `{left: right}`. Columns of one name merge.
            how: "inner", "left", "right" or "full".
            take: The right's columns to add: a list, or `{new: old}`. By default, all but its
                join columns.
            ttl: Retires the state of rows of this stream that have been idle so long.
                `{"left": "30d", "right": "30d"}` retires both sides.
            on_stale: "repair" needs a mirror of what retires. "report" accepts stale rows.
            collate: The collation under which text is compared, or "binary" for byte equality.
                By default, the one that MySQL would use.
            prefix: Goes before the name of each column that is taken.
        """
        require_stream(right, "The right side of a join")
        kind = " ".join(str(how).lower().replace("_", " ").split())
        if kind not in _KINDS:
            raise Error(f"how={how!r} is not a join.", 'use "inner", "left", "right" or "full".')
        if on_stale not in ("repair", "report"):
            raise Error(f"on_stale={on_stale!r} is unknown.", 'use "repair" or "report".')
        pairs = arguments.column_pairs(on, "on")
        if not pairs:
            raise Error("A join has no columns to join on.", 'name them, as in on="id".')
        ttls = _ttls(ttl)
        return Join(
            left=self,
            right=right,
            on=pairs,
            how=_KINDS[kind],
            take=None if take is None else arguments.column_pairs(take, "take"),
            collate=_collation(collate),
            ttl_millis=ttls.get("left", 0),
            right_ttl_millis=ttls.get("right", 0),
            on_stale=on_stale,
            prefix=None if prefix in (None, "") else require_text(prefix, "prefix"),
        )

    def select(self, /, *columns: str, **expressions: str) -> Stream:
        """Keeps some columns, renames them or computes new ones. The key is always kept.

        >>> orders.select("id", "status", total="price * num")

        Args:
            columns: Names, or "*" for all.
            expressions: Each new name, with a column or a Flink SQL expression. One that "*" has
                too is replaced.
        """
        items = [(None, name) for name in columns] + list(expressions.items())
        if not items:
            raise Error("select() names no column.", 'name some, as in select("id", "name").')
        return Select(self, tuple((name, require_text(text, "select()")) for name, text in items))

    def where(self, condition: str) -> Stream:
        """Keeps the rows that pass a Flink SQL condition. One that stops passing is deleted.

        >>> orders.where("status <> 'void'")
        """
        return Where(self, require_text(condition, "where()"))

    def drop(self, *columns: str) -> Stream:
        """Leaves some columns out, and keeps those that are added later."""
        return Drop(self, _names(columns, "drop()"))

    def group_by(self, *columns: str, collate: str | None = None) -> Groups:
        """Groups the rows that agree in some columns, as MySQL would. `collate` is as in `join`.

        >>> lines.group_by("order_id").agg(items="count(*)", total="sum(price * num)")
        """
        return Groups(self, _names(columns, "group_by()"), _collation(collate))

    def latest(
        self,
        by: Columns,
        order_by: Columns,
        descending: bool | Sequence[bool] = True,
        *,
        collate: str | None = None,
    ) -> Stream:
        """Keeps one row for each value of `by`: the greatest by `order_by`, and then by key.

        >>> events.latest(by="order_id", order_by="at")

        Args:
            descending: False keeps the least. A list has one for each column of `order_by`.
        """
        order = _names(order_by, "order_by")
        flags = (
            tuple(descending) if isinstance(descending, Sequence) else (descending,) * len(order)
        )
        if [type(flag) for flag in flags] != [bool] * len(order):
            fix = "give True, False, or a list with one of them for each column."
            raise Error(f"descending={descending!r} does not fit order_by={order_by!r}.", fix)
        return Latest(self, _names(by, "by"), order, flags, _collation(collate))


@dataclass(frozen=True)
class Groups:
    """What `group_by` gives. It is no stream until `agg` is called."""

    _input: Stream
    _by: tuple[str, ...]
    _collate: str | None

    def agg(self, /, **expressions: str) -> Stream:
        """One row for each group, whose columns are its key. Each expression adds a column."""
        items = tuple((name, require_text(text, "agg()")) for name, text in expressions.items())
        return Group(self._input, self._by, items, self._collate)


def union(**branches: Stream) -> Stream:
    """The rows of streams with the same columns. The key starts with `_shard`, which has the name.

    >>> hj.union(eu=eu["orders"], us=us["orders"])
    """
    if not branches:
        raise Error("union() has no streams.", "name each, as in union(eu=..., us=...).")
    for name, branch in branches.items():
        require_stream(branch, f"The branch {name} of a union")
    return Union("_shard", tuple(branches.items()))


@dataclass(frozen=True)
class HudiTable(Stream):
    path: Folder


class Operation(Stream):
    """A stream that is made of others. Its name and fields are those of its record in Java."""

    def inputs(self) -> list[Stream]:
        return [value for value in vars(self).values() if isinstance(value, Stream)]


@dataclass(frozen=True)
class Join(Operation):
    left: Stream
    right: Stream
    on: tuple[tuple[str, str], ...]
    how: str
    take: tuple[tuple[str, str], ...] | None
    collate: str | None
    ttl_millis: int
    right_ttl_millis: int
    on_stale: str
    prefix: str | None


@dataclass(frozen=True)
class Select(Operation):
    input: Stream
    columns: tuple[tuple[str | None, str], ...]


@dataclass(frozen=True)
class Where(Operation):
    input: Stream
    condition: str


@dataclass(frozen=True)
class Drop(Operation):
    input: Stream
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Group(Operation):
    input: Stream
    by: tuple[str, ...]
    columns: tuple[tuple[str, str], ...]
    collate: str | None


@dataclass(frozen=True)
class Latest(Operation):
    input: Stream
    by: tuple[str, ...]
    order_by: tuple[str, ...]
    descending: tuple[bool, ...]
    collate: str | None


@dataclass(frozen=True)
class Union(Operation):
    column: str
    branches: tuple[tuple[str, Stream], ...]

    def inputs(self) -> list[Stream]:
        return [branch for _, branch in self.branches]


def inputs(stream: Stream) -> Iterator[Stream]:
    """The tables that a stream is made from, from left to right."""
    return (part for part in _parts(stream) if not isinstance(part, Operation))


def _parts(stream: Stream) -> Iterator[Stream]:
    """Lazily and without recursion, since a loop can build a stream of any size."""
    waiting = [stream]
    while waiting:
        yield (part := waiting.pop())
        if isinstance(part, Operation):
            waiting += reversed(part.inputs())


def _names(columns: Columns, argument: str) -> tuple[str, ...]:
    names = arguments.column_names(columns, argument)
    if not names:
        raise Error(f"{argument} names no column.", 'name at least one, as in "id".')
    return tuple(names)


def _collation(collate: str | None) -> str | None:
    return None if collate is None else require_text(collate, "collate").lower()


def require_stream(value: object, role: str) -> None:
    if isinstance(value, Groups):
        raise Error(f"{role} is a group_by() with no agg().", 'add one, as in .agg(n="count(*)").')
    if not isinstance(value, Stream):
        raise Error(
            f"{role} is a {type(value).__name__}, not a stream.",
            'pass shop["table"], job.read("table") or the result of a join.',
        )


def require_within_limits(written: Stream, name: str) -> None:
    parts = list(islice(_parts(written), _MOST_JOINED_TABLES + _MOST_STEPS + 1))
    steps = sum(isinstance(part, Operation) for part in parts)
    if len(parts) - steps > _MOST_JOINED_TABLES or steps > _MOST_STEPS:
        raise Error(
            f"Table {name} joins more than {_MOST_JOINED_TABLES} tables, or has more "
            f"than {_MOST_STEPS} calls of join(), select() and the like.",
            "write a part of it to a table of its own, and go on from job.read() of that.",
        )


def _ttls(ttl: Duration | Mapping[str, Duration | None] | None) -> dict[str, int]:
    sides = ttl if isinstance(ttl, Mapping) else {"left": ttl}
    if not sides.keys() <= {"left", "right"}:
        raise Error(
            f"ttl={ttl!r} names a side that a join does not have.",
            'give "30d", or {"left": "30d", "right": "30d"}.',
        )
    return {side: arguments.millis(each, "ttl") for side, each in sides.items() if each is not None}


def require_text(value: object, argument: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Error(
            f"{argument} was given {value!r}, where it needs text.",
            'write each name or expression as a string of its own, as in "price * 2".',
        )
    if len(value) > _LONGEST_TEXT:
        raise Error(
            f"{argument} was given {len(value):,} characters, and takes up to {_LONGEST_TEXT:,}.",
            "split the expression, or put a long list of values in a table and join that.",
        )
    return value.strip()
