"""After DDL that the docs call harmless, the same job resumes, and goes on from its saved state."""

import pytest

import hudijoin as hj
from support import scripts
from support.database import assert_same_rows, assert_verified
from support.polling import catch_up, until
from support.scripts import CATALOG, KEY, hudi_table, mysql_table

pytestmark = pytest.mark.slow

TABLES = """
CREATE TABLE o (id INT PRIMARY KEY, cid INT, v SMALLINT, w INT, updated_at INT);
CREATE TABLE c (id INT PRIMARY KEY, name VARCHAR(9), tag INT);
CREATE TABLE r (id INT PRIMARY KEY, code INT UNIQUE, flag BOOLEAN, spare INT, KEY (spare));
INSERT o VALUES (1, 1, 10, 100, 5), (2, 2, 20, 200, 6), (3, 1, 30, 300, 7), (4, 3, 40, 400, 8);
INSERT c VALUES (1, 'ann', 10), (2, 'bob', 20), (3, 'cy', 99);
INSERT r VALUES (1, 7, TRUE, 0), (2, 8, FALSE, 0)
"""
WHILE_RUNNING = "ALTER TABLE o MODIFY w INT AFTER id; ALTER TABLE c ADD UNIQUE (tag)"
WHILE_STOPPED = """
ALTER TABLE o MODIFY v INT FIRST, ADD `unit price` INT AFTER id;
ALTER TABLE c ADD updated_at INT DEFAULT 1 AFTER id, MODIFY name TEXT AFTER tag;
ALTER TABLE r DROP spare, MODIFY flag DOUBLE
"""
# Most of them are joined to rows that only the saved state has.
CHANGES = """
UPDATE c SET name = 'anne' WHERE id = 1; UPDATE c SET tag = 30 WHERE id = 3;
DELETE FROM c WHERE id = 2; UPDATE o SET v = 100000, cid = 3 WHERE id = 3;
INSERT o (id, cid, v, w) VALUES (5, 1, 10, 500); UPDATE r SET code = 9 WHERE id = 1
"""
ORDER = "o.id, cid, v, w, o.updated_at"
WIDE = f"SELECT {ORDER}, name, tag FROM o JOIN c ON c.id = cid"
PAIR = "SELECT o.id, v, name FROM o JOIN c ON tag = v"


def alter_and_resume(db, job, refilled=(), ready=lambda status: True):
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        until(lambda: ready(run.status()), "the first run is ready")
        db.run(WHILE_RUNNING)
        run.wait_until_caught_up(timeout=60)
    db.run(WHILE_STOPPED)
    actions = {name: table.action for name, table in job.plan().tables.items()}
    assert actions == dict.fromkeys(actions, "resume") | dict.fromkeys(refilled, "refill")
    db.run(CHANGES)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=45)
    assert {table.action for table in job.plan().tables.values()} == {"resume"}
    assert_verified(job)
    return run


def assert_equals(db, sql, path):
    """The table named pair must have kept its own key."""
    rows = hj.read_table(path).drop_columns(["_key"] if path.name == "pair" else [])
    assert_same_rows(rows.to_pylist(), db.query(sql), path.name)


def test_a_job_in_python(db, new_job):
    db.run(TABLES)
    job = new_job(commit_every="300ms")
    o, c = db["o"], db["c"]
    named = db["r"].select("code", twice="2 * spare").select("code")
    streams = {
        "o": (o, f"SELECT {ORDER} FROM o"),
        "c": (c, "SELECT * FROM c"),
        "named": (c.select("id", "name", "tag"), "SELECT id, name, tag FROM c"),
        "codes": (named, "SELECT id, code FROM r"),
        "wide": (o.join(c, {"cid": "id"}), WIDE),
        "mirrored": (job.read("o").join(job.read("c"), {"cid": "id"}), WIDE),
        "retiring": (o.join(c, {"cid": "id"}, ttl="200ms"), WIDE),
        "pair": (o.select("v").join(c, {"v": "tag"}, take="name"), PAIR),
    }
    for name, (stream, _) in streams.items():
        job.write(stream, name, buckets=1, compaction=False)

    run = alter_and_resume(db, job, ["c"], lambda status: status.tables["retiring"].retired == 4)

    for name, (_, sql) in streams.items():
        assert_equals(db, sql, job.table_path(name))
    assert run.status().tables["retiring"].repaired > 0
    notices = "\n".join(run.notices)
    assert f"Table wide leaves out the new column updated_at of {db.name}.c." in notices
    assert f"Table o leaves out the new column unit price of {db.name}.o." in notices


def test_a_script(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    db.run(TABLES)
    orders = f"{KEY}, cid INT, v SMALLINT, w INT, updated_at INT"
    queries = {
        "o": (orders, "SELECT * FROM o", f"SELECT {ORDER} FROM o"),
        "wide": (f"{orders}, name STRING, tag INT", WIDE, WIDE),
        # A unique column keeps its source's type, and any other is cast.
        "codes": (f"{KEY}, code BIGINT", *2 * ["SELECT id, code FROM r"]),
        "tags": (f"{KEY}, tag BIGINT", *2 * ["SELECT id, tag FROM c"]),
        "pair": (
            "id INT, cid INT, PRIMARY KEY (id, cid) NOT ENFORCED",
            *2 * ["SELECT o.id, c.id AS cid FROM o JOIN c ON tag = v"],
        ),
    }
    lines = [
        CATALOG,
        mysql_table("o", orders),
        mysql_table("c", f"{KEY}, name STRING, tag INT"),
        mysql_table("r", f"{KEY}, code INT, flag BOOLEAN, spare INT"),
        *(hudi_table(name, columns) for name, (columns, *_) in queries.items()),
        "EXECUTE STATEMENT SET BEGIN",
        *(f"INSERT INTO lake.shop.{name} {query};" for name, (_, query, _) in queries.items()),
        "END;",
    ]
    job = scripts.load(scripts.pointed_at(db, "\n".join(lines)))

    run = alter_and_resume(db, job)

    for name, (*_, sql) in queries.items():
        assert_equals(db, sql, job.table_path(name))
    assert any("Column spare of table r has changed" in notice for notice in run.notices)
    db.run("ALTER TABLE r DROP INDEX code")
    assert job.plan().tables["codes"].action == "resume"


def test_a_table_that_reads_a_topic_goes_on_without_a_new_column(db, kafka, new_job):
    db.run(TABLES)
    topic = kafka.topic()
    topic.send("1,1", "2,2")
    job = new_job()
    job.write(topic.stream("csv", "id INT, cid INT").join(db["c"], {"cid": "id"}), "wide")
    catch_up(job)
    db.run("ALTER TABLE c ADD note INT DEFAULT 1; UPDATE c SET name = 'anne' WHERE id = 1")
    run = catch_up(job)
    assert any("leaves out the new column note" in notice for notice in run.notices)
    db.assert_equals("SELECT id, id AS cid, name, tag FROM c WHERE id <= 2", job.table_path("wide"))
