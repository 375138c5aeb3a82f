"""Archives a job that was stopped in the midst of reading MySQL and Kafka.

The servers are not in the archive. A MySQL with the same uuid is given the same statements, so its
GTIDs and positions agree. Nothing here that MySQL logs may change while an archive rests on it.
"""

import json
import shutil
import socket
import sys
from contextlib import contextmanager

from confluent_kafka import TopicCollection

import hudijoin as hj
from hudijoin.demo.server import throwaway
from support import lake
from support.database import PASSWORD, Database
from support.polling import until
from support.servers import broker
from support.workloads.stored_state import ARCHIVES, FOLDER, archiving

_RECORD = FOLDER / "lake.hudijoin/sources"
_UUID = "5701ed00-0000-4000-8000-000000000001"
_LEDGER_ROWS, _CHUNK_ROWS = 1000, 20

_TABLES = {
    "orders": (
        "(id BIGINT PRIMARY KEY, code VARCHAR(9), customer_id INT, region CHAR(2))",
        "n, CONCAT('e', n % 12), 1 + n % 5, ELT(1 + n % 2, 'eu', 'us')",
    ),
    "product": (
        "(id INT PRIMARY KEY, code VARCHAR(9) UNIQUE, name VARCHAR(20))",
        "n, CONCAT('e', n), CONCAT('product ', n)",
    ),
    "customer": ("(id INT PRIMARY KEY, name VARCHAR(20))", "n, CONCAT('customer ', n)"),
    "offer": ("(id INT PRIMARY KEY, code VARCHAR(9), price INT)", "n, CONCAT('e', n % 4), n"),
    "country": ("(id INT PRIMARY KEY, name VARCHAR(20))", "n, CONCAT('country ', n)"),
    "city": (
        "(id INT PRIMARY KEY, country_id INT, name VARCHAR(20), CONSTRAINT city_country"
        " FOREIGN KEY (country_id) REFERENCES country (id) ON UPDATE CASCADE)",
        "n, 1 + n % 3, CONCAT('city ', n)",
    ),
}
_ROWS = {"orders": 40, "product": 10, "customer": 5, "offer": 8, "country": 3, "city": 9}

# The first makes the commit that plans a compaction. The second leaves retired orders stale.
_BETWEEN_RUNS = (
    "UPDATE orders SET region = 'us' WHERE id = 2; UPDATE customer SET name = 'anne' WHERE id = 1"
)
_RECORDS = ("1,ann,5", "2,bob,5", "3,cy,5", "3,late,4")


def job(db, topic, commit_every="1s", ledger=True):
    """Every archive was made by this job. The ledger came in its second run."""
    made = hj.Job("sources", warehouse=FOLDER / "lake", commit_every=commit_every)
    orders = db["orders"]
    eager = {"hoodie.compact.inline.max.delta.commits": 2}
    made.write(orders, "orders", buckets=1, partition_by="region", options=eager)
    streams = {
        "country": db["country"],
        "city": db["city"],
        "by_code": orders.join(db["product"], on="code", how="left", take="name"),
        "pair": orders.join(db["offer"], on="code", how="full", take="price"),
        "retiring": orders.join(db["customer"], {"customer_id": "id"}, take="name", ttl="200ms"),
        "people": topic.stream("csv", "id INT, name STRING, version INT", order_by="version"),
    }
    for name, stream in (streams | ({"ledger": db["ledger"]} if ledger else {})).items():
        made.write(stream, name, buckets=1, compaction=False)
    return made


@contextmanager
def restored(archive, kafka):
    """Unpacks the job, and gives its database and its topic as they were when it stopped."""
    shutil.unpack_archive(ARCHIVES / f"{archive}-sources.zip", FOLDER)
    with _sources(kafka) as (db, topic):
        db.run(_BETWEEN_RUNS)
        # So that what the job has read cannot be read again.
        topic.delete_before(len(_RECORDS))
        # Kafka draws a topic's id at random, so this is the one thing that cannot be made alike.
        (start,) = _RECORD.glob("topics/*.json")
        start.write_text(start.read_text().replace(_read(start)["topicId"], _topic_id(topic)))
        yield db, topic


@contextmanager
def _sources(kafka):
    with throwaway("8.4", uuid=_UUID) as server, Database(server, "stored_shop") as db:
        # The hashes of passwords have no fixed length in the binlog.
        db.run("RESET BINARY LOGS AND GTIDS")
        for table, (columns, values) in _TABLES.items():
            db.run(f"CREATE TABLE {table} {columns}")
            db.fill(table, _ROWS[table], values)
        db.run("CREATE TABLE ledger (id INT PRIMARY KEY, amount INT)")
        db.fill_in_chunks("ledger", _LEDGER_ROWS, "n, n", rows=_CHUNK_ROWS)
        topic = kafka.topic(name="stored_people")
        topic.send(*_RECORDS)
        try:
            yield db, topic
        finally:
            kafka.admin.delete_topics([topic.name])[topic.name].result(60)


def _make(db, topic):
    with job(db, topic, "300ms", ledger=False).submit() as run:
        run.wait_until_caught_up(timeout=120)
        until(lambda: run.status().tables["retiring"].retired == _ROWS["orders"], "all retire")
    db.run(_BETWEEN_RUNS)

    def chunks():
        return sum("`amount` FROM" in text for text in statements())

    # Its savepoint is this run's only checkpoint, so no repair or compaction can follow one.
    with db.logging() as statements, job(db, topic, "1h").submit() as run:
        until(lambda: chunks() >= 10, "some chunks are read", timeout=60)
        db.run("LOCK TABLES ledger WRITE")
        try:
            until(lambda: list(_RECORD.glob("stale/*/.*")), "a key is stale", timeout=30)
        finally:
            db.run("UNLOCK TABLES")
    return run.status()


def _require_contents(made, status):
    def rows(table):
        return hj.read_table(made.table_path(table)).to_pylist()

    phases = {name.split(".")[1]: source.phase for name, source in status.sources.items()}
    assert phases == dict.fromkeys(_TABLES, "binlog") | {"ledger": "snapshot"}, phases
    assert 0 < len(rows("ledger")) < _LEDGER_ROWS * 0.8, len(rows("ledger"))
    assert [each.late for each in status.topics.values()] == [1], status.topics

    shapes = {name: each["shape"] for name, each in _read(_RECORD / "job.json")["tables"].items()}
    assert shapes["people"].endswith(" by version"), shapes
    assert " pairs " in shapes["pair"], shapes
    assert " left join " in shapes["by_code"], shapes

    retiring = status.tables["retiring"]
    assert min(retiring.retired, retiring.stale) > 0, retiring
    assert list(_RECORD.glob("stale/*/0*"))
    assert "customer 1" in {row["name"] for row in rows("retiring")}

    orders = made.table_path("orders")
    assert len(list(orders.glob("region=*"))) == 2
    assert lake.open_compactions(orders)


def _require_nothing_private():
    private = [PASSWORD, f"identity{socket.gethostname()}", str(ARCHIVES.parents[1]), sys.prefix]
    for file in filter(lambda each: each.is_file(), FOLDER.rglob("*")):
        held = file.read_bytes().replace(b"identitylocalhost", b"")
        assert not [text for text in private if text.encode() in held], file


def _topic_id(topic):
    described = topic.broker.admin.describe_topics(TopicCollection([topic.name]))
    # Java spells it in the base64 of URLs.
    return str(described[topic.name].result(60).topic_id).replace("+", "-").replace("/", "_")


def _read(file):
    return json.loads(file.read_text())


if __name__ == "__main__":
    with archiving(sys.argv[1]), broker.kafka() as running, _sources(running) as sources:
        _require_contents(job(*sources), _make(*sources))
        # It names the run's log, and no later run reads it.
        (_RECORD / "status.json").unlink()
        _require_nothing_private()
