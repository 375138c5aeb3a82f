"""Prints rows on standard output."""

import csv
import datetime
import decimal
import json
import sys
from collections.abc import Sized

import pyarrow
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# In the format `table`, a longer value is cut to its start and its size.
_LONGEST = 80
_KEPT = 50


class Printer:
    """Prints batches of rows with the same columns, as a table, as CSV or as JSON Lines."""

    def __init__(self, form: str) -> None:
        self._form = form
        self._started = False

    def print(self, rows: pyarrow.Table, of: int | None = None) -> None:
        """`of` is the number of rows that there are, where `rows` may be only the first."""
        if self._form == "table":
            _table(rows, of)
        elif self._form == "csv":
            _csv(rows, header=not self._started)
        else:
            _json(rows)
        self._started = True
        sys.stdout.flush()


def _table(rows: pyarrow.Table, of: int | None) -> None:
    table = Table(*(Column(name, overflow="fold") for name in rows.column_names), box=box.SQUARE)
    for row in rows.to_pylist():
        table.add_row(*(Text(_printable(value)) for value in row.values()))
    # In a pipe there is no width to fit, so nothing is folded.
    Console(width=None if sys.stdout.isatty() else sys.maxsize >> 32).print(table)
    if of is not None and of > len(rows):
        print(f"{len(rows):,} of {of:,} rows. --limit shows more.", file=sys.stderr)


def _printable(value: object) -> str:
    """Control characters are spelt out, so that a value cannot steer the terminal."""
    text = "NULL" if value is None else _text(value)
    if len(text) > _LONGEST and isinstance(value, Sized):
        unit = {bytes: "bytes", list: "items"}.get(type(value), "characters")
        text = f"{text[:_KEPT]}... ({len(value):,} {unit})"
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _csv(rows: pyarrow.Table, *, header: bool) -> None:
    writer = csv.writer(sys.stdout)
    if header:
        writer.writerow(rows.column_names)
    for batch in rows.to_batches():
        writer.writerows(map(_cell, row.values()) for row in batch.to_pylist())


def _cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return "'" + value
    return "" if value is None else _text(value)


def _json(rows: pyarrow.Table) -> None:
    for batch in rows.to_batches():
        for row in batch.to_pylist():
            print(json.dumps(row, default=_text, ensure_ascii=False))


def _text(value: object) -> str:
    if isinstance(value, list):
        return json.dumps(value, default=_text, ensure_ascii=False)
    if isinstance(value, bytes):
        return "0x" + value.hex()
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=None).isoformat(sep=" ")
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    return str(value)
