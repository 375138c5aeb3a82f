"""The two example scripts on tables of version 6, up to `SELECT *` in the peer's Flink SQL."""

import re
import tempfile
from functools import partial
from pathlib import Path

from hudijoin import sql
from support import scenario_a, scripts, servers
from support.command import ROOT
from support.database import Database, assert_same_rows
from support.readers import flink
from support.readers.checks import Check
from support.servers import broker
from support.servers.hdfs import hdfs

_JOIN = "SELECT id, name, num FROM orders JOIN product USING (id)"
_A_STEPS = (
    "DO 0",
    *(statements for statements, _ in scenario_a.STEPS),
    "UPDATE product SET name = 'gate' WHERE id = 2; DELETE FROM orders WHERE id = 1",
)

# The records of each step. The last is older than the one before it with its key.
_B_STEPS = (
    [("1", "Ann", 31, "2026-01-02", "north"), ("2", "雷", None, "2026-01-02", "a/b")],
    [("1", "Ann", 32, "2026-01-03", "south"), ("3", "Bo", 7, "2026-01-03", "north")],
    [("3", "Bo", 8, "2026-01-04", "north"), ("2", "Late", 9, "2026-01-01", "north")],
)
_B_COLUMNS = ("id", "name", "age", "ts", "loc")


def checks():
    """One stream is open throughout a scenario, and a batch query follows each of its steps."""
    with flink.session("batch") as batch, flink.session("streaming") as streaming:
        for name, play in (("scenario A", _play_a), ("scenario B", _play_b)):
            yield Check(f"{name}, batch and stream", 6, name, partial(play, batch, streaming))


def _play_a(batch, streaming):
    """On MySQL 5.7, with the catalog on HDFS, and with no compaction."""
    with (
        servers.mysql("5.7") as server,
        Database(server, "shop") as db,
        hdfs() as storage,
        tempfile.TemporaryDirectory() as folder,
    ):
        db.run(scenario_a.SET_UP)
        warehouse = f"{storage.url}/lake"
        script = scripts.pointed_at(db, (ROOT / "examples/orders_wide.sql").read_text())
        script = scripts.with_options(script, {"catalog.path": warehouse})
        with _job(script, folder, ", 'compaction.async.enabled' = 'false'").submit() as run:
            compare = _comparison(batch, streaming, "a", warehouse, "shop.wide")
            for statements in _A_STEPS:
                db.run(statements)
                run.wait_until_caught_up(timeout=120)
                compare(db.query(_JOIN))


def _play_b(batch, streaming):
    with broker.kafka() as kafka, tempfile.TemporaryDirectory() as folder:
        topic, people = kafka.topic(), {}
        place = {"topic": topic.name, "properties.bootstrap.servers": kafka.address}
        script = (ROOT / "examples/people.sql").read_text()
        script = scripts.with_options(script, place | {"path": f"{folder}/lake/people"})
        with _job(script, folder).submit() as run:
            compare = _comparison(batch, streaming, "b", folder, "lake.people")
            run.wait_until_caught_up(timeout=120)
            compare([])
            for records in _B_STEPS:
                for record in records:
                    topic.send(",".join("" if value is None else str(value) for value in record))
                    row = dict(zip(_B_COLUMNS, record, strict=True))
                    people[row["id"]] = max(row, people.get(row["id"], row), key=lambda r: r["ts"])
                run.wait_until_caught_up(timeout=120)
                compare(list(people.values()))


def _job(script, folder, options=""):
    file = Path(folder, "job.sql")
    file.write_text(
        re.sub(r"'connector' = 'hudi'", rf"\g<0>, 'write.table.version' = '6'{options}", script)
    )
    return sql.load(file)


def _comparison(batch, streaming, catalog, warehouse, table):
    """Opens the stream. Gives a function that compares it, and a batch query, with some rows."""
    name = f"{catalog}.{table}"
    for session in (batch, streaming):
        session.add_catalog(catalog, warehouse)
    stream = streaming.stream(name)

    def compare(expected):
        assert_same_rows(batch.batch(name), expected, f"{name} in batch")
        stream.until(lambda rows: assert_same_rows(rows, expected, f"the stream of {name}"), "id")

    return compare
