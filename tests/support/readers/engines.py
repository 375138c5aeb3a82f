"""What each engine is asked. A function here takes the sample, and gives its `Check`s."""

import os
import pickle
import subprocess
import sys
from functools import partial

import pyarrow

import hudi
from support.readers import flink
from support.readers.checks import Check
from support.readers.sample import DATABASE
from support.servers import maven, spark, trino

DAFT = "0.7.26"

_INCREMENTAL = {
    "hoodie.datasource.query.type": "incremental",
    "hoodie.datasource.read.begin.instanttime": "000",
}
_SOME = "loc IN ('a/b', '%41', 'new #1', '北京') AND day > DATE '1900-01-01'"
# The empty string shares a folder with NULL, and some engines take the value from there.
_BY_FOLDER = {"": None}
_BY_TRINO = {"": r"\N", None: r"\N"}
_DAFT_PROGRAM = """
import daft, pickle, sys
pickle.dump(daft.read_hudi(sys.argv[1]).to_pylist(), sys.stdout.buffer)
"""


def _check(sample, query, table, read, **arguments):
    def run():
        sample.assert_same(read(table), table, **arguments)

    return Check(query, table.version, table.name, run)


def _of(sample, versions):
    return [table for table in sample.tables if table.version in versions]


def hudi_rs(sample):
    def read(table):
        return pyarrow.Table.from_batches(hudi.HudiTable(str(table.path)).read()).to_pylist()

    for table in sample.tables:
        yield _check(sample, "snapshot", table, read)


def spark_with(release, sample):
    session = {"hudi": release, "digits": 6, "metastore": sample.metastore}

    def read(options, table):
        return spark.read([table.path], options=options, **session)[0]

    def select(where, table):
        return spark.sql(f"SELECT * FROM {table.registered('_rt')} WHERE {where}", **session)

    for table in _of(sample, spark.RELEASES[release]):
        shown = _BY_FOLDER if release.startswith("0.") and table.type == "cow" else None
        yield _check(sample, "snapshot", table, partial(read, {}), shown=shown)
        if table.layout == "parted":
            yield _check(sample, "incremental", table, partial(read, _INCREMENTAL))
        if sample.metastore:
            yield from _by_name(sample, table, select, shown)


def _by_name(sample, table, select, shown, where="TRUE"):
    yield _check(sample, "by name", table, partial(select, where), where=where, shown=shown)
    if table.layout == "parted":
        yield _check(sample, "some partitions", table, partial(select, _SOME), where=_SOME)


def daft(sample):
    packages = maven.packages(f"daft=={DAFT}", "sortedcontainers")
    environment = {"PYTHONPATH": str(packages), "DO_NOT_TRACK": "1"}

    def read(table):
        ended = subprocess.run(
            [sys.executable, "-c", _DAFT_PROGRAM, table.path],
            env=os.environ | environment,
            capture_output=True,
        )
        assert ended.returncode == 0, ended.stderr.decode()[-3000:]
        return pickle.loads(ended.stdout)

    for table in _of(sample, [6]):
        # It fails on a table in which only some files have nothing but NULL in a column.
        if table.type == "cow" and table.layout != "parted":
            yield _check(sample, "snapshot", table, read)


def flink_sql(sample):
    def compare(table, rows):
        sample.assert_same(rows, table, shown=_BY_FOLDER if table.type == "cow" else None)

    def batch(table):
        compare(table, session.batch(f"lake.{DATABASE}.{table.name}"))

    def streaming(table):
        session.stream(f"lake.{DATABASE}.{table.name}").until(partial(compare, table), "id")

    tables = _of(sample, [6])
    for query in (batch, streaming):
        with flink.session(query.__name__) as session:
            session.add_catalog("lake", tables[0].warehouse)
            for table in tables:
                yield Check(query.__name__, 6, table.name, partial(query, table))


def trino_of(release, sample):
    """It reads no log files, so the tables are compacted first."""
    sample.job.compact()

    def select(where, table):
        return query(f"SELECT * FROM {table.registered('_ro')} WHERE {where}")

    with trino.trino(release, sample.metastore) as query:
        for table in _of(sample, trino.RELEASES[release]):
            # It fails on the NULL partition of a column that is not text.
            where = "day IS NOT NULL" if table.layout == "parted" else "TRUE"
            yield from _by_name(sample, table, select, _BY_TRINO, where)
