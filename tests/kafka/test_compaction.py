"""Compacted topics, with Kafka's own cleaner at work."""

import os
import signal
import uuid

import pytest

import hudijoin as hj
from support.polling import catch_up, until

pytestmark = [pytest.mark.kafka, pytest.mark.slow]

PEOPLE = "id STRING, age INT"
EAGER = {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
FORGETFUL = EAGER | {"delete.retention.ms": "1"}


def send(topic, *rows, **how):
    """A row that is only an id is a tombstone."""
    topic.send(*((row[0], row if "," in row else None) for row in rows), **how)


def compact(topic, offset):
    """The cleaner passes only over closed segments, and only if one is new."""

    def is_gone():
        filler = uuid.uuid4().hex
        topic.send((filler, f"{filler},0"))
        return offset not in topic.offsets()

    until(is_gone, f"compaction removes offset {offset}", timeout=60, pause=0.1)


def ages(job, name):
    rows = hj.read_table(job.table_path(name)).to_pylist()
    return {row["id"]: row["age"] for row in rows if row["age"]}


def test_a_job_resumes_unless_a_tombstone_can_be_gone(kafka, new_job, tmp_path):
    topics = {
        "idle": kafka.topic(settings=FORGETFUL),
        "patient": kafka.topic(settings=EAGER),
        "released": kafka.topic(settings=EAGER),
        "guarded": kafka.topic(settings=EAGER),
        "marked": kafka.topic(settings={"cleanup.policy": "compact", "delete.retention.ms": "1"}),
    }
    topics["guarded"].allow_only_reading()
    job = new_job()
    for name, topic in topics.items():
        send(topic, "a,1", "b,1", "c,1", "c")
        job.write(topic.secure_stream("csv", PEOPLE), name, buckets=1)
    compact(topics["idle"], 3)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=120)
        until(lambda: run.status().tables["released"].lag_seconds is not None, "the lag is known")
    # A record of format 1 has no such note. It tells only when the table last held all.
    (note,) = tmp_path.glob(f"lake.hudijoin/job/progress/*{topics['released'].name}%3Acompaction*")
    note.unlink()

    for name in ("patient", "released", "guarded"):
        send(topics[name], "a,2", "a")
        compact(topics[name], 4)
    topics["marked"].transaction(("b", "b,9"), commit=False)
    topics["marked"].transaction(("a", None), commit=True)
    send(topics["marked"], "b,1")
    assert catch_up(job).resumed
    assert [ages(job, name) for name in topics] == [{"a": 1, "b": 1}, *[{"b": 1}] * 4]

    lost = topics["idle"].end()
    send(topics["idle"], "a")
    compact(topics["idle"], lost)
    words = rf"removed offset {lost} of partition 0 .* for 1 ms .*\n.*retention.ms.*--rebuild"
    with pytest.raises(hj.Error, match=words):
        job.submit()
    # A topic is read again only for a table that is named.
    assert {table.action for table in job.plan(refill=True).tables.values()} == {"resume"}
    catch_up(job, refill="idle")
    assert "a" not in hj.read_table(job.table_path("idle"))["id"].to_pylist()


def test_a_running_job_that_falls_behind_stops_short_of_a_lost_tombstone(kafka, cli):
    topic = kafka.topic(settings=FORGETFUL)
    send(topic, "a,1", "b,1")
    (cli.folder / "job.py").write_text(
        "import hudijoin as hj\n"
        'job = hj.Job("job", warehouse="lake", commit_every="300ms")\n'
        f'people = hj.Kafka("{kafka.address}", "{topic.name}", "csv", "{PEOPLE}", "id")\n'
        'job.write(people, "people", buckets=1)'
    )
    submit = cli.start("submit", "job.py").until_following()
    os.kill(submit.jvm(), signal.SIGSTOP)
    try:
        # A fetch that was under way is answered before the tombstone comes.
        send(topic, "c,1", "c,2")
        compact(topic, 2)
        lost = topic.end()
        send(topic, "a")
        compact(topic, lost)
    finally:
        os.kill(submit.jvm(), signal.SIGCONT)
    said = submit.ends_with(1).err
    assert "2 records read" in said
    assert "it may have been a delete" in said
    job = hj.Job("job", warehouse=cli.folder / "lake")
    job.write(topic.stream("csv", PEOPLE), "people", buckets=1)
    with pytest.raises(hj.Error, match="it may have been a delete"):
        job.submit()
    catch_up(job, rebuild=True)
    rows = hj.read_table(cli.folder / "lake/default/people").to_pylist()
    assert sorted(row["id"] for row in rows if row["age"]) == ["b", "c"]
