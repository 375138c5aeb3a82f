"""A job that could not be kept exact is refused, with the reason, and writes nothing."""

import pytest

import hudijoin as hj
from support.database import Database


@pytest.fixture(scope="module")
def shop(server):
    with Database(server, "planning") as db:
        db.run(
            "CREATE TABLE orders (id INT PRIMARY KEY, cid INT, code VARCHAR(5), note TEXT);"
            "CREATE TABLE customer (id INT PRIMARY KEY, name TEXT, NOTE TEXT);"
            "CREATE TABLE coupon (code VARCHAR(5) COLLATE utf8mb4_tr_0900_ai_ci PRIMARY KEY);"
            "CREATE TABLE spaced (id INT PRIMARY KEY, `unit price` INT);"
            "CREATE VIEW recent AS SELECT id FROM orders"
        )
        yield db


def with_customer(shop, **arguments):
    arguments = {"on": {"cid": "id"}, "take": ["name"]} | arguments
    return shop["orders"].join(shop["customer"], **arguments)


@pytest.mark.parametrize(
    ("stream", "words"),
    [
        (lambda s: with_customer(s, take=None), "two columns named NOTE"),
        (lambda s: with_customer(s, take=["phone"]), "column phone, which its right side"),
        (lambda s: with_customer(s, on={"code": "id"}), "cannot be done exactly"),
        (lambda s: with_customer(s, ttl="1d"), 'no mirror .*\n.*on_stale="report"'),
        (
            lambda s: s["customer"].join(s["orders"], on={"id": "cid"}, take=[], ttl="1d"),
            "not unique on .*\n.*the many side on the left",
        ),
        (lambda s: with_customer(s, how="full", ttl="1d"), "is a full join"),
        (
            lambda s: s["coupon"].join(s["coupon"], on="code", take=[]),
            'tr_0900_ai_ci.*\n.*"binary"',
        ),
        (lambda s: s["orders"].select("id", "phone"), "column phone, which its input"),
        (lambda s: s["orders"].select(twice="2 * phone"), "Unknown identifier 'phone'"),
        (lambda s: s["orders"].select(id="cid + 1"), "The key is always kept"),
        (lambda s: s["orders"].select(top="MAX(cid)"), "MAX.*\\n.*without aggregates"),
        (lambda s: s["orders"].select(seen="now()"), "uses NOW"),
        (lambda s: s["orders"].select(both="ARRAY[id, cid]"), "a table cannot hold"),
        (lambda s: s["orders"].where("cid + 1"), "is INT, not BOOLEAN"),
        (lambda s: s["orders"].where('code = "a"'), "in single quotes"),
        (lambda s: s["orders"].where("id = 1; DROP TABLE orders"), "does not accept"),
        (
            lambda s: with_customer(s, ttl="1d", on_stale="report").join(
                s["customer"], on="id", take=[], ttl="2d"
            ),
            "TTL that differs",
        ),
        (lambda s: s["spaced"], "column named 'unit price'"),
        (lambda s: s["recent"], "is a view"),
    ],
)
def test_streams(shop, new_job, tmp_path, stream, words):
    job = new_job()
    job.write(stream(shop), "out")
    with pytest.raises(hj.Error, match=words):
        job.submit()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("job_options", "write", "words"),
    [
        ({}, {"key": "cid"}, r"asks for the key \[cid\]"),
        ({}, {"options": {"hoodie.compact.inline": True}}, "could make the table wrong"),
        ({}, {"options": {"hoodie.keep.min.comits": 5}}, "misspelt"),
        ({}, {"options": {"hoodie.keep.min.commits": "few"}}, "to 'few'"),
        ({}, {"options": {"hoodie.keep.min.commits": 40}}, "not above"),
        ({}, {"options": {"hoodie.parquet.compression.codec": "lzo"}}, "gzip"),
        ({"execution.checkpointing.unaligned.enabled": True}, {}, "is set by hudijoin"),
        ({"taskmanager.memory.managd.size": "1g"}, {}, "Flink has no option"),
        ({"taskmanager.memory.managed.size": "much"}, {}, "cannot be 'much'"),
    ],
)
def test_options(shop, new_job, tmp_path, job_options, write, words):
    job = new_job(options=job_options)
    job.write(shop["orders"], "out", **write)
    with pytest.raises(hj.Error, match=words):
        job.submit()
    assert not list(tmp_path.iterdir())


def test_a_table_that_nothing_writes_or_that_feeds_itself(new_job):
    job = new_job()
    job.write(job.read("b"), "a")
    with pytest.raises(hj.Error, match="does not write it, and there is no Hudi table"):
        job.submit()
    job.write(job.read("a"), "b")
    with pytest.raises(hj.Error, match="made from itself"):
        job.submit()


def test_a_folder_with_files_of_another_tool(shop, new_job):
    job = new_job()
    job.write(shop["orders"], "out")
    theirs = job.table_path("out") / "data.parquet"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("theirs")
    with pytest.raises(hj.Error, match="files that hudijoin did not write"):
        job.submit()
    assert list(theirs.parent.iterdir()) == [theirs]
