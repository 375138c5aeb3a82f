"""What the job makes of the statements in a real binlog, tried without a job."""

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

    def give(scene, statements, table="t", used=("id", "v"), **watch):
        db.run_apart(scene)
        judge.watch("t", used, **watch)
        db.run_apart(statements)
        return judge.follow(table)

    return give


def assert_judged(verdict, words):
    """With no words, the job runs on, and has the table as the server has it."""
    if words is None:
        assert verdict["refusal"] is None
        assert differences(verdict) == {}
    else:
        assert re.search(rf"(?s){words}.*\nFix: .*--rebuild ", verdict["refusal"] or "")


def test_random_alterations(court):
    version, db, judge = court
    db.run("SET foreign_key_checks = 0; DROP DATABASE court; CREATE DATABASE court; USE court")
    outcome = ddl_run.run(db, judge, version, statements=60, seed=1)
    assert outcome.wrong == []
    assert outcome.counts["harmful", True] >= 5
    assert outcome.counts["harmless", False] >= 30


LISTS = "PARTITION BY LIST (id) (PARTITION a VALUES IN (1, 2, 3), PARTITION b VALUES IN (4))"
RANGES = "PARTITION BY RANGE (id) (PARTITION a VALUES LESS THAN MAXVALUE)"
REORGANIZE = "ALTER TABLE t REORGANIZE PARTITION a INTO "
IMPLICIT = "SET explicit_defaults_for_timestamp = OFF; "
EXPLICIT = "SET explicit_defaults_for_timestamp = ON; "
DDL = [
    (
        "INT",
        LISTS,
        REORGANIZE + "(PARTITION a VALUES IN (1))",
        "may remove rows of the partition a",
    ),
    (
        "INT",
        LISTS,
        REORGANIZE + "(PARTITION a VALUES IN (3), PARTITION c VALUES IN (9, 2, 1))",
        None,
    ),
    (
        "INT",
        RANGES,
        REORGANIZE + "(PARTITION a VALUES LESS THAN (9), PARTITION b VALUES LESS THAN MAXVALUE)",
        None,
    ),
    (
        "TIMESTAMP NULL",
        "",
        IMPLICIT + "ALTER TABLE t MODIFY v TIMESTAMP(3)",
        "changes the column v",
    ),
    ("TIMESTAMP NULL", "", IMPLICIT + "ALTER TABLE t MODIFY v TIMESTAMP(3) NULL", None),
    ("TIMESTAMP NULL", "", EXPLICIT + "ALTER TABLE t MODIFY v TIMESTAMP(3)", None),
    ("VARCHAR(9)", "", "ALTER TABLE t MODIFY v VARCHAR(30) ASCII", "changes the column v"),
    ("VARCHAR(9) CHARSET latin1", "", "ALTER TABLE t MODIFY v VARCHAR(30) ASCII", None),
    (
        "CHAR(9)",
        "",
        "SET sql_mode = PAD_CHAR_TO_FULL_LENGTH; ALTER TABLE t MODIFY v TEXT",
        "column v",
    ),
    ("INT", "", "ALTER TABLE t ADD note INT, DROP PRIMARY KEY, ADD PRIMARY KEY (id)", None),
    ("ENUM('a', 'b')", "", "SET sql_mode = ''; ALTER TABLE t MODIFY v ENUM('c', 'a', 'b')", None),
    (
        "ENUM('a', 'b')",
        "",
        "SET sql_mode = ''; ALTER TABLE t MODIFY v ENUM('A', 'a', 'b')",
        "column v",
    ),
    ("INT", "", "DROP INDEX `PRIMARY` ON t", "changes its primary key"),
    ("INT", "", "CREATE UNIQUE INDEX one USING BTREE ON t (v) COMMENT 'x' LOCK = NONE", None),
    ("INT", "", "ALTER TABLE t ENGINE = MEMORY", "outside InnoDB"),
    ("INT", "", "ALTER TABLE t CONVERT TO CHARSET DEFAULT", "whose meaning is not known"),
    (
        "INT",
        "",
        "CREATE VIEW w AS SELECT * FROM t; ANALYZE TABLE t; GRANT SELECT ON t TO court",
        None,
    ),
    (
        "INT",
        "",
        "SET binlog_format = STATEMENT; CREATE TEMPORARY TABLE t (v INT, id INT)",
        "temporary table",
    ),
]


@pytest.mark.parametrize(("column", "options", "statements", "words"), DDL)
def test_ddl(verdict, column, options, statements, words):
    assert_judged(verdict(TABLE.format(column, options), statements), words)


@pytest.mark.parametrize(
    ("statements", "stops"),
    [
        ("DROP INDEX v ON t", True),
        ("ALTER TABLE t RENAME INDEX v TO w; ALTER TABLE t DROP KEY w, ADD UNIQUE (v, x)", True),
        ("ALTER TABLE t ADD UNIQUE (v); DROP INDEX v ON t; DROP INDEX v_2 ON t", True),
        ("ALTER TABLE t ADD UNIQUE (v); DROP INDEX v ON t", False),
        ("ALTER TABLE t DROP KEY v, ADD UNIQUE again (v); DROP INDEX x ON t", False),
        ("DROP INDEX v ON t; CREATE UNIQUE INDEX again ON t (v)", False),
    ],
)
def test_the_unique_index_of_a_look_up(verdict, statements, stops):
    found = verdict(TABLE.format("INT UNIQUE, x INT UNIQUE", ""), statements, unique=["v"])
    assert_judged(found, "without the unique index on v .*DROP" if stops else None)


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


def test_foreign_keys_are_followed(verdict):
    found = verdict(
        "CREATE TABLE away.p (id INT PRIMARY KEY, k INT UNIQUE);"
        + TABLE.format("INT, a INT, b INT, FOREIGN KEY (a) REFERENCES away.p (id)", ""),
        "ALTER TABLE t ADD FOREIGN KEY (b) REFERENCES away.p (k)"
        " ON UPDATE SET NULL ON DELETE CASCADE,"
        " ADD CONSTRAINT `up` FOREIGN KEY (v) REFERENCES t (id), ADD c INT REFERENCES t (id);"
        "ALTER TABLE t DROP FOREIGN KEY t_ibfk_1; ALTER TABLE t DROP FOREIGN KEY UP;"
        "ALTER TABLE t CHANGE b d INT; ALTER TABLE away.p CHANGE k m INT; RENAME TABLE away.p TO q",
    )
    assert_judged(found, None)
    assert found["followed"]["foreignKeys"] == [
        {
            "name": "t_ibfk_2",
            "columns": ["d"],
            "parent": {"database": "court", "table": "q"},
            "parentColumns": ["m"],
            "onDelete": "CASCADE",
            "onUpdate": "SET_NULL",
        }
    ]


def test_keys_that_a_saved_layout_lacks_come_from_the_server(verdict):
    key = "FOREIGN KEY ({}) REFERENCES t (id) ON DELETE CASCADE"
    found = verdict(
        TABLE.format(f"INT, a INT UNIQUE, CONSTRAINT old {key.format('a')}, {key.format('v')}", ""),
        f"ALTER TABLE t DROP FOREIGN KEY old; ALTER TABLE t ADD b INT, ADD {key.format('b')}",
        keyless=True,
    )
    assert_judged(found, None)
    assert [each["columns"] for each in found["followed"]["foreignKeys"]] == [["v"], ["b"]]


SHAPE = "(id INT PRIMARY KEY, v TEXT, w TEXT)"
SWAP = "ALTER TABLE {} MODIFY v TEXT AFTER w;"
NEW_SHARDS = [
    (
        f"CREATE TABLE m {SHAPE}",
        "CREATE TABLE t2 LIKE m;" + SWAP.format("m") + SWAP.format("t2"),
        None,
    ),
    (
        "DO 0",
        f"CREATE TABLE m {SHAPE}; RENAME TABLE m TO n; CREATE TABLE t2 (LIKE n); DROP TABLE n;"
        + SWAP.format("t2"),
        None,
    ),
    ("DO 0", "CREATE TABLE t2 LIKE t; ALTER TABLE t2 ADD x INT FIRST", None),
    (f"CREATE TABLE away.m {SHAPE}", "CREATE TABLE t2 LIKE away.m;" + SWAP.format("away.m"), None),
    (
        f"CREATE TABLE away.m {SHAPE}",
        "CREATE TABLE t2 LIKE away.m;" + SWAP.format("t2"),
        "after away.m, whose",
    ),
    (
        "DO 0",
        f"CREATE TABLE t2 {SHAPE}; ALTER DATABASE CHARACTER SET latin1; ALTER TABLE t2 ADD x INT",
        None,
    ),
    (
        "DO 0",
        f"ALTER DATABASE court CHARSET latin1; CREATE TABLE t2 {SHAPE};"
        "ALTER DATABASE CHARACTER SET utf8mb4",
        "has the column v",
    ),
]


@pytest.mark.parametrize(("scene", "statements", "words"), NEW_SHARDS)
def test_a_new_shard_has_the_definition_of_its_time(verdict, scene, statements, words):
    found = verdict(f"CREATE TABLE t {SHAPE}; {scene}", statements, table="t2", shards=r"t\d*")
    assert_judged(found, words)


@pytest.mark.parametrize("court", ["8.4"], indirect=True)
@pytest.mark.parametrize(("form", "words"), [("ROW", None), ("STATEMENT", "says SELECT")])
def test_a_shard_that_is_created_with_rows(verdict, form, words):
    statements = f"SET binlog_format = {form}; CREATE TABLE t2 (PRIMARY KEY (id)) SELECT * FROM t"
    assert_judged(verdict(f"CREATE TABLE t {SHAPE}", statements, table="t2", shards=r"t\d*"), words)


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
    "DELETE x FROM plain JOIN t x": "wrote to court.t, so",
    "UPDATE plain, t SET t.v = NULL": "wrote to court.t, so",
    "INSERT fires VALUES (1)": "court.fires, which may have a trigger",
    "INSERT fires VALUES (1); DROP TRIGGER one": "court.fires, which may have a trigger",
    "INSERT away.fires VALUES (1)": "away.fires, which may have a trigger",
    "LOCK TABLES away.fires WRITE; INSERT away.fires VALUES (1)": "away.fires, which may have",
    "INSERT old VALUES (1)": "court.old, which may have a trigger",
    "UPDATE away.w SET v = NULL": "away.w, which may have a trigger or be a view",
    "SELECT f()": "called the stored function",
    "USE away; DO g(), court.f()": "called the stored function",
    "UPDATE plain SET v = IF(id, 1 + f (), 0)": "called the stored function f",
    "INSERT plain SELECT 1, 1 FROM old, (calls)": "read court.calls in a write",
    "DELETE FROM top": "court.top, from which foreign keys may cascade",
    "REPLACE mid SELECT id FROM top": "court.mid, from which foreign keys may cascade",
    "INSERT top VALUES (1); DELETE FROM still": None,
    "INSERT away.old VALUES (1); SELECT away.g()": None,
    "INSERT plain (id, v) VALUE (ORD('f()'), CAST(EXTRACT(DAY FROM NOW()) AS DECIMAL(9)))": None,
    "REPLACE INTO plain SELECT COUNT(*), BIT_XOR(v) FROM t FORCE INDEX (`PRIMARY`), old": None,
    "UPDATE t JOIN plain USING (id) SET plain.v = 1; DELETE p FROM plain p JOIN t": None,
    "CREATE TEMPORARY TABLE part (id INT); INSERT part SELECT id FROM t": None,
    "RENAME TABLE plain TO x, fires TO plain; INSERT plain VALUES (1)": "may have a trigger",
    "RENAME TABLE fires TO x, plain TO fires; INSERT fires VALUES (1, 1)": None,
    "DROP TRIGGER one; INSERT fires VALUES (1)": None,
}


@pytest.mark.parametrize(("statements", "words"), WRITES.items(), ids=WRITES)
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
