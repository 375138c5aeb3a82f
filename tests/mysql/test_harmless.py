"""After DDL that the docs call harmless, the same job resumes, and goes on from its saved state."""

import pytest

from support import scripts
from support.polling import catch_up, until
from support.scripts import CATALOG, KEY, hudi_table, mysql_table
from support.shared_job import CAUGHT_UP, STOPPED, SharedJob

pytestmark = pytest.mark.slow
shared = SharedJob(commit_every="500ms")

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

# What the job does not use, and changes that keep each value of what it does.
HARMLESS = [
    "ALTER TABLE t ADD first_ TEXT FIRST, ADD COLUMN (x DOUBLE, y SET('a', 'b'))",
    "ALTER TABLE t DROP spare, ADD spare BLOB AFTER id",
    "ALTER TABLE t CHANGE spare `odd, (name` DATE AFTER state /* DROP num */",
    "ALTER TABLE t MODIFY num INT NOT NULL DEFAULT 0 COMMENT 'DROP, PRIMARY KEY' FIRST",
    "ALTER TABLE t MODIFY name VARCHAR(300)",
    "ALTER TABLE t MODIFY name MEDIUMTEXT AFTER y",
    "ALTER TABLE t MODIFY state ENUM('lost', 'paid', 'new')",
    "ALTER TABLE t ADD INDEX by_num (num), ALTER x SET DEFAULT 1, COMMENT 'TRUNCATE PARTITION'",
    "DROP INDEX by_num ON t; OPTIMIZE TABLE t",
    "ALTER TABLE t DEFAULT CHARSET latin1, ENGINE = InnoDB",
    "ALTER TABLE t ADD note INT, DROP PRIMARY KEY, ADD PRIMARY KEY (id)",
    "ALTER TABLE t /*!80013 ADD INDEX ((id + 1)), */ FORCE;ALTER TABLE t MODIFY num INT AFTER note",
    "ALTER TABLE t PARTITION BY HASH (id) PARTITIONS 2",
    "CREATE TABLE t2 LIKE t; INSERT t2 SELECT * FROM t; TRUNCATE t2; RENAME TABLE t2 TO t3",
    "CREATE TRIGGER copy AFTER DELETE ON t FOR EACH ROW DELETE FROM t3; DROP TRIGGER copy",
    "SET binlog_format = STATEMENT; INSERT t3 (id) VALUES (1); SET binlog_format = ROW",
]


@shared.test("5.7", "8.4")
def test_changes_while_the_job_runs_and_while_it_is_stopped(db, part):
    db.run(
        "CREATE TABLE t (id INT PRIMARY KEY, spare INT, num SMALLINT, name VARCHAR(9),"
        " state ENUM('new', 'paid'))"
    )
    part.write(db["t"].select("num", "name", "state"), "t")

    def change(steps):
        for step in steps:
            db.run(
                f"{HARMLESS[step]}; INSERT t (id, num, name, state)"
                f" VALUES ({step}, {step}, 'é{step}', 'paid'), ({100 + step}, 0, NULL, 'new');"
                f"DELETE FROM t WHERE id = {99 + step}"
            )

    yield CAUGHT_UP
    change(range(4))
    yield CAUGHT_UP
    yield STOPPED
    change(range(4, len(HARMLESS)))
    run = yield CAUGHT_UP
    assert run.resumed
    part.assert_equals("SELECT id, num, name, state FROM t", "t")


def actions(job):
    return {name: table.action for name, table in job.plan().tables.items()}


@shared.test()
def test_each_kind_of_table_resumes_and_only_a_mirror_is_refilled(db, part):
    db.run(TABLES)
    o, c = db["o"], db["c"]
    named = db["r"].select("code", twice="2 * spare").select("code")
    streams = {
        "o": (o.select("*"), f"SELECT {ORDER} FROM o"),
        "c": (c, "SELECT * FROM c"),
        "named": (c.select("id", "name", "tag"), "SELECT id, name, tag FROM c"),
        "codes": (named, "SELECT id, code FROM r"),
        "wide": (o.join(c, {"cid": "id"}), WIDE),
        "mirrored": (part.read("o").join(part.read("c"), {"cid": "id"}), WIDE),
        "retiring": (o.join(c, {"cid": "id"}, ttl="200ms"), WIDE),
        "pair": (o.select("v").join(c, {"v": "tag"}, take="name"), PAIR),
    }
    for name, (stream, _) in streams.items():
        part.write(stream, name, compaction=False)

    run = yield CAUGHT_UP
    until(lambda: run.status().tables[part.name("retiring")].retired == 4, "the rows retire")
    db.run(WHILE_RUNNING)
    yield CAUGHT_UP
    yield STOPPED
    db.run(WHILE_STOPPED)
    planned = actions(part.job)
    assert planned == dict.fromkeys(planned, "resume") | {part.name("c"): "refill"}
    db.run(CHANGES)
    run = yield CAUGHT_UP

    assert set(actions(part.job).values()) == {"resume"}
    for name, (_, sql) in streams.items():
        part.assert_equals(sql, name)
    assert run.status().tables[part.name("retiring")].repaired > 0
    notices = "\n".join(run.notices)
    assert f"{part.name('wide')} leaves out the new column updated_at of {db.name}.c." in notices
    assert f"{part.name('o')} leaves out the new column unit price of {db.name}.o." in notices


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

    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run(WHILE_RUNNING)
        run.wait_until_caught_up(timeout=60)
    db.run(WHILE_STOPPED)
    assert set(actions(job).values()) == {"resume"}
    db.run(CHANGES)
    run = catch_up(job)

    assert run.resumed
    for name, (*_, sql) in queries.items():
        db.assert_equals(sql, job.table_path(name))
    assert any("Column spare of table r has changed" in notice for notice in run.notices)
    db.run("ALTER TABLE r DROP INDEX code")
    assert set(actions(job).values()) == {"resume"}


@shared.test()
def test_a_table_that_reads_a_topic_goes_on_without_a_new_column(db, part, kafka):
    db.run(TABLES)
    topic = kafka.topic()
    topic.send("1,1", "2,2")
    part.write(topic.stream("csv", "id INT, cid INT").join(db["c"], {"cid": "id"}), "wide")
    yield CAUGHT_UP
    yield STOPPED
    db.run("ALTER TABLE c ADD note INT DEFAULT 1; UPDATE c SET name = 'anne' WHERE id = 1")
    run = yield CAUGHT_UP
    assert f"{part.name('wide')} leaves out the new column note" in "\n".join(run.notices)
    part.assert_equals("SELECT id, id AS cid, name, tag FROM c WHERE id <= 2", "wide")
