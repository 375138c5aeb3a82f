"""Reads Hudi tables: our own local ones with hudi-rs, and all others through the JVM.

Arrow, DuckDB and hudi-rs are imported late, since they take longer than all the rest of hudijoin.
"""

from __future__ import annotations

import itertools
import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING

from hudijoin.api import arguments, folders
from hudijoin.api.folders import Folder, Location
from hudijoin.errors import Error
from hudijoin.gateway import jvm

if TYPE_CHECKING:
    import duckdb
    import pyarrow


def snapshot(path: Folder, instant: str | None = None) -> Snapshot:
    """A table's rows, as of an instant, or of a moment between this call and their reading."""
    # hudi-rs cannot open HDFS, and would reach S3 by other settings than the job does.
    if not isinstance(path, Path):
        return _Exported(str(path), instant)
    if not (path / ".hoodie/hoodie.properties").is_file():
        raise Error(
            f"There is no Hudi table at {path}.",
            "check the path, or submit the job that writes the table.",
        )
    # Of other tools' tables, hudi-rs can miss commits or keep deleted rows, without a word.
    # At an earlier time it passes over the files that have been cleaned since.
    own = (path / ".hoodie/.aux/hudijoin/table.json").is_file()
    native = _Native(path) if own and instant is None else None
    return (
        native if native and not native.opens_unfinished_logs() else _Exported(str(path), instant)
    )


class _Exported:
    def __init__(self, path: str, instant: str | None) -> None:
        self._path = path
        self._instant = instant

    def key(self) -> list[str]:
        return list(jvm.call("keyOf", self._path))

    def last_write(self) -> str | None:
        """Tells the newest write now from any other. It may be later than the snapshot."""
        return str(jvm.call("position", self._path))

    def parts(self, *, meta: bool = False) -> Iterator[pyarrow.Table]:
        """The rows, some at a time. The first part has none, and tells the columns."""
        import pyarrow.parquet

        with tempfile.TemporaryDirectory(prefix="hudijoin-") as folder:
            jvm.call("export", self._path, f"{folder}/rows.parquet", self._instant, meta)
            with pyarrow.parquet.ParquetFile(f"{folder}/rows.parquet") as file:
                yield file.schema_arrow.remove_metadata().empty_table()
                for group in range(file.num_row_groups):
                    yield file.read_row_group(group).replace_schema_metadata()


class _Native:
    def __init__(self, path: Path) -> None:
        import hudi

        self._table = hudi.HudiTable(str(path))

    def key(self) -> list[str]:
        return self._table.hudi_options()["hoodie.table.recordkey.fields"].split(",")

    def opens_unfinished_logs(self) -> bool:
        """On version 6 a log file's name does not tell hudi-rs that it is still being written."""
        return self._table.is_mor and self._table.hudi_options()["hoodie.table.version"] == "6"

    def last_write(self) -> str | None:
        timeline = self._table.get_timeline()
        logs = self._table.is_mor
        writes = timeline.get_completed_deltacommits() if logs else timeline.get_completed_commits()
        writes += timeline.get_completed_replacecommits()
        return max((write.timestamp for write in writes), default=None)

    def parts(self, *, meta: bool = False) -> Iterator[pyarrow.Table]:
        import pyarrow

        schema = self._table.get_schema()
        if meta:
            whole = self._table.get_schema_with_meta_fields()
            schema = pyarrow.schema([*schema, *(it for it in whole if it.name not in schema.names)])
        yield schema.empty_table()
        for batch in self._table.read_stream():
            yield pyarrow.table(batch.select(schema.names).cast(schema))


Snapshot = _Exported | _Native


def read_table(
    path: Location,
    columns: str | list[str] | None = None,
    where: str | None = None,
    as_of: datetime | str | None = None,
    meta: bool = False,
    whole: bool = False,
) -> pyarrow.Table:
    """The rows of a Hudi table, in no set order. Only what is asked for is kept in memory.

    >>> hj.read_table("lake/shop/wide", ["id", "name"], where="num > 10").to_pylist()

    Args:
        path: The table's folder.
        columns: Those to give, in this order. By default, all.
        where: A condition in DuckDB's SQL, on any of the table's columns.
        as_of: Gives the rows as they were at a time, or just after the commit with an instant
            such as "20260102030405678". A time with no zone is local.
        meta: Adds Hudi's own columns, such as `_hoodie_commit_time`.
        whole: Reads the newest commit that holds whole MySQL transactions.
    """
    import pyarrow

    names = None if columns is None else arguments.column_names(columns, "columns")
    folder, instant = folders.folder(path, "path"), None if as_of is None else _instant(as_of)
    if arguments.flag(whole, "whole"):
        if instant is not None:
            raise Error("read_table() was given both as_of= and whole=.", "give one of them.")
        instant = jvm.call("newestWhole", str(folder))
    parts = matching(_parts(folder, instant, meta=arguments.flag(meta, "meta")), where)
    return pyarrow.concat_tables(chosen(part, names) for part in parts)


def read_tables(paths: Sequence[Location]) -> list[pyarrow.Table]:
    """Several tables of one job, all as of one position in MySQL's binlog.

    >>> orders, lines = hj.read_tables(["lake/shop/orders", "lake/shop/order_line"])
    """
    import pyarrow

    if not isinstance(paths, list | tuple) or not paths:
        raise Error(f"read_tables() was given {paths!r}.", "give a list of the tables' folders.")
    tables = [folders.folder(path, "path") for path in paths]
    instants = jvm.call("sameCut", json.dumps(list(map(str, tables))))
    return [pyarrow.concat_tables(_parts(*each)) for each in zip(tables, instants, strict=True)]


def _parts(path: Folder, instant: str | None, *, meta: bool = False) -> Iterator[pyarrow.Table]:
    """The instant "" lies before the table's first commit."""
    parts = snapshot(path, instant or None).parts(meta=meta)
    return itertools.islice(parts, 1) if instant == "" else parts


def sandbox() -> duckdb.DuckDBPyConnection:
    """A DuckDB that reaches no file and no network."""
    import duckdb

    return duckdb.connect(config={"enable_external_access": False}).execute("SET TimeZone = 'UTC'")


def matching(parts: Iterator[pyarrow.Table], where: str | None) -> Iterator[pyarrow.Table]:
    if where is None:
        yield from parts
        return
    import duckdb

    with sandbox() as sql:
        for part in parts:
            try:
                yield sql.from_arrow(part).filter(str(where)).to_arrow_table().cast(part.schema)
            except duckdb.Error as error:
                raise Error(
                    f"The condition cannot be used: {str(error).splitlines()[0]}",
                    f"give a SQL condition on {', '.join(part.column_names)}, "
                    "with text in single quotes.",
                ) from None


def chosen(rows: pyarrow.Table, columns: list[str] | None) -> pyarrow.Table:
    if unknown := [name for name in columns or () if name not in rows.column_names]:
        raise Error(
            f"The table has no column {unknown[0]!r}.",
            f"name some of {', '.join(rows.column_names)}.",
        )
    return rows if columns is None else rows.select(columns)


def _instant(as_of: datetime | str) -> str:
    """As a timeline spells it."""
    if isinstance(as_of, str) and re.fullmatch(r"[0-9]{17}", as_of):
        return as_of
    try:
        moment = datetime.fromisoformat(str(as_of).replace("Z", "+00:00")).astimezone(timezone.utc)
    except (ValueError, OverflowError):
        raise Error(
            f"as_of={as_of!r} is not a time.",
            'give a datetime, text such as "2026-01-02 03:04:05Z", or the 17 digits of an instant.',
        ) from None
    return f"{moment.year:04}{moment:%m%d%H%M%S%f}"[:-3]
