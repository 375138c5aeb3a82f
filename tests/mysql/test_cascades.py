"""The rows that foreign keys delete and change, which MySQL leaves out of its binlog."""

from datetime import datetime, timedelta, timezone

import pytest

import hudijoin as hj
from support.database import PASSWORD, assert_same_rows
from support.shared_job import ALONE, CAUGHT_UP, STOPPED, SharedJob
from support.workloads import cascades
from support.workloads.cascades import BOTH

pytestmark = pytest.mark.slow
shared = SharedJob()

PLAIN = """
CREATE TABLE c (id INT PRIMARY KEY, name VARCHAR(9));
CREATE TABLE o (id INT PRIMARY KEY, cid INT, num INT);
INSERT c VALUES (1, 'ann'), (2, 'bob'), (3, 'cy'), (4, 'dee');
INSERT o VALUES (10, 1, 0), (11, 1, 0), (20, 2, 0), (30, 3, 0), (40, 4, 0)
"""
ADD_KEY = f"ALTER TABLE o ADD CONSTRAINT owner FOREIGN KEY (cid) REFERENCES c (id) {BOTH}"
JOIN = "SELECT o.*, name FROM o JOIN c ON c.id = o.cid"

# The type in the parent and in the child, and three values. A child's second spells its first.
KEYS = [
    ("BIGINT UNSIGNED", None, "18446744073709551615", "18446744073709551614", "7"),
    ("DECIMAL(30, 2)", None, "1234567890123456789012.5", "1234567890123456789012.51", "0"),
    ("DOUBLE", None, "1.25", "1.5", "0.1"),
    ("FLOAT", None, "1.25", "1.5", "0.5"),
    ("BIT(12)", None, "b'100000001'", "b'1'", "b'10'"),
    ("VARBINARY(9)", None, "x'00ff'", "x'00'", "x'27'"),
    ("DATE", None, "'2024-02-29'", "'0001-01-01'", "'9999-12-31'"),
    ("DATETIME(3)", None, "'2024-02-29 01:02:03.4'", "'2024-02-29'", "'2000-01-01'"),
    ("TIME", None, "'-00:30:00'", "'838:00:00'", "'00:30:00'"),
    ("ENUM('a', 'b', 'c')", None, "'c'", "'b'", "'a'"),
    ("VARCHAR(9) CHARSET latin1", None, "'é'", "'it''s'", "'x'"),
    ("VARCHAR(9) COLLATE utf8mb4_czech_ci", None, "'ch'", "'c'", "'x'"),
    ("CHAR(3) COLLATE utf8mb4_bin", "VARCHAR(9) COLLATE utf8mb4_bin", "'a'", "'b'", "'c'"),
]


def join(db):
    return db["o"].join(db["c"], on={"cid": "id"})


def test_random_statements_in_the_snapshot_and_with_a_kill(db_on, cli):
    """On the server without GTIDs, which scripts/cascade-run leaves out."""
    cascades.run(db_on("8.0"), cli, seed=2, statements=1200, kills=1, tasks=2, chunk=300)


@shared.test()
def test_once_caught_up_cascades_are_replayed_without_reading_mysql(db, part):
    db.run(
        "CREATE TABLE a (code VARCHAR(9) PRIMARY KEY);"
        "CREATE TABLE b (code VARCHAR(9), n INT, PRIMARY KEY (code, n),"
        f" FOREIGN KEY (code) REFERENCES a (code) {BOTH});"
        "CREATE TABLE t (id INT PRIMARY KEY, code VARCHAR(9), n INT, up INT,"
        f" FOREIGN KEY (code, n) REFERENCES b (code, n) {BOTH},"
        " FOREIGN KEY (up) REFERENCES t (id) ON DELETE SET NULL);"
        "INSERT a VALUES ('e'), ('f'), ('g'); INSERT b VALUES ('É', 1), ('f', 1), ('g', 1);"
        "INSERT t VALUES (1, 'E', 1, NULL), (2, 'f', 1, 1), (3, 'g', 1, 2)"
    )
    part.write(db["t"], "t")
    part.write(db["t"].select("up"), "ups")
    run = yield CAUGHT_UP
    assert not [notice for notice in run.notices if f"{db.name}." in notice]
    with db.logging() as statements:
        for step in [
            "UPDATE b SET n = 2 WHERE code = 'e'",
            "UPDATE a SET code = 'F' WHERE code = 'f'",
            "BEGIN; UPDATE a SET code = 'x' WHERE code = 'e'; UPDATE a SET code = 'e'"
            " WHERE code = 'f'; UPDATE a SET code = 'f' WHERE code = 'x'; COMMIT",
            "SET foreign_key_checks = 0; DELETE FROM a WHERE code = 'g';SET foreign_key_checks = 1",
            "ALTER TABLE a ADD note INT FIRST; RENAME TABLE a TO top",
            "XA START 'x'; REPLACE top VALUES (1, 'f'); XA END 'x'; XA PREPARE 'x';XA COMMIT 'x'",
        ]:
            db.run(step)
            yield CAUGHT_UP
            part.assert_equals("SELECT * FROM t", "t")
            part.assert_equals("SELECT id, up FROM t", "ups")
        assert not [text for text in statements() if text.startswith("SELECT `")]
    assert db.query("SELECT id, up FROM t") == [{"id": 2, "up": None}, {"id": 3, "up": 2}]


@shared.test("5.7")
def test_keys_of_each_type_are_read_again_and_replayed(db, part):
    for i, (parent, child, first, second, _) in enumerate(KEYS):
        db.run(
            f"CREATE TABLE p{i} (k {parent} PRIMARY KEY); INSERT p{i} VALUES ({first}), ({second});"
            f"CREATE TABLE c{i} (k {child or parent}, n INT, PRIMARY KEY (k, n));"
            f"INSERT c{i} VALUES ({first}, 1), ({first}, 2), ({second}, 3)"
        )
        part.write(db[f"c{i}"], f"c{i}")

    def change(statement, old, new):
        for i, (_, _, *values) in enumerate(KEYS):
            db.run(statement.format(i=i, old=values[old], new=values[new]))

    def assert_equal():
        for i in range(len(KEYS)):
            rows = db.query(f"SELECT * FROM c{i}")
            for row in rows:
                if isinstance(row["k"], timedelta):
                    row["k"] //= timedelta(microseconds=1)
                elif isinstance(row["k"], datetime):
                    row["k"] = row["k"].replace(tzinfo=timezone.utc)
            assert_same_rows(hj.read_table(part.path(f"c{i}")).to_pylist(), rows, KEYS[i][0])

    yield CAUGHT_UP
    yield STOPPED
    move = "UPDATE p{i} SET k = {new} WHERE k = {old}"
    change(f"ALTER TABLE c{{i}} ADD FOREIGN KEY (k) REFERENCES p{{i}} (k) {BOTH}", 0, 0)
    change(move, 0, 2)
    yield CAUGHT_UP
    assert_equal()
    change(move, 2, 0)
    change("DELETE FROM p{i} WHERE k = {old}", 1, 1)
    yield CAUGHT_UP
    assert_equal()
    assert {len(db.query(f"SELECT n FROM c{i}")) for i in range(len(KEYS))} == {2}


@shared.test()
def test_a_key_counts_from_when_it_is_added_until_it_is_dropped(db, part):
    db.run(PLAIN)
    part.write(db["o"].select("num"), "nums")
    part.write(join(db), "wide")

    def follow(*steps):
        for step in steps:
            db.run(step)
            yield CAUGHT_UP
            part.assert_equals("SELECT id, num FROM o", "nums")
            part.assert_equals(JOIN, "wide")

    yield from follow(
        "DO 0",
        f"{ADD_KEY}; DELETE FROM c WHERE id = 2; UPDATE c SET id = 5 WHERE id = 1",
        "INSERT c VALUES (2, 'back'); UPDATE c SET id = 6 WHERE id = 5",
    )
    # Its state must not bring back a row that verify has found gone.
    yield ALONE
    db.run("SET sql_log_bin = 0; DELETE FROM o WHERE id = 11; SET sql_log_bin = 1")
    assert part.job.verify(repair=True).tables[part.name("nums")].extra == 1
    yield from follow(
        "DO 0",
        "UPDATE c SET id = 7 WHERE id = 6",
        "ALTER TABLE o DROP FOREIGN KEY owner; DELETE FROM c WHERE id = 3",
    )


@shared.test()
def test_without_a_mirror_only_rows_that_went_unread_need_a_refill(db, part):
    db.run(PLAIN)
    part.write(join(db), "wide")
    for step in ["DO 0", f"{ADD_KEY}; UPDATE c SET id = 5 WHERE id = 1", "DELETE FROM c LIMIT 1"]:
        db.run(step)
        yield CAUGHT_UP
        part.assert_equals(JOIN, "wide")
    run = yield ALONE
    assert not run.status().history
    # The lock keeps the job from reading o before the delete.
    db.run_apart(
        "LOCK TABLES o WRITE, c WRITE;"
        f"ALTER TABLE o DROP FOREIGN KEY owner; {ADD_KEY}; DELETE FROM c LIMIT 1"
    )
    yield CAUGHT_UP
    part.assert_equals(JOIN, "wide")
    (event,) = run.status().history
    assert (event.tables, "may have removed rows" in event.reason) == ([part.name("wide")], True)


@shared.test()
def test_a_chain_that_was_made_and_altered_while_the_job_was_stopped(db, part):
    db.run(
        f"{PLAIN}; CREATE TABLE top (id INT PRIMARY KEY);"
        "ALTER TABLE c DROP PRIMARY KEY, ADD UNIQUE (id), ADD top INT; UPDATE c SET top = id;"
        "INSERT top SELECT id FROM c"
    )
    part.write(db["o"], "o")
    yield CAUGHT_UP
    yield STOPPED
    db.run(
        f"{ADD_KEY}; ALTER TABLE c ADD FOREIGN KEY (top) REFERENCES top (id) {BOTH};"
        "DELETE FROM top WHERE id = 1; UPDATE c SET id = 5 WHERE id = 2;"
        "ALTER TABLE top ADD note TEXT FIRST; ALTER TABLE c MODIFY id INT NOT NULL AFTER top"
    )
    for step in ["DO 0", "DELETE FROM top WHERE id = 2"]:
        db.run(step)
        yield CAUGHT_UP
        part.assert_equals("SELECT * FROM o", "o")
    assert len(db.query("SELECT * FROM o")) == 2


@shared.test()
def test_a_generated_column_follows_the_key_that_it_reads(db, part):
    db.run(f"{PLAIN}; {ADD_KEY}; ALTER TABLE o ADD twice INT AS (cid * 2)")
    part.write(db["o"], "o")
    yield CAUGHT_UP
    db.run("UPDATE c SET id = 5 WHERE id = 1; DELETE FROM c WHERE id = 2")
    yield CAUGHT_UP
    part.assert_equals("SELECT * FROM o", "o")


@shared.test()
def test_an_accepted_key_is_not_followed_until_that_is_withdrawn(db, part):
    db.run(f"{PLAIN}; {ADD_KEY}")
    part.write(hj.MySQL(db.url, PASSWORD, accept_cascades=["owner"])["o"], "o")
    yield CAUGHT_UP
    db.run("DELETE FROM c WHERE id = 1; UPDATE c SET id = 5 WHERE id = 2")
    yield CAUGHT_UP
    assert len(hj.read_table(part.path("o"))) == 5

    yield STOPPED
    part.write(db["o"], "o")
    run = yield CAUGHT_UP
    assert run.resumed
    part.assert_equals("SELECT * FROM o", "o")


@shared.test()
def test_a_new_shard_brings_its_key(db, part):
    shard = (
        "CREATE TABLE o_{0} (id INT PRIMARY KEY, cid INT, FOREIGN KEY (cid) REFERENCES c (id) {1});"
        "INSERT o_{0} VALUES (1, 1), (2, 2)"
    )
    db.run(f"{PLAIN}; {shard.format(1, BOTH)}")
    part.write(db.source.shards(r"o_\d").join(db["c"], {"cid": "id"}, "left"), "wide")
    yield CAUGHT_UP
    db.run(f"{shard.format(2, BOTH)}; DELETE FROM c WHERE id = 1")
    yield CAUGHT_UP
    assert hj.read_table(part.path("wide"))["name"].to_pylist() == ["bob", "bob"]


def test_check_asks_for_the_grants_of_a_chain_and_of_no_other_table(db, new_job):
    db.run(
        "CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE aside (id INT PRIMARY KEY);"
        "CREATE TABLE b (id INT PRIMARY KEY, a INT, aside INT,"
        f" FOREIGN KEY (a) REFERENCES a (id) {BOTH},"
        " FOREIGN KEY (aside) REFERENCES aside (id) ON UPDATE CASCADE);"
        f"CREATE TABLE t (id INT PRIMARY KEY, b INT, FOREIGN KEY (b) REFERENCES b (id) {BOTH});"
        f"REVOKE SELECT ON {db.name}.* FROM {db.name}; GRANT SELECT ON t TO {db.name}"
    )
    job = new_job()
    job.write(db["t"], "t")
    sparing = new_job()
    sparing.write(hj.MySQL(db.url, PASSWORD, accept_cascades=True)["t"], "t")
    assert sparing.check().ok
    for table in "ba":
        (problem,) = job.check().problems
        grant = f"GRANT SELECT ON `{db.name}`.`{table}` TO `{db.name}`@`%`"
        assert grant in problem.fix
        db.run(grant)
    result = job.check()
    assert (result.problems, result.warnings) == ([], [])
