"""Reads Hudi tables: our own local ones with hudi-rs, and all others through the JVM."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from hudijoin.api import folders
from hudijoin.api.folders import Folder, Location
from hudijoin.errors import Error
from hudijoin.gateway import jvm

if TYPE_CHECKING:
    import pyarrow

    import hudi


class Snapshot(Protocol):
    """A table's rows, as of a moment between its opening and their reading."""

    def key(self) -> list[str]: ...

    def last_write(self) -> str | None:
        """Tells the newest write now from any other. It may be later than the snapshot."""

    def rows(self) -> pyarrow.Table: ...


def snapshot(path: Folder) -> Snapshot:
    # hudi-rs cannot open HDFS, and would reach S3 by other settings than the job does.
    if not isinstance(path, Path):
        return _Exported(str(path))
    if not (path / ".hoodie/hoodie.properties").is_file():
        raise Error(
            f"There is no Hudi table at {path}.",
            "check the path, or submit the job that writes the table.",
        )
    # Of other tools' tables, hudi-rs can miss commits or keep deleted rows, without a word.
    own = (path / ".hoodie/.aux/hudijoin/table.json").is_file()
    return _Native(path) if own else _Exported(str(path))


class _Exported:
    def __init__(self, path: str) -> None:
        self._path = path

    def key(self) -> list[str]:
        return list(jvm.call("keyOf", self._path))

    def last_write(self) -> str | None:
        return str(jvm.call("position", self._path))

    def rows(self) -> pyarrow.Table:
        import pyarrow.parquet

        with tempfile.TemporaryDirectory(prefix="hudijoin-") as folder:
            file = f"{folder}/rows.parquet"
            jvm.call("export", self._path, file)
            return pyarrow.parquet.read_table(file).replace_schema_metadata()


class _Native:
    def __init__(self, path: Path) -> None:
        # Imported here, since it takes longer than all the rest of hudijoin.
        import hudi

        self._table: hudi.HudiTable = hudi.HudiTable(str(path))

    def key(self) -> list[str]:
        return self._table.hudi_options()["hoodie.table.recordkey.fields"].split(",")

    def last_write(self) -> str | None:
        timeline = self._table.get_timeline()
        writes = timeline.get_completed_deltacommits(desc=True)
        writes = writes or timeline.get_completed_commits(desc=True)
        writes = writes[:1] + timeline.get_completed_replacecommits(desc=True)[:1]
        return max((write.timestamp for write in writes), default=None)

    def rows(self) -> pyarrow.Table:
        import pyarrow

        schema = self._table.get_schema()
        batches = [batch.select(schema.names).cast(schema) for batch in self._table.read()]
        return pyarrow.Table.from_batches(batches, schema)


def read_table(path: Location) -> pyarrow.Table:
    """The current rows of a Hudi table, without Hudi's own columns, in no set order.

    >>> hj.read_table("lake/shop/wide").to_pylist()
    """
    return snapshot(folders.folder(path, "path")).rows()
