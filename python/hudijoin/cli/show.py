"""The verb show."""

import time

import pyarrow
import pyarrow.compute

from hudijoin.api.job import Job
from hudijoin.api.tables import Snapshot, chosen, matching, sandbox, snapshot
from hudijoin.cli.render import Printer

_POLL_SECONDS = 0.25
_ROWS_IN_A_TABLE = 100
_CHANGE = "_change"


def show(
    job: Job,
    name: str,
    columns: list[str] | None,
    where: str | None,
    limit: int | None,
    form: str,
    *,
    follow: bool,
) -> None:
    path = job.table_path(name)
    printer = Printer(form)
    table = snapshot(path)
    seen, key = table.last_write(), table.key()
    if limit is None and form == "table":
        limit = _ROWS_IN_A_TABLE
    # Changes are found by comparing all rows that match.
    rows, count = _first(snapshot(path), columns, where, None if follow else limit)
    shown = chosen(rows.slice(0, limit), columns)
    if follow:
        shown = shown.add_column(0, _CHANGE, pyarrow.repeat("current", len(shown)))
    printer.print(shown, of=count)
    while follow:
        time.sleep(_POLL_SECONDS)
        if (latest := table.last_write()) != seen:
            seen, before, (rows, _) = latest, rows, _first(snapshot(path), columns, where, None)
            if changes := _changes(before, rows, key):
                printer.print(chosen(changes, columns and [_CHANGE, *columns]))


def _first(
    table: Snapshot, columns: list[str] | None, where: str | None, limit: int | None
) -> tuple[pyarrow.Table, int]:
    """The first matching rows by key, with their keys, and the count of all that match."""
    key = table.key()
    needed = columns and list(dict.fromkeys(columns + key))
    kept, count = [], 0
    for part in matching(table.parts(), where):
        kept.append(chosen(part, needed))
        count += len(part)
        if limit is not None and sum(map(len, kept)) > 2 * limit:
            kept = [_sorted(kept, key, limit)]
    return _sorted(kept, key, limit), count


def _sorted(parts: list[pyarrow.Table], key: list[str], limit: int | None) -> pyarrow.Table:
    rows = pyarrow.concat_tables(parts)
    if not key:
        return rows.slice(0, limit)
    order = pyarrow.compute.sort_indices(rows, [(column, "ascending") for column in key])
    return rows.take(order[:limit])


def _changes(before: pyarrow.Table, after: pyarrow.Table, key: list[str]) -> pyarrow.Table:
    """Compares two snapshots, since hudi-rs's incremental read has no deletes."""
    keys = ['"' + column.replace('"', '""') + '"' for column in key]
    # The key of a group may be NULL.
    same = " AND ".join(f"a.{column} IS NOT DISTINCT FROM b.{column}" for column in keys)
    with sandbox() as sql:
        sql.register("earlier", before)
        sql.register("later", after)
        return sql.sql(
            f"""
            WITH changed AS (FROM later EXCEPT FROM earlier)
            SELECT 'insert' AS {_CHANGE}, * FROM changed a ANTI JOIN earlier b ON {same}
            UNION ALL SELECT 'update', * FROM changed a SEMI JOIN earlier b ON {same}
            UNION ALL SELECT 'delete', * FROM earlier a ANTI JOIN later b ON {same}
            ORDER BY {", ".join(keys)}
            """
        ).to_arrow_table()
