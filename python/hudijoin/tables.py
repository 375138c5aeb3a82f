"""Reads Hudi tables with hudi-rs, which needs no JVM for a local one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hudijoin import folders
from hudijoin.errors import Error
from hudijoin.folders import Folder, Location

if TYPE_CHECKING:
    import hudi
    import pyarrow

# Of older merge-on-read tables, hudi-rs can miss commits or keep deleted rows, without a word.
_TABLE_VERSION = "9"


class Snapshot:
    """A table as of the moment at which it was opened."""

    def __init__(self, folder: Folder) -> None:
        # Imported here, since it takes longer than all the rest of hudijoin.
        import hudi

        path = folders.local_copy(folder)
        if not (path / ".hoodie/hoodie.properties").is_file():
            raise Error(
                f"There is no Hudi table at {folder}.",
                "check the path, or submit the job that writes the table.",
            )
        self._path = path
        self._table: hudi.HudiTable = hudi.HudiTable(str(path))
        version = self._table.hudi_options().get("hoodie.table.version")
        if version != _TABLE_VERSION:
            raise Error(
                f"Table {folder} has version {version}, and hudijoin reads {_TABLE_VERSION}.",
                "read it with the tool that wrote it.",
            )

    def key(self) -> list[str]:
        return self._table.hudi_options()["hoodie.table.recordkey.fields"].split(",")

    def last_write(self) -> str | None:
        """The newest write now, which may be later than the snapshot."""
        writes = self._table.get_timeline().get_completed_deltacommits(desc=True)
        return writes[0].timestamp if writes else None

    def rows(self) -> pyarrow.Table:
        import pyarrow

        schema = self._table.get_schema()
        batches = [batch.select(schema.names).cast(schema) for batch in self._table.read()]
        return pyarrow.Table.from_batches(batches, schema)


def read_table(path: Location) -> pyarrow.Table:
    """The current rows of a Hudi table, without Hudi's own columns, in no set order.

    >>> hj.read_table("lake/shop/wide").to_pylist()
    """
    return Snapshot(folders.folder(path, "path")).rows()
