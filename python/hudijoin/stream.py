"""Streams of keyed changes, as a job file describes them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hudijoin import arguments
from hudijoin.arguments import Columns, Duration
from hudijoin.errors import Error


class Stream:
    """A MySQL table, a Hudi table or the result of a join. Any can be joined or written."""

    def join(
        self,
        right: Stream,
        on: Columns,
        how: str = "inner",
        take: Columns | None = None,
        ttl: Duration | None = None,
        on_stale: str = "repair",
    ) -> Stream:
        """Looks each row of this stream up in `right`. The result has this stream's key.

        >>> orders.join(product, on={"product_id": "id"}, how="left", take={"product": "name"})

        Args:
            right: The stream to look up in.
            on: A column, a list of columns or `{left: right}`. The right's primary key.
            how: "inner" or "left".
            take: The right's columns to add: a list, or `{new: old}`. By default, all but its
                join columns.
            ttl: Retires the state of rows of this stream that have been idle so long.
            on_stale: "repair" needs a mirror of this stream. "report" accepts stale rows.
        """
        require_stream(right, "The right side of a join")
        how = str(how).strip().lower()
        if how not in ("inner", "left"):
            raise Error(
                f"how={how!r} is not a join that this version has.",
                'use "inner" or "left". For a right join, swap the sides.',
            )
        if on_stale not in ("repair", "report"):
            raise Error(f"on_stale={on_stale!r} is unknown.", 'use "repair" or "report".')
        pairs = arguments.column_pairs(on, "on")
        if not pairs:
            raise Error("A join has no columns to join on.", 'name them, as in on="id".')
        return Join(
            left=self,
            right=right,
            on=pairs,
            how=how,
            take=None if take is None else arguments.column_pairs(take, "take"),
            ttl_millis=0 if ttl is None else arguments.millis(ttl, "ttl"),
            on_stale=on_stale,
        )


@dataclass(frozen=True)
class HudiTable(Stream):
    path: Path


@dataclass(frozen=True)
class Join(Stream):
    left: Stream
    right: Stream
    on: tuple[tuple[str, str], ...]
    how: str
    take: tuple[tuple[str, str], ...] | None
    ttl_millis: int
    on_stale: str


def inputs(stream: Stream) -> Iterator[Stream]:
    """The tables that a stream is made from."""
    if isinstance(stream, Join):
        yield from inputs(stream.left)
        yield from inputs(stream.right)
    else:
        yield stream


def require_stream(value: object, role: str) -> None:
    if not isinstance(value, Stream):
        raise Error(
            f"{role} is a {type(value).__name__}, not a stream.",
            'pass shop["table"], job.read("table") or the result of a join.',
        )
