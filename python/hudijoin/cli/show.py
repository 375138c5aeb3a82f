"""The verb show."""

import time

import duckdb
import pyarrow

from hudijoin.api.job import Job
from hudijoin.api.tables import Snapshot, snapshot
from hudijoin.cli.render import Printer
from hudijoin.errors import Error

_POLL_SECONDS = 0.25
_ROWS_IN_A_TABLE = 100
_CHANGE = "_change"


def show(
    job: Job, name: str, where: str | None, limit: int | None, form: str, *, follow: bool
) -> None:
    path = job.table_path(name)
    sql = duckdb.connect(config={"enable_external_access": False})
    sql.execute("SET TimeZone = 'UTC'")
    printer = Printer(form)
    table = snapshot(path)
    seen = table.last_write()
    rows = _matching(sql, snapshot(path), where)
    if limit is None and form == "table":
        limit = _ROWS_IN_A_TABLE
    shown = rows.slice(0, limit)
    if follow:
        shown = shown.add_column(0, _CHANGE, pyarrow.repeat("current", len(shown)))
    printer.print(shown, of=len(rows))
    while follow:
        time.sleep(_POLL_SECONDS)
        if (latest := table.last_write()) != seen:
            seen, before, rows = latest, rows, _matching(sql, snapshot(path), where)
            if changes := _changes(sql, before, rows, table.key()):
                printer.print(changes)


def _matching(sql: duckdb.DuckDBPyConnection, table: Snapshot, where: str | None) -> pyarrow.Table:
    rows = sql.from_arrow(table.rows())
    try:
        matching = rows if where is None else rows.filter(where)
        return matching.order(_listed(table.key())).to_arrow_table()
    except duckdb.Error as error:
        raise Error(
            f"--where cannot be used: {str(error).splitlines()[0]}",
            f"give a SQL condition on {', '.join(rows.columns)}, with text in single quotes.",
        ) from None


def _changes(
    sql: duckdb.DuckDBPyConnection, before: pyarrow.Table, after: pyarrow.Table, key: list[str]
) -> pyarrow.Table:
    """Compares two snapshots, since hudi-rs's incremental read has no deletes."""
    sql.register("earlier", before)
    sql.register("later", after)
    keys = _listed(key)
    return sql.sql(
        f"""
        WITH changed AS (FROM later EXCEPT FROM earlier)
        SELECT 'insert' AS {_CHANGE}, * FROM changed ANTI JOIN earlier USING ({keys})
        UNION ALL SELECT 'update', * FROM changed SEMI JOIN earlier USING ({keys})
        UNION ALL SELECT 'delete', * FROM earlier ANTI JOIN later USING ({keys})
        ORDER BY {keys}
        """
    ).to_arrow_table()


def _listed(columns: list[str]) -> str:
    return ", ".join('"' + column.replace('"', '""') + '"' for column in columns)
