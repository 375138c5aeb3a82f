"""One job reads many topics, is stopped, and resumes. Its formats' rules are tested in Java."""

from datetime import datetime, timezone
from types import SimpleNamespace

import pytest

import hudijoin as hj
from support.polling import catch_up, until
from support.servers import broker

pytestmark = [pytest.mark.kafka, pytest.mark.slow]

PEOPLE = "id STRING, age INT"
NOTES = "id INT, version INT, body STRING"
UNAVAILABLE = "__debezium_unavailable_value"
STARTS = {
    "latest": {"start": "latest"},
    "group": {"start": "group", "group": "team"},
    "timed": {"start": datetime.fromtimestamp(1500, timezone.utc)},
}


def notes(op, ids, version, body):
    """Each is a row in JSON, and also an event of Debezium."""
    images = [{"id": id, "version": version, "body": body.format(id)} for id in ids]
    return [image | {"op": op, "after": image} for image in images]


def rows(job, name):
    return sorted(tuple(row.values()) for row in hj.read_table(job.table_path(name)).to_pylist())


@pytest.fixture(scope="module")
def ran(kafka, tmp_path_factory):
    folder = tmp_path_factory.mktemp("resume")
    starts, secure, marked, stamped, toasted = (kafka.topic() for _ in range(5))

    def job_reading(format):
        job = hj.Job("job", warehouse=folder / "lake", parallelism=2)
        only = "version > 1 AND body = 'a'"
        streams = {name: starts.stream("csv", PEOPLE, **how) for name, how in STARTS.items()} | {
            "secure": secure.secure_stream("csv", PEOPLE, hj.env("KAFKA_PASSWORD")),
            "marked": marked.stream("csv", PEOPLE, group="marked"),
            "stamped": stamped.stream(format, NOTES, order_by="version"),
            "toasted": toasted.stream("debezium-json", NOTES, only=only, rejects="bad"),
        }
        for name, stream in streams.items():
            job.write(stream, name, buckets=1)
        return job

    for second, record in enumerate(["a,1", "b,2", "c,3"], start=1):
        starts.send(record, timestamp=second * 1_000_000)
    starts.commit("team", 2)
    secure.send("gone,0", "a,1")
    secure.delete_before(1)
    marked.transaction("a,1", commit=True)
    marked.transaction("never,0", "never,0", commit=False)
    until(lambda: marked.end() == 5, "both markers are written")
    stamped.send(*notes("c", range(8), 1, "old {}"))
    toasted.send({"op": "t"}, *notes("u", [2], 2, UNAVAILABLE), *notes("c", [1], 1, "a"))

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KAFKA_PASSWORD", broker.PASSWORD)
        catch_up(job_reading("json"))
        committed = [starts.committed("team"), marked.committed("marked")]

        starts.send("d,4", "a,5")
        marked.send("b,2")
        marked.delete_before(5)
        stamped.send(*notes("u", [0], 2, "new"), *notes("u", range(8), 3, UNAVAILABLE))
        stamped.send(*notes("u", [1], 0, "late"), {"ddl": "ALTER TABLE t ADD c INT"})
        for version, body in [(2, UNAVAILABLE), (3, "b"), (4, UNAVAILABLE)]:
            toasted.send(*notes("u", [1], version, body))
        job = job_reading("debezium-json")
        run = catch_up(job)
        assert run.resumed

        stamped.delete_before(9)
        verified = job.verify()

        marked.transaction("c,3", commit=True)
        marked.delete_before(7)
        kafka.admin.delete_topics([secure.name])[secure.name].result(60)
        until(lambda: secure.name not in kafka.admin.list_topics(timeout=30).topics, "it is gone")
        kafka.topic(name=secure.name).send(*["e,5"] * 9)
        with pytest.raises(hj.Error) as refusal:
            job.submit()

    counts = run.status().topics
    return SimpleNamespace(
        job=job,
        files=[run.log_path, *(path for path in folder.rglob("*") if path.is_file())],
        committed=committed,
        counts={"stamped": counts[stamped.name], "toasted": counts[toasted.name]},
        verified=verified,
        refusal=refusal.value,
    )


def test_each_start(ran):
    assert ["".join(row[0] for row in rows(ran.job, name)) for name in STARTS] == [
        "ad",
        "acd",
        "abcd",
    ]
    assert rows(ran.job, "timed") == [("a", 5), ("b", 2), ("c", 3), ("d", 4)]
    assert rows(ran.job, "secure") == [("a", 1)]


def test_offsets_that_held_no_record_are_no_loss(ran):
    assert ran.committed == [3, 5]
    assert rows(ran.job, "marked") == [("a", 1), ("b", 2)]


def test_state_that_has_no_rows_takes_them_from_the_mirror(ran):
    """A topic that is read as JSON saves what format 1 saved for any: a stamp for each key."""
    assert rows(ran.job, "stamped") == [
        (0, 3, "new"),
        *((id, 3, f"old {id}") for id in range(1, 8)),
    ]


def test_a_version_that_is_passed_over_completes_a_later_one(ran):
    assert rows(ran.job, "toasted") == [(1, 2, "a")]
    rejects = hj.read_table(ran.job.table_path("bad")).sort_by("kafka_offset")
    truncate, placeholder = rejects["cause"].to_pylist()
    assert "truncate" in truncate
    assert "placeholder in the column body" in placeholder


def test_what_gives_no_row_is_counted(ran):
    counts = [
        (each.records, each.rejected, each.skipped, each.late) for each in ran.counts.values()
    ]
    assert counts == [(19, 0, 1, 1), (6, 2, 3, 0)]


def test_verify_agrees(ran):
    assert ran.verified.equal
    remarked = {name for name, table in ran.verified.tables.items() if table.remark}
    assert remarked == {"marked", "stamped"}


def test_records_that_were_deleted_unread_and_a_topic_that_was_made_anew(ran):
    for words in ("deleted the offsets 6 to 6 of partition 0", "another of that name", "--rebuild"):
        assert words in str(ran.refusal)


def test_a_secret_is_never_stored(ran):
    for file in ran.files:
        assert b"s3cret" not in file.read_bytes(), file
