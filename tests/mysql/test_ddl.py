"""DDL on a table that a job reads is followed, or stops the job with the statement and the cure."""

import re

import pytest

import hudijoin as hj
from support import lake
from support.database import assert_verified
from support.polling import catch_up
from support.stops import assert_stops_once

pytestmark = pytest.mark.slow

ORDERS = """
CREATE TABLE orders (id INT PRIMARY KEY, num INT, name VARCHAR(9)) {};
CREATE TABLE other (id INT PRIMARY KEY, num INT, name VARCHAR(9));
INSERT orders VALUES (1, 1, 'a'), (20, 2, 'b'); INSERT other VALUES (1, 1, 'a')
"""
PARTITIONED = (
    "PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (9), "
    "PARTITION high VALUES LESS THAN MAXVALUE)"
)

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


@pytest.mark.parametrize("version", ["5.7", "8.4"])
def test_harmless_changes_while_the_job_runs_and_while_it_is_stopped(db_on, new_job, version):
    db = db_on(version)
    db.run(
        "CREATE TABLE t (id INT PRIMARY KEY, spare INT, num SMALLINT, name VARCHAR(9),"
        " state ENUM('new', 'paid'))"
    )
    job = new_job()
    job.write(db["t"].select("num", "name", "state"), "t", buckets=1)

    def change(steps):
        for step in steps:
            db.run(
                f"{HARMLESS[step]}; INSERT t (id, num, name, state)"
                f" VALUES ({step}, {step}, 'é{step}', 'paid'), ({100 + step}, 0, NULL, 'new');"
                f"DELETE FROM t WHERE id = {99 + step}"
            )

    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        change(range(4))
        run.wait_until_caught_up(timeout=60)
    change(range(4, len(HARMLESS)))
    assert catch_up(job).resumed
    db.assert_equals("SELECT id, num, name, state FROM t", job.table_path("t"))
    assert_verified(job)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("DROP TABLE IF EXISTS other, orders", "drops it"),
        ("DROP DATABASE {db}", "drops its database"),
        ("USE mysql; /* tidy */ truncate table `{db}`.orders", "empties it"),
        ("ALTER TABLE orders DROP num", "drops the column num"),
        ("ALTER TABLE orders MODIFY num DECIMAL(9,2)", "changes the column num"),
        ("ALTER TABLE orders CHANGE num x INT, ADD num INT", "changes the column num"),
        ("SET sql_mode = ''; ALTER TABLE orders MODIFY name CHAR(0)", "changes the column name"),
        ("ALTER TABLE orders CONVERT TO CHARSET latin1", "changes the column name"),
        ("ALTER TABLE orders DROP PRIMARY KEY, ADD PRIMARY KEY (id, num)", "its primary key"),
        ("ALTER TABLE orders DROP PARTITION low", "removes rows"),
        ("ALTER TABLE orders EXCHANGE PARTITION low WITH TABLE other", "replaces rows"),
    ],
)
def test_destructive_changes(db, new_job, statement, words):
    db.run(ORDERS.format(PARTITIONED))
    job = new_job()
    job.write(db["orders"], "copy", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run(statement.format(db=db.name))
        assert_stops_once(run, rf"(?s){db.name}.orders met .*{re.escape(words)}.*--rebuild copy`")
    assert len(hj.read_table(job.table_path("copy"))) == 2


def test_a_change_to_what_a_generated_column_is_made_from(db, new_job):
    db.run(
        "CREATE TABLE t (id INT PRIMARY KEY, price DOUBLE, twice DOUBLE AS (price * 2) STORED);"
        "INSERT t (id, price) VALUES (1, 0.25)"
    )
    job = new_job()
    job.write(db["t"].select("twice"), "t", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run("ALTER TABLE t MODIFY price INT")
        assert db.query("SELECT twice FROM t") == [{"twice": 0}]
        assert_stops_once(run, "price, which a generated column may depend on")


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_unique_index_of_a_look_up_is_dropped(db, new_job, mirrored):
    db.run(
        "CREATE TABLE o (id INT PRIMARY KEY, code INT UNIQUE); INSERT o VALUES (1, 7);"
        "CREATE TABLE c (id INT PRIMARY KEY, code INT UNIQUE, name TEXT);"
        "INSERT c VALUES (1, 7, 'a')"
    )
    job = new_job()
    if mirrored:
        job.write(db["c"].select("name", number="code"), "c", buckets=1)
    right = job.read("c") if mirrored else db["c"].select("name", number="code")
    job.write(db["o"].join(right, on={"code": "number"}, take=["name"]), "wide", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run("DROP INDEX code ON o; DROP INDEX code ON c; INSERT c VALUES (2, 7, 'b')")
        assert_stops_once(
            run, r"(?s)\.c is left without .*DROP INDEX code ON c.*JOB --rebuild wide`"
        )
    if mirrored:
        catch_up(job, rebuild=["wide"])
        assert sorted(hj.read_table(job.table_path("wide"))["name"].to_pylist()) == ["a", "b"]


def test_the_unique_index_is_dropped_under_another_jobs_mirror(db, new_job):
    db.run(
        "CREATE TABLE o (id INT PRIMARY KEY, code INT); INSERT o VALUES (1, 7);"
        "CREATE TABLE c (id INT PRIMARY KEY, code INT UNIQUE, name TEXT);"
        "INSERT c VALUES (1, 7, 'a'), (2, 8, 'b')"
    )
    mirror, job = new_job("mirror"), new_job()
    mirror.write(db["c"], "c", buckets=2)
    with mirror.submit() as mirroring:
        mirroring.wait_until_caught_up(timeout=60)
        right = job.read(path=mirror.table_path("c"))
        job.write(db["o"].join(right, on="code", take=["name"]), "wide", buckets=1)
        with job.submit() as run:
            db.run("UPDATE c SET code = 9 WHERE id = 1; UPDATE c SET code = 7 WHERE id = 2")
            mirroring.wait_until_caught_up(timeout=60)
            run.wait_until_caught_up(timeout=60)
            assert hj.read_table(job.table_path("wide"))["name"].to_pylist() == ["b"]
            db.run("DROP INDEX code ON c; INSERT c VALUES (3, 7, 'c')")
            mirroring.wait_until_caught_up(timeout=60)
            assert_stops_once(run, r"(?s)lost the unique index on code.*JOB --rebuild wide`")
        catch_up(job, rebuild=["wide"])
    assert sorted(hj.read_table(job.table_path("wide"))["name"].to_pylist()) == ["b", "c"]


def test_a_trigger_in_a_session_that_logs_statements(db, new_job):
    db.run(ORDERS.format(""))
    db.run("CREATE TRIGGER counts AFTER DELETE ON other FOR EACH ROW UPDATE orders SET num = 0")
    job = new_job()
    job.write(db["orders"], "copy", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run_apart("SET binlog_format = STATEMENT; DELETE FROM other")
        assert_stops_once(run, r"(?s)STATEMENT.*other, which may have a trigger.*--rebuild copy`")


def test_a_swap_with_a_shadow_table_after_a_restart_and_its_cure(db, new_job):
    db.run(ORDERS.format(""))
    job = new_job()
    for name in ("orders", "other"):
        job.write(db[name], name, buckets=1)
    job.write(db["orders"].join(db["other"], on="id", take={"kind": "name"}), "wide", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run(
            "CREATE TABLE _orders_gho LIKE orders; ALTER TABLE _orders_gho ADD note INT FIRST;"
            "INSERT _orders_gho SELECT 7, orders.* FROM orders"
        )
        run.wait_until_caught_up(timeout=60)
    with job.submit() as run:
        db.run(
            "RENAME TABLE orders TO _orders_del, _orders_gho TO orders;"
            "UPDATE orders SET num = 9; DELETE FROM orders WHERE id = 20;"
            "INSERT other VALUES (2, 2, 'b')"
        )
        assert_stops_once(run, "(?s)renames it.*RENAME.*JOB --rebuild orders --rebuild wide`")

    kept = lake.writes(job.table_path("other"))
    catch_up(job, rebuild=["orders", "wide"])
    assert lake.writes(job.table_path("other"))[: len(kept)] == kept
    for name in ("orders", "other"):
        db.assert_equals(f"SELECT * FROM {name}", job.table_path(name))
    db.assert_equals(
        "SELECT o.*, other.name AS kind FROM orders o JOIN other USING (id)", job.table_path("wide")
    )
