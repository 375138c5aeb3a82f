"""Topics on a real broker: where a job starts, what it waits for and what stops it."""

import re
import shutil
import time
from datetime import datetime, timezone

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


def test_each_start_and_a_resume(kafka, new_job):
    topic = kafka.topic()
    topic.send("a,1", timestamp=1_000_000)
    topic.send("b,2", timestamp=2_000_000)
    first = new_job("first")
    first.write(topic.stream("csv", PEOPLE, group="team"), "first", buckets=1)
    catch_up(first)
    assert topic.committed("team") == 2
    topic.send("c,3", timestamp=3_000_000)

    job = new_job(commit_every="1h")
    starts = {
        "earliest": {},
        "latest": {"start": "latest"},
        "group": {"start": "group", "group": "team"},
        "timed": {"start": datetime.fromtimestamp(1500, timezone.utc)},
    }
    for name, start in starts.items():
        job.write(topic.stream("csv", PEOPLE, **start), name, buckets=1)
    catch_up(job)
    assert ["".join(row[0] for row in rows(job, name)) for name in starts] == ["abc", "", "c", "bc"]

    topic.send("d,4", "a,5")
    assert catch_up(job).resumed
    assert rows(job, "latest") == [("a", 5), ("d", 4)]
    assert rows(job, "earliest") == [("a", 5), ("b", 2), ("c", 3), ("d", 4)]


def test_latest_keeps_its_meaning_through_a_kill_before_the_first_checkpoint(kafka, cli):
    topic = kafka.topic()
    topic.send("old,0")
    (cli.folder / "job.py").write_text(
        "import hudijoin as hj\n"
        'job = hj.Job("job", warehouse="lake")\n'
        f'job.write(hj.Kafka("{kafka.address}", "{topic.name}", "csv", "{PEOPLE}", "id",'
        ' start="latest"), "people")'
    )
    submit = cli.start("submit", "job.py")
    submit.until(lambda: list(cli.folder.glob("lake.hudijoin/job/topics/*.json")), "it starts")
    submit.kill_jvm()
    assert not list(cli.folder.glob("lake.hudijoin/job/checkpoints/*/_metadata"))
    topic.send("new,1")
    assert "1 records read" in cli.run("submit", "job.py", "--until-caught-up").err
    assert hj.read_table(cli.folder / "lake/default/people").to_pylist() == [
        {"id": "new", "age": 1}
    ]


def test_catching_up_over_transactions_idle_partitions_and_new_ones(kafka, new_job):
    topic = kafka.topic(3)
    job = new_job(commit_every="300ms", parallelism=2)
    job.write(topic.stream("csv", PEOPLE), "people")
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
        assert run.status().topics[topic.name].records == 6
        until(lambda: run.status().activity == "idle", "it is idle")
        assert run.status().tables["people"].lag_seconds < 30


def test_a_bad_record_stops_the_job_until_it_has_a_table(kafka, new_job):
    topic = kafka.topic(2)
    topic.send("a,1", "b,old", "c,3", partition=1)

    def job(**arguments):
        job = new_job(commit_every="300ms")
        job.write(topic.stream("csv", PEOPLE, **arguments), "people")
        return job

    place = f"offset 1 of partition 1 of the topic {topic.name} has 'old' in the column age INT"
    with pytest.raises(hj.Error, match=place):
        catch_up(job())
    run = catch_up(job(rejects="bad"))
    assert rows(job(), "people") == [("a", 1), ("c", 3)]
    assert run.status().topics[topic.name].rejected == 1
    (bad,) = hj.read_table(job().table_path("bad")).to_pylist()
    assert (bad["kafka_partition"], bad["kafka_offset"], bad["record"]) == (1, 1, b"b,old")
    assert "'old' in the column age" in bad["cause"]


def test_records_that_were_deleted_unread_and_a_topic_that_was_made_anew(kafka, new_job):
    topic = kafka.topic()
    topic.send("a,1")
    job = new_job()
    job.write(topic.stream("csv", PEOPLE), "people")
    catch_up(job)
    topic.send("b,2", "c,3", "d,4")
    topic.delete_before(3)
    with pytest.raises(
        hj.Error, match=r"deleted the offsets 1 to 2 of partition 0 .*\n.*--rebuild"
    ):
        job.submit()
    catch_up(job, rebuild=True)
    assert rows(job, "people") == [("d", 4)]

    kafka.admin.delete_topics([topic.name])[topic.name].result(60)
    until(lambda: topic.name not in kafka.admin.list_topics(timeout=30).topics, "it is gone")
    kafka.topic(name=topic.name).send(*["e,5"] * 9)
    with pytest.raises(hj.Error, match="another of that name"):
        job.submit()


def test_offsets_that_held_no_record_are_no_loss(kafka, new_job):
    topic = kafka.topic()
    topic.transaction("a,1", commit=True)
    topic.transaction("never,0", "never,0", commit=False)
    until(lambda: topic.end() == 5, "both markers are written")
    job = new_job()
    job.write(topic.stream("csv", PEOPLE, group="marked"), "people", buckets=1)
    catch_up(job)
    assert topic.committed("marked") == 5
    topic.send("b,2")
    topic.delete_before(5)
    assert catch_up(job).resumed
    assert rows(job, "people") == [("a", 1), ("b", 2)]

    topic.transaction("c,3", commit=True)
    topic.delete_before(7)
    with pytest.raises(hj.Error, match="deleted the offsets 6 to 6"):
        job.submit()


def test_state_that_has_no_rows_takes_them_from_the_mirror(kafka, new_job):
    """A topic that is read as JSON saves what format 1 saved for any: a stamp for each key."""
    topic = kafka.topic()
    unavailable = "__debezium_unavailable_value"

    def send(op, ids, version, body):
        images = [{"id": id, "version": version, "body": body.format(id)} for id in ids]
        topic.send(*(image | {"op": op, "after": image} for image in images))

    def job(format):
        job = new_job(parallelism=2)
        schema = "id INT, version INT, body STRING"
        job.write(topic.stream(format, schema, order_by="version"), "notes", buckets=1)
        return job

    send("c", range(8), 1, "old {}")
    catch_up(job("json"))
    send("u", [0], 2, "new")
    send("u", range(8), 3, unavailable)
    assert catch_up(job("debezium-json")).resumed
    right = [(0, 3, "new"), *((id, 3, f"old {id}") for id in range(1, 8))]
    assert rows(job("json"), "notes") == right

    topic.delete_before(9)
    assert job("debezium-json").verify().equal
    send("u", [9], 3, unavailable)
    with pytest.raises(hj.Error, match=r"offset 17 .* placeholder in the column body"):
        catch_up(job("debezium-json"))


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
        with pytest.raises(hj.Error, match=f"Kafka at {own.address} gave no answer"):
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
    people = topic.stream("csv", PEOPLE, order_by="age", rejects="bad")
    job = new_job(commit_every="300ms", parallelism=2)
    job.write(people, "people", buckets=2)
    job.write(people.where("age > 5"), "older", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        found = job.verify()
        assert found.equal
        counts = {name: table.rows for name, table in found.tables.items()}
        assert counts == {"people": 20, "older": 1, "bad": 1}
    right = rows(job, "people")
    for file in job.table_path("people").glob(".*.log.*"):
        file.unlink()
    found = job.verify(repair=True)
    assert (found.tables["people"].missing, found.equal) == (20, True)
    assert rows(job, "people") == right

    topic.delete_before(20)
    tables = job.verify().tables
    assert all(table.equal and "Kafka has deleted" in table.remark for table in tables.values())
    unmirrored = new_job("other")
    unmirrored.write(topic.stream("csv", "id STRING, age STRING").select("id"), "ids", buckets=1)
    catch_up(unmirrored)
    topic.delete_before(22)
    found = unmirrored.verify()
    assert (found.equal, found.tables["ids"].compared) == (False, False)


def test_tls_and_sasl_with_a_secret_that_is_never_stored(kafka, new_job, tmp_path, monkeypatch):
    topic = kafka.topic()
    topic.send("a,1")
    tls = {
        "security.protocol": "SASL_SSL",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": kafka.certificate,
        "sasl.mechanism": "PLAIN",
    }

    def job(login):
        job = new_job()
        people = hj.Kafka(kafka.secure, topic.name, "csv", PEOPLE, "id", properties=tls | login)
        assert "s3cret" not in repr(people)
        job.write(people, "people")
        return job

    module = "org.apache.kafka.common.security.plain.PlainLoginModule"
    for jaas, words in [
        (f'{module} required username="reader" password="s3cret";', "refuses the job"),
        (f"{module} required s3cret;", "sasl.jaas.config is missing or not valid"),
    ]:
        with pytest.raises(hj.Error, match=words) as refusal:
            job({"sasl.jaas.config": jaas}).submit()
        assert "s3cret" not in str(refusal.value)

    monkeypatch.setenv("KAFKA_PASSWORD", broker.PASSWORD)
    right = job({"sasl.username": "reader", "sasl.password": hj.env("KAFKA_PASSWORD")})
    run = catch_up(right)
    assert rows(right, "people") == [("a", 1)]
    literal = job({"sasl.username": "reader", "sasl.password": broker.PASSWORD})
    assert list(literal.bundle(tmp_path / "bundle").variables) == ["HUDIJOIN_KAFKA_1_SASL_PASSWORD"]
    shutil.rmtree(tmp_path / "bundle/jars")
    for file in [run.log_path, *filter(lambda path: path.is_file(), tmp_path.rglob("*"))]:
        assert b"s3cret" not in file.read_bytes(), file


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"topic": "absent"}, "has no topic absent"),
        ({"schema": "id STRING, age"}, "schema that Flink SQL does not accept"),
        ({"schema": "id STRING, tags ARRAY<INT>"}, "declare it STRING"),
        ({"key": "uuid"}, "column uuid, which is not in its schema"),
        ({"options": {"field-delimiter": "||"}}, "give one character"),
        ({"options": {"csv.ignore-parse-errors": True}}, "rejects="),
        ({"options": {"delimiter": ";"}}, "field-delimiter"),
        ({"properties": {"auto.offset.reset": "latest"}}, "which hudijoin sets"),
        ({"properties": {"fetch.max.byte": 1}}, "does not know"),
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
