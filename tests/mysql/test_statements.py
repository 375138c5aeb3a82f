"""What the job makes of the statements in a real binlog, tried without a job.

The rules have their cases in Java. These rest on what MySQL logs of a session, or answers.
"""

import re

import pytest

from support.database import Database
from support.judge import differences, judging
from support.workloads import ddl_run
from support.workloads.alterations import SUMMER

pytestmark = pytest.mark.slow

SERVERS = {"5.7": "server_5_7", "8.4": "server"}
TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v {}) {}"


@pytest.fixture(scope="module", params=SERVERS)
def court(request):
    with (
        Database(request.getfixturevalue(SERVERS[request.param]), "court") as db,
        judging(db) as judge,
    ):
        yield request.param, db, judge
        db.run("DROP USER court; SET foreign_key_checks = 0; DROP DATABASE court")


@pytest.fixture
def verdict(court):
    """Judges what one session does after another has set the scene. The user cannot see `away`."""
    _, db, judge = court
    db.run("SET foreign_key_checks = 0; DROP DATABASE IF EXISTS away; CREATE DATABASE away")
    db.run("DROP DATABASE court; CREATE DATABASE court; USE court")

    def give(scene, statements, table="t"):
        db.run_apart(scene)
        judge.watch("t", ["id", "v"])
        db.run_apart(statements)
        return judge.follow(table)

    return give


def assert_judged(verdict, words):
    """With no words, the job runs on, and has the table as the server has it."""
    if words is None:
        assert verdict["refusal"] is None
        assert differences(verdict) == {}
    else:
        assert re.search(rf"(?s){words}.*\nFix: .*--(refill|rebuild) ", verdict["refusal"] or "")


def test_random_alterations(court):
    version, db, judge = court
    db.run("SET foreign_key_checks = 0; DROP DATABASE court; CREATE DATABASE court; USE court")
    outcome = ddl_run.run(db, judge, version, statements=60, seed=1)
    assert outcome.wrong == []
    assert outcome.counts["harmful", True] >= 5
    assert outcome.counts["harmless", False] >= 30


LISTS = "PARTITION BY LIST (id) (PARTITION a VALUES IN (1, 2, 3), PARTITION b VALUES IN (4))"
REORGANIZE = "ALTER TABLE t REORGANIZE PARTITION a INTO (PARTITION a VALUES IN (1))"
IMPLICIT = "SET explicit_defaults_for_timestamp = OFF; ALTER TABLE t MODIFY v TIMESTAMP(3)"
PADDING = "SET sql_mode = PAD_CHAR_TO_FULL_LENGTH; ALTER TABLE t MODIFY v TEXT"
TEMPORARY = "SET binlog_format = STATEMENT; CREATE TEMPORARY TABLE t (v INT, id INT)"
EMOJI = "ENUM('{}', '{}') COLLATE utf8mb4_general_ci"
DDL = [
    (EMOJI.format(*"😀a"), "", f"ALTER TABLE t MODIFY v {EMOJI.format(*'😁a')}", "the column v"),
    ("INT", LISTS, REORGANIZE, "may remove rows of the partition a"),
    ("TIMESTAMP NULL", "", IMPLICIT, "changes the column v"),
    ("TIMESTAMP NULL", "", IMPLICIT.replace("OFF", "ON"), None),
    ("CHAR(9)", "", PADDING, "changes the column v"),
    ("VARCHAR(9) CHARSET latin1", "", "ALTER TABLE t MODIFY v VARCHAR(30) ASCII", None),
    ("INT", "", "CREATE VIEW w AS SELECT * FROM t; GRANT SELECT ON t TO court", None),
    ("INT", "", TEMPORARY, "temporary table"),
]


@pytest.mark.parametrize(("column", "options", "statements", "words"), DDL)
def test_ddl(verdict, column, options, statements, words):
    assert_judged(verdict(TABLE.format(column, options), statements), words)


@pytest.mark.parametrize(
    ("time", "change", "words"),
    [
        ("01:10", "MODIFY x BIGINT", "may shift the times in v"),
        ("01:10", "ADD INDEX (v), ADD y INT FIRST", None),
        ("02:10", "MODIFY x BIGINT", None),
    ],
)
def test_a_copy_of_a_table_in_a_zone_with_summer_time(court, verdict, time, change, words):
    scene = TABLE.format("TIMESTAMP NULL, x INT", f"; INSERT t VALUES (1, '2026-10-25 {time}', 1)")
    found = verdict(f"{SUMMER}; {scene}", f"SET time_zone = 'Summer'; ALTER TABLE t {change}")
    assert_judged(found, words)
    (row,) = court[1].query("SELECT v FROM t")
    assert (f"{row['v']:%H:%M}" == time) == (words is None)


SHAPE = "(id INT PRIMARY KEY, v TEXT, w TEXT)"


def test_a_new_shard_has_the_definition_that_its_template_had(verdict):
    swaps = "; ".join(f"ALTER TABLE {table} MODIFY v TEXT AFTER w" for table in ("m", "t2"))
    scene = f"CREATE TABLE t {SHAPE}; CREATE TABLE m {SHAPE}"
    assert_judged(verdict(scene, f"CREATE TABLE t2 LIKE m; {swaps}", table="t2"), None)


@pytest.mark.parametrize("court", ["8.4"], indirect=True)
@pytest.mark.parametrize(("form", "words"), [("ROW", None), ("STATEMENT", "says SELECT")])
def test_a_shard_that_is_created_with_rows(verdict, form, words):
    statements = f"SET binlog_format = {form}; CREATE TABLE t2 (PRIMARY KEY (id)) SELECT * FROM t"
    assert_judged(verdict(f"CREATE TABLE t {SHAPE}", statements, table="t2"), words)


# The binlog does not show how `old` was made, so it says nothing of its triggers.
SCENE = """
CREATE TABLE top (id INT PRIMARY KEY); CREATE TABLE still (id INT PRIMARY KEY);
CREATE TABLE mid (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES top (id) ON DELETE CASCADE);
CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES mid (id) ON DELETE SET NULL,
  FOREIGN KEY (id) REFERENCES still (id));
CREATE TABLE plain (id INT, v INT); CREATE TABLE fires (id INT); CREATE TABLE away.fires (id INT);
CREATE TRIGGER one AFTER INSERT ON fires FOR EACH ROW UPDATE t SET v = NULL;
CREATE TRIGGER away.two AFTER INSERT ON away.fires FOR EACH ROW UPDATE court.t SET v = NULL;
CREATE FUNCTION f() RETURNS INT DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END;
CREATE FUNCTION away.g() RETURNS INT DETERMINISTIC BEGIN DELETE FROM away.old; RETURN 1; END;
CREATE VIEW away.w AS SELECT * FROM court.t; CREATE VIEW calls AS SELECT f() AS id;
SET sql_log_bin = 0; CREATE TABLE old (id INT); CREATE TABLE away.old (id INT);
SET sql_log_bin = 1; INSERT plain VALUES (1, 1)
"""
WRITES = {
    "UPDATE plain, t SET t.v = NULL": "wrote to court.t, so",
    "INSERT fires VALUES (1); DROP TRIGGER one": "court.fires, which may have a trigger",
    "LOCK TABLES away.fires WRITE; INSERT away.fires VALUES (1)": "away.fires, which may have",
    "UPDATE away.w SET v = NULL": "away.w, which may have a trigger or be a view",
    "USE away; DO g(), court.f()": "called the stored function",
    "UPDATE plain SET v = IF(id, 1 + f (), 0)": "called the stored function f",
    "INSERT plain SELECT 1, 1 FROM old, (calls)": "read court.calls in a write",
    "DELETE FROM top": "court.top, from which foreign keys may cascade",
    "INSERT top VALUES (1); DELETE FROM still; INSERT away.old VALUES (1); SELECT away.g();"
    "INSERT plain (id, v) VALUE (ORD('f()'), CAST(EXTRACT(DAY FROM NOW()) AS DECIMAL(9)));"
    "REPLACE INTO plain SELECT COUNT(*), BIT_XOR(v) FROM t FORCE INDEX (`PRIMARY`), old;"
    "UPDATE t JOIN plain USING (id) SET plain.v = 1; DELETE p FROM plain p JOIN t;"
    "CREATE TEMPORARY TABLE part (id INT); INSERT part SELECT id FROM t": None,
    "DROP TRIGGER one; INSERT fires VALUES (1)": None,
}


@pytest.mark.parametrize(("statements", "words"), WRITES.items(), ids=lambda text: str(text)[:30])
def test_a_write_that_is_logged_as_a_statement(verdict, statements, words):
    assert_judged(verdict(SCENE, f"SET binlog_format = STATEMENT; {statements}"), words)


def test_the_grant_that_shows_a_table_to_have_no_trigger(court, verdict):
    _, db, judge = court
    checksum = "SET binlog_format = STATEMENT; REPLACE INTO away.old SELECT COUNT(*) FROM t"
    (grant,) = re.findall(r"GRANT .* ON [^,]+", verdict(SCENE, checksum)["refusal"])
    db.run(f"{grant} TO court; GRANT TRIGGER ON fires TO court")
    fire = "SET binlog_format = STATEMENT; INSERT fires VALUES (1)"
    for statements, words in {
        checksum: None,
        fire: "trigger",
        f"{fire}; DROP TRIGGER one": "trigger",
    }.items():
        judge.watch("t", ["id", "v"])
        db.run_apart(statements)
        assert_judged(judge.follow("t"), words)
    db.run("REVOKE ALL ON away.old FROM court; REVOKE ALL ON fires FROM court")
