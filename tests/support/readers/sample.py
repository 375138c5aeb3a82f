"""A table of every column type, kept by one job in each table version, type and layout."""

import base64
import datetime
import itertools
import re
import struct
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import hudijoin as hj
from support.database import assert_same_rows
from support.values import UTC, VALUES

DATABASE = "shop"
_TYPES = {"mor": "merge_on_read", "cow": "copy_on_write"}
# The columns that partition each layout. In "dense", each file has a value in every column.
_LAYOUTS = {"flat": [], "parted": ["loc", "day"], "dense": ["shelf"]}

# Most are spelt otherwise in a folder's name.
_PLACES = [None, "", "a/b", "北京", "%41", "x=y z", "10:30", "north"]
_COLUMNS = {f"c{number}": column for number, column in enumerate(VALUES)}
_LITERALS = {name: VALUES[column][0] for name, column in _COLUMNS.items()}
_FILL = ", ".join(f"{name} = {literal}" for name, literal in _LITERALS.items())
_EMPTY = ", ".join(f"{name} = NULL" for name in _COLUMNS)
# The Python type of each column's values.
_KINDS = {name: type(VALUES[column][1]) for name, column in _COLUMNS.items()} | {
    "day": datetime.date
}

# The first is in Parquet when the second comes, which stays in the log files. By default Hudi
# orders by a column named ts, so this one goes back too.
_CHANGES = (
    "UPDATE $table SET ts = ts + 1 WHERE id % 2 = 0;"
    "UPDATE $table SET loc = 'a/b' WHERE id IN (1, 3);"
    "DELETE FROM $table WHERE id IN (4, 5)",
    f"UPDATE $table SET {_FILL} WHERE id IN (8, 9, 10);"
    f"UPDATE $table SET {_EMPTY} WHERE id = 2;"
    "UPDATE $table SET loc = NULL, ts = -1 WHERE id = 3;"
    "UPDATE $table SET loc = 'new #1', day = '1969-12-31' WHERE id = 11;"
    "UPDATE $table SET day = NULL WHERE id = 12;"
    "UPDATE $table SET shelf = 's0' WHERE id = 13;"
    "DELETE FROM $table WHERE loc = 'north' OR id = 6;"
    "INSERT INTO $table (id, shelf, loc, day, ts) VALUES (5, 's2', '10:30', '2024-02-29', 50)",
)


@dataclass(frozen=True)
class Table:
    """A flat one has a key of two columns, and the others a key of one."""

    version: int
    type: str
    layout: str
    warehouse: Path

    @property
    def name(self):
        return f"v{self.version}_{self.type}_{self.layout}"

    @property
    def path(self):
        return self.warehouse / DATABASE / self.name

    def registered(self, suffix):
        """Its name in the metastore, where a merge-on-read table has two."""
        return f"{DATABASE}.{self.name}{suffix if self.type == 'mor' else ''}"


class Sample:
    def __init__(self, db, job, tables, metastore):
        self.db, self.job, self.tables, self.metastore = db, job, tables, metastore

    def expected(self, table, where="TRUE"):
        """MySQL's rows, with the values that docs/mysql.md promises for its types."""
        selected = (f"{_oracle(name, column)} AS {name}" for name, column in _COLUMNS.items())
        rows = self.db.query(
            f"SELECT id, shelf, loc, day, ts, {', '.join(selected)}"
            f" FROM {_source(table)} WHERE {where}"
        )
        return [_plain(row | {"pair": (row["id"], row["ts"])}) for row in rows]

    def assert_same(self, rows, table, where="TRUE", shown=None):
        """`rows` have Python's values, or JSON's.

        `shown` maps the values of a partition column that an engine is known to show otherwise.
        """
        expected = self.expected(table, where)
        if shown and table.layout == "parted":
            expected = [row | {"loc": shown.get(row["loc"], row["loc"])} for row in expected]
        assert_same_rows([_plain(row) for row in rows], expected, table.name)


@contextmanager
def written(db, folder, metastore=None):
    """Gives the `Sample` once it has had all its changes. The job runs on until the block ends."""
    warehouse = folder / "lake"
    kinds = [*itertools.product((6, 8, 9), _TYPES, ("flat", "parted")), (6, "cow", "dense")]
    tables = [Table(*kind, warehouse) for kind in kinds]
    _create(db, "parted", "id")
    _create(db, "flat", "shelf, id")
    catalog = hj.Hive(metastore) if metastore else None
    job = hj.Job("sample", warehouse=warehouse, database=DATABASE, catalog=catalog)
    for table in tables:
        job.write(
            db[_source(table)].select("*", pair="ARRAY[id, ts]"),
            table.name,
            table_type=_TYPES[table.type],
            partition_by=_LAYOUTS[table.layout],
            buckets=2 if table.layout == "flat" else 1,
            table_version=table.version,
            compact_within="1h",
        )
    with job.submit() as run:
        run.wait_until_caught_up(timeout=180)
        for changes in _CHANGES:
            job.compact()
            db.run(";".join(changes.replace("$table", name) for name in ("parted", "flat")))
            run.wait_until_caught_up(timeout=180)
        for table in tables:
            assert table.type == "cow" or _ends_in_logs(table), f"{table.name} is compacted"
        yield Sample(db, job, tables, metastore)


def _ends_in_logs(table):
    """Whether its newest instant is a write, and no compaction."""
    instants = table.path.glob(".hoodie/**/2*commit")
    return max(instants, key=lambda file: file.name).suffix == ".deltacommit"


def _source(table):
    return "flat" if table.layout == "flat" else "parted"


def _create(db, name, key):
    columns = ", ".join(f"{name} {column}" for name, column in _COLUMNS.items())
    db.run(
        f"SET sql_mode = ''; CREATE TABLE {name} (id INT, shelf VARCHAR(9), loc VARCHAR(30),"
        f" day DATE, ts INT, {columns}, PRIMARY KEY ({key}))"
    )
    for number, place in enumerate(_PLACES * 2):
        db.query(
            f"INSERT INTO {name} (id, shelf, loc, day, ts) VALUES (%s, %s, %s, '2024-02-29', %s)",
            *(number, f"s{number % 3}", place, number * 10 or None),
        )
    db.run(f"UPDATE {name} SET {_FILL} WHERE id IN (0, 2, 3)")


def _oracle(name, column):
    if column.startswith("FLOAT"):
        return f"{name} + 0e0"
    if column.startswith("TIME") and not column.startswith("TIMESTAMP"):
        return f"TIMESTAMPDIFF(MICROSECOND, '2000-01-01', ADDTIME('2000-01-01 00:00:00', {name}))"
    return {
        "BIT(1)": f"{name} = 1",
        "DECIMAL(50,2)": f"CAST({name} AS CHAR)",
        "DATE NULL": f"IF(YEAR({name}), {name}, NULL)",
    }.get(column, name)


def _plain(row):
    return {
        name: None if value is None else _value(name, value)
        for name, value in row.items()
        if not name.startswith("_hoodie_")
    }


def _value(name, value):
    """Reads what JSON has as text or as a mere number."""
    kind = _KINDS.get(name)
    if isinstance(value, list):
        return tuple(value)
    if kind is float:
        single = _COLUMNS[name].startswith("FLOAT")
        return struct.unpack("f", struct.pack("f", float(value)))[0] if single else float(value)
    if isinstance(value, str) and kind in _PARSERS:
        value = _PARSERS[kind](value)
    if isinstance(value, datetime.datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    return value


def _timestamp(text):
    """Python 3.10 reads neither a Z nor a fraction of any length."""
    whole, _, fraction = re.sub(r"Z$", "", text).partition(".")
    micros = int(Decimal(f"0.{fraction}0") * 1_000_000)
    return datetime.datetime.fromisoformat(whole).replace(microsecond=micros)


_PARSERS = {
    bytes: base64.b64decode,
    Decimal: Decimal,
    datetime.date: datetime.date.fromisoformat,
    datetime.datetime: _timestamp,
}
