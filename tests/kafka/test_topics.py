"""Topics on a real broker: what a running job waits for, and what stops it."""

import re
import shutil
import time

import pytest

import hudijoin as hj
from support import lake, scripts
from support.polling import catch_up, until
from support.scripts import CATALOG, KEY, hudi_table
from support.servers import broker

pytestmark = [pytest.mark.kafka, pytest.mark.slow]

PEOPLE = "id STRING, age INT"


def rows(job, name):
    return sorted(tuple(row.values()) for row in hj.read_table(job.table_path(name)).to_pylist())


def test_catching_up_over_transactions_idle_partitions_and_new_ones(kafka, new_job):
    topic = kafka.topic(3)
    job = new_job(commit_every="300ms", parallelism=2)
    people = topic.stream("csv", PEOPLE)
    job.write(people, "people")
    job.write(people.group_by("age").agg(ids="listagg(id)"), "ages", buckets=1)
    # The older version of a is in the partition that is read last, or first.
    topic.send("a,2", "z,1", partition=0, timestamp=2000)
    topic.send("a,1", partition=1, timestamp=1000)
    topic.send("z,2", partition=1, timestamp=3000)
    topic.transaction("b,1", commit=True, partition=0)
    topic.transaction(*["never,0"] * 40, commit=False, partition=0)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert rows(job, "people") == [("a", 2), ("b", 1), ("z", 2)]
        topic.grow(4)
        topic.send("c,1", partition=3)
        run.wait_until_caught_up(timeout=60)
        assert ("c", 1) in rows(job, "people")
        assert rows(job, "ages") == [(1, "b,c"), (2, "a,z")]
        assert run.status().topics[topic.name].records == 6
        until(lambda: run.status().activity == "idle", "it is idle")
        assert run.status().tables["people"].lag_seconds < 30


def test_a_bad_record_stops_the_job_and_latest_keeps_its_meaning(kafka, new_job, tmp_path):
    topic, quiet = kafka.topic(2), kafka.topic()
    topic.send("b,old", "a,1", partition=1)
    quiet.send("old,0")

    def job(**arguments):
        job = new_job()
        job.write(topic.stream("csv", PEOPLE, **arguments), "people", buckets=1)
        job.write(quiet.stream("csv", PEOPLE, start="latest"), "latest", buckets=1)
        return job

    place = f"offset 0 of partition 1 of the topic {topic.name} has 'old' in the column age INT"
    with pytest.raises(hj.Error, match=place) as stop:
        catch_up(job())
    assert (stop.value.cause, stop.value.tables) == ("bad_row", (topic.name,))
    # It is to have ended before its first checkpoint, as it nearly always has.
    shutil.rmtree(tmp_path / "lake.hudijoin/job/checkpoints", ignore_errors=True)
    quiet.send("new,1")
    assert not catch_up(job(rejects="bad")).resumed
    assert (rows(job(), "people"), rows(job(), "latest")) == ([("a", 1)], [("new", 1)])
    (bad,) = hj.read_table(job().table_path("bad")).to_pylist()
    assert (bad["kafka_partition"], bad["kafka_offset"], bad["record"]) == (1, 0, b"b,old")
    assert "'old' in the column age" in bad["cause"]


def test_upsert_kafka(kafka, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    topic = kafka.topic()
    topic.send(*((f'{{"id": {id}}}', f"name {id}") for id in (1, 2, 3)))
    topic.send(('{"id": 2}', None), ('{"id": 3}', "renamed"))
    job = scripts.load(
        CATALOG,
        "CREATE TABLE users (name STRING, key_id INT, PRIMARY KEY (key_id) NOT ENFORCED) WITH (",
        f"'connector' = 'upsert-kafka', 'topic' = '{topic.name}',",
        f"'properties.bootstrap.servers' = '{kafka.address}', 'key.format' = 'json',",
        "'key.fields-prefix' = 'key_', 'key.json.ignore-parse-errors' = 'false',",
        "'value.format' = 'csv', 'value.fields-include' = 'EXCEPT_KEY');",
        hudi_table("people", f"{KEY}, name STRING"),
        "INSERT INTO lake.shop.people SELECT key_id, name FROM users;",
    )
    catch_up(job)
    assert rows(job, "people") == [(1, "name 1"), (3, "renamed")]


def test_a_dead_broker_is_a_stall_that_holds_up_no_wait_and_no_stop(new_job):
    job = new_job(commit_every="200ms")
    with broker.kafka() as own:
        topic = own.topic()
        topic.send("a,1")
        job.write(topic.stream("csv", PEOPLE, group="team"), "people", buckets=1)
        run = job.submit(stall_after="2s")
        run.wait_until_caught_up(timeout=60, patient=True)
    with run:
        stalled = ("stalled", f"the source of topic {topic.name}")
        until(lambda: ((now := run.status()).activity, now.still_part) == stalled, "it stalls", 30)
        with pytest.raises(hj.CatchUpTimeout, match=f"stalled: the source of topic {topic.name}"):
            run.wait_until_caught_up()
        asked = time.monotonic()
    assert time.monotonic() - asked < 20
    assert job.status().state == "stopped"
    assert rows(job, "people") == [("a", 1)]


def test_scenario_b(kafka, new_job):
    topic = kafka.topic()
    topic.send("old,Ann,1,2024-01-01,north")
    schema = "id STRING, name STRING, age INT, ts STRING, loc STRING"
    people = topic.stream("csv", schema, order_by="ts", group="b", start="latest")
    job = new_job(commit_every="2s", parallelism=1)
    job.write(people, "people", table_type="copy_on_write", partition_by="loc")
    table = job.table_path("people")
    with job.submit() as run:
        empty = hj.read_table(table)
        assert (len(empty), empty.column_names) == (0, ["id", "name", "age", "ts", "loc"])
        run.wait_until_caught_up(timeout=60)
        record = table.parents[2] / "lake.hudijoin/job"
        topic.send("a,Bo,2,2024-01-02,north")
        before = lake.newest_checkpoint(record)
        until(lambda: rows(job, "people"), "the row shows")
        # One checkpoint may have been under way when the record came.
        ((checkpoint, _),) = lake.commits(table)
        assert checkpoint <= before + 2
        topic.send("a,Bo,3,2024-01-03,south", "a,Bo,9,2024-01-01,west", "b,Cy,4,2024-01-01,north")
        run.wait_until_caught_up(timeout=60)
    assert rows(job, "people") == [
        ("a", "Bo", 3, "2024-01-03", "south"),
        ("b", "Cy", 4, "2024-01-01", "north"),
    ]
    assert sorted(folder.name for folder in table.glob("loc=*")) == ["loc=north", "loc=south"]


def test_verify_reads_the_topic_again_and_repairs(kafka, new_job):
    topic = kafka.topic()
    topic.send(*(f"k{number},5" for number in range(20)), "k1,4", "k2,6", "bad,record")
    unmirrored = kafka.topic()
    unmirrored.send("a,1")
    people = topic.stream("csv", PEOPLE, order_by="age", rejects="bad")
    job = new_job(commit_every="300ms", parallelism=2)
    job.write(people, "people", buckets=2)
    job.write(unmirrored.stream("csv", PEOPLE).select("id"), "ids", buckets=1)
    job.write(people.where("age > 5"), "older", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        found = job.verify()
        assert found.equal
        counts = {name: table.rows for name, table in found.tables.items()}
        assert counts == {"people": 20, "older": 1, "ids": 1, "bad": 1}
    right = rows(job, "people")
    for file in lake.data_files(job.table_path("people")):
        file.unlink()
    found = job.verify(repair=True)
    assert (found.tables["people"].missing, found.equal) == (20, True)
    assert rows(job, "people") == right

    topic.delete_before(20)
    unmirrored.delete_before(1)
    found = job.verify()
    tables = dict(found.tables)
    assert (found.equal, tables.pop("ids").compared) == (False, False)
    assert all(table.equal and "Kafka has deleted" in table.remark for table in tables.values())


def test_a_login_that_fails_is_not_repeated(kafka, new_job):
    topic = kafka.topic()
    module = "org.apache.kafka.common.security.plain.PlainLoginModule"
    for jaas, words in [
        (f'{module} required username="reader" password="s3cret";', "refuses the job"),
        (f"{module} required s3cret;", "sasl.jaas.config is missing or not valid"),
    ]:
        properties = kafka.tls | {"sasl.jaas.config": jaas}
        people = hj.Kafka(kafka.secure, topic.name, "csv", PEOPLE, "id", properties=properties)
        job = new_job()
        job.write(people, "people")
        with pytest.raises(hj.Error, match=words) as refusal:
            job.submit()
        assert "s3cret" not in str(refusal.value) + repr(people)


def test_a_bundle_holds_no_password(kafka, new_job, tmp_path):
    job = new_job()
    job.write(kafka.topic().secure_stream("csv", PEOPLE), "people")
    assert list(job.bundle(tmp_path / "bundle").variables) == ["HUDIJOIN_KAFKA_1_SASL_PASSWORD"]
    shutil.rmtree(tmp_path / "bundle/jars")
    for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        assert b"s3cret" not in file.read_bytes(), file


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"topic": "absent"}, "has no topic absent"),
        ({"options": {"csv.ignore-parse-errors": True}}, "rejects="),
        ({"properties": {"auto.offset.reset": "latest"}}, "which hudijoin sets"),
    ],
)
def test_refusals_write_nothing(kafka, new_job, tmp_path, arguments, words):
    usual = {"topic": "absent", "format": "csv", "schema": PEOPLE, "key": "id"}
    job = new_job()
    job.write(hj.Kafka(kafka.address, **usual | arguments), "people")
    with pytest.raises(hj.Error, match=re.escape(words)):
        job.submit()
    assert not list(tmp_path.iterdir())


def test_canal_needs_a_zone_for_an_instant(kafka, new_job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    topic = kafka.topic()

    def script(*options):
        return scripts.load(
            CATALOG,
            f"CREATE TABLE visits ({KEY}, seen TIMESTAMP_LTZ(3)) WITH (",
            f"'connector' = 'kafka', 'topic' = '{topic.name}', 'format' = 'canal-json',",
            *options,
            f"'properties.bootstrap.servers' = '{kafka.address}',",
            "'scan.startup.mode' = 'earliest-offset');",
            hudi_table("visits", f"{KEY}, seen TIMESTAMP_LTZ(3)"),
            "INSERT INTO lake.shop.visits SELECT id, seen FROM visits;",
        )

    program = new_job()
    program.write(topic.stream("canal-json", "id INT, seen TIMESTAMP_LTZ"), "visits")
    for job in (program, script()):
        assert str(job.check()).count("TIMESTAMP_LTZ column seen") == 1
        for command in (job.plan, job.submit):
            with pytest.raises(hj.Error, match=r"TIMESTAMP_LTZ column seen.*\n.*time-zone"):
                command()
    assert list(script("'canal-json.time-zone' = 'UTC',").plan().tables) == ["visits"]
