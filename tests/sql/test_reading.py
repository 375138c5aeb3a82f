"""What a script comes to, and what is said of it. Nothing here connects to a server."""

import re
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

import pytest

import hudijoin as hj
from hudijoin import sql
from hudijoin.api.stream import Group, Join, Latest, inputs
from support.command import ROOT
from support.scripts import CATALOG, KEY, hudi_table, kafka_table, load, mysql_table

pytestmark = pytest.mark.sql

EXAMPLE = (ROOT / "examples/orders_wide.sql").read_text()
ORDERS = mysql_table("o", f"{KEY}, cid INT, note STRING")
CUSTOMERS = mysql_table("c", f"{KEY}, name STRING")
OUT = hudi_table("t", f"{KEY}, v STRING")
COPY = "INSERT INTO lake.shop.t SELECT id, note FROM o;"
JOIN = "INSERT INTO lake.shop.t SELECT {} o.id, name FROM o JOIN c ON o.cid = c.id;"
NUMBER = "ROW_NUMBER() OVER (PARTITION BY name ORDER BY id DESC)"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shop(*lines):
    """The given lines start at line 5."""
    return load(CATALOG, ORDERS, CUSTOMERS, OUT, *lines)


def writes(job):
    """Without their line numbers."""
    return [replace(write, declared=None) for write in job._definition().writes]


def first(job, kind):
    stream = writes(job)[0].stream
    while not isinstance(stream, kind):
        stream = stream.input
    return stream


def topic(job):
    (found,) = inputs(writes(job)[0].stream)
    return found


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("  ", "\t").replace("\n", " \n").encode(),
        lambda text: text.rstrip(";\n").encode(),
        lambda text: (text + "-- the end").encode(),
        lambda text: text.replace(";\n", "; -- 订单; it's «так» 🙂\n/* 宽表;\n' */\n").encode(),
        lambda text: re.sub("CREATE|TABLE|INSERT INTO|JOIN", lambda m: m[0].lower(), text).encode(),
        lambda text: text.replace("lake.shop.orders", "`lake`.`shop`.`orders`").encode(),
        lambda text: re.sub("SET '(.*)' = '(.*)'", r"set \1=\2", text).encode(),
    ],
)
def test_files_as_they_are_saved(save):
    Path("clean.sql").write_text(EXAMPLE)
    Path("saved.sql").write_bytes(save(EXAMPLE))
    clean, saved = sql.load("clean.sql"), sql.load("saved.sql")
    assert [write.name for write in writes(clean)] == ["orders", "product", "wide"]
    assert writes(saved) == writes(clean)
    assert (saved.name, saved._definition().commit_every_millis) == ("saved", 2000)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (EXAMPLE.encode("utf-16"), "line 1: The file is not in UTF-8"),
        (EXAMPLE.encode("utf-16-le"), "line 1: The file has a NUL character"),
        ("\n\n-- 订单\n".encode("gbk"), "line 3: The file is not in UTF-8"),
        (b"", "has no INSERT"),
        (b"-- nothing yet\n", "has no INSERT"),
        ("\nSET \u2018a\u2019 = 'b';".encode(), r"line 2: .* U\+2018 LEFT SINGLE QUOTATION MARK"),
        ("USE\u00a0shop;".encode(), r"line 1: .* U\+00A0 NO-BREAK SPACE"),
        ("\nUSE shop\uff1b\nUSE shop;".encode(), r"line 2: .* U\+FF1B FULLWIDTH SEMICOLON"),
        (b"\n\x1b[32mUSE\x1b[0m shop;", r"line 2: .* U\+001B ESCAPE"),
        (b"USE shop;\n# why\nUSE shop;", "line 2: .*\n.*start a comment with --"),
        (b'\nSET "a" = "b";', "line 2: .*\n.*'single quotes'"),
        (b"USE shop\nUSE shop;", "line 2: .*\n.*semicolon"),
        (b"CREATE TABLE t (\nid INT,\nuser STRING);", "line 3: .*\n.*`backticks`"),
        (b"\nCREATE TABLE t (id INT) WITH (\n\n", "line 2: The script ends in the middle"),
        (b"SELECT " + b"(" * 9000, "line 1: The script nests too deeply"),
        (b"\nUSE ${DATABASE};", r"line 2: .*\n.*use \$\{NAME\} only within the quotes"),
        (b"CREATE TABLE t (id INT) WITH (\n'password' = 'a's3cret');", "line 2: .* column 17"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value[:30],
)
def test_files_that_cannot_be_read(content, words):
    Path("job.sql").write_bytes(content)
    with pytest.raises(hj.Error, match=f"^job.sql.*{words}") as refusal:
        sql.load("job.sql")
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    "lines",
    [
        ["USE CATALOG lake; USE shop; INSERT INTO t SELECT id, note", "FROM {full}.o;"],
        ["USE lake.shop; INSERT INTO shop.t SELECT {full}.o.id, o.note FROM {full}.o;"],
        ["CREATE DATABASE lake.shop; CREATE DATABASE other;", COPY],
        ["BEGIN STATEMENT SET;", COPY, "END;"],
        ["EXECUTE STATEMENT SET BEGIN", COPY, "END;"],
        ["INSERT INTO lake.shop.t (v, id) SELECT note, id FROM o;"],
        ["INSERT INTO lake.shop.t (SELECT id AS a, note b FROM o);"],
        ["INSERT INTO lake.shop.t SELECT x.* FROM (SELECT id, note FROM o) AS x;"],
        ["INSERT INTO lake.shop.t WITH x AS (SELECT * FROM o) SELECT id, note FROM x;"],
        ["CREATE VIEW x (a, b) AS SELECT id, note FROM o; INSERT INTO lake.shop.t SELECT * FROM x"],
        ["DROP TABLE IF EXISTS o;", ORDERS.replace("TABLE", "TEMPORARY TABLE IF NOT EXISTS"), COPY],
    ],
)
def test_spellings_of_one_insert(lines):
    spelt = shop(*(line.format(full="default_catalog.default_database") for line in lines))
    assert writes(spelt) == writes(shop(COPY))
    assert spelt.table_path("t") == Path("lake/shop/t").resolve()


def test_tables_with_a_path_and_tables_of_one_name():
    job = load(
        CATALOG,
        "USE CATALOG lake;",
        ORDERS,
        OUT,
        OUT.replace(".shop.", ".other."),
        hudi_table("p", KEY, "'path' = 'file:///data/p'").replace("TABLE", "TEMPORARY TABLE"),
        COPY,
        COPY.replace(".shop.", ".other."),
        "INSERT INTO shop.p SELECT id FROM o;",
    )
    assert {write.name: write.path for write in writes(job)} == {
        "shop.t": Path("lake/shop/t").resolve(),
        "other.t": Path("lake/other/t").resolve(),
        "p": Path("/data/p"),
    }


@pytest.mark.parametrize(
    ("path", "folder"),
    [
        ("link/./new/../lake", "{here}/real/lake"),
        ("~/lake", "{here}/real/lake"),
        ("s3://bucket/a//../lake/", "s3a://bucket/lake"),
    ],
)
def test_spellings_of_one_folder(tmp_path, monkeypatch, path, folder):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    monkeypatch.setenv("HOME", str(tmp_path / "real"))
    table = folder.format(here=tmp_path.resolve()) + "/shop/t"
    catalog = CATALOG.replace("'lake'", f"'{path}'")
    # A 'path' is refused unless it is where the catalog puts the table.
    job = load(catalog, ORDERS, hudi_table("t", f"{KEY}, v STRING", f"'path' = '{table}'"), COPY)
    assert str(job.table_path("t")) == table


def test_each_use_of_a_view_has_the_fields_that_stored_jobs_know():
    job = shop(
        "CREATE VIEW loud AS SELECT id, UPPER(name) AS name FROM c;",
        "INSERT INTO lake.shop.t SELECT o.id, a.name || b.name FROM o",
        "JOIN loud a ON a.id = o.id LEFT JOIN loud b ON b.id = cid + 1;",
    )
    join = first(job, Join)
    assert join.on == (("join.left", "c.id#2"),)
    assert join.left.columns == ((None, "*"), ("join.left", "(`o.cid` + 1)"))
    assert join.right.columns == ((None, "*"), ("value.name", "UPPER(`c.name#2`)"))
    assert dict(writes(job)[0].stream.columns)["v"] == "(UPPER(`c.name`) || `value.name`)"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id, name FROM (SELECT *, {} AS n FROM c) WHERE n = 1",
        "SELECT id, name FROM (SELECT {} AS n, c.* FROM c) x WHERE 2 > x.n",
        "WITH x AS (SELECT id, name, {} n FROM c) SELECT id, name FROM x WHERE n <= 1",
        "SELECT id, name FROM (SELECT *, {} AS n FROM c QUALIFY n = 1)",
    ],
)
def test_spellings_of_the_first_row(query):
    spelt = shop(f"INSERT INTO lake.shop.t {query.format(NUMBER)}")
    assert writes(spelt) == writes(
        shop(f"INSERT INTO lake.shop.t SELECT * FROM c QUALIFY {NUMBER} = 1")
    )
    latest = first(spelt, Latest)
    assert (latest.by, latest.order_by, latest.descending) == (("c.name",), ("c.id",), (True,))


@pytest.mark.parametrize(
    ("rows", "by", "key"),
    [
        ("c JOIN o ON cid = c.id", "c.id, name", "c.id"),
        ("c LEFT JOIN o ON cid = c.id", "UPPER(name), c.id", "c.id"),
        ("o LEFT JOIN c ON cid = c.id", "cid, name", "o.cid"),
        ("o JOIN c ON cid = c.id", "o.id, name, note", "o.id"),
        ("o JOIN c ON cid = c.id", "c.id, note", "c.id, o.note"),
        ("o JOIN c ON note = name", "note, c.id", "o.note, c.id"),
        # Orders of any customer that is missing have NULL for its id.
        ("o LEFT JOIN c ON cid = c.id", "cid, note", "o.cid, o.note"),
        ("o FULL JOIN c ON cid = c.id", "cid, name", "o.cid, c.name"),
        ("shards", "id, name", "shards.id, shards.name"),
    ],
)
def test_a_group_is_not_keyed_by_what_depends_on_its_other_columns(rows, by, key):
    job = shop(
        mysql_table("shards", f"{KEY}, name STRING", "'table-name' = 'c_.*'"),
        f"CREATE TABLE lake.shop.u AS SELECT COUNT(*) AS n FROM {rows} GROUP BY {by}",
    )
    assert ", ".join(first(job, Group).by) == key


def test_a_join_below_a_group_is_driven_by_its_many_side():
    job = shop(
        "INSERT INTO lake.shop.t SELECT c.id, MAX(note) FROM c JOIN o ON c.id = cid GROUP BY c.id"
    )
    assert first(job, Join).on == (("o.cid", "c.id"),)


def test_settings():
    job = shop(
        "SET 'pipeline.name' = 'nightly'; SET 'parallelism.default' = '3';",
        "SET execution.checkpointing.interval = 1 min; set restart-strategy=fixed-delay;",
        "SET 'hudijoin.state' = 'record'; SET 'taskmanager.memory.managed.size' = '1g';",
        "SET 'pekko.ask.timeout' = '1s'; RESET 'pekko.ask.timeout';",
        COPY,
    )._definition()
    assert (job.name, job.parallelism, job.commit_every_millis) == ("nightly", 3, 60_000)
    assert (job.state, job.database) == (Path("record").resolve(), "shop")
    assert job.options == {
        "restart-strategy.type": "fixed-delay",
        "taskmanager.memory.managed.size": "1g",
    }
    # Flink would take no checkpoints, and so never commit.
    assert shop(COPY)._definition().commit_every_millis == 10_000


def test_hudi_options():
    options = (
        "'hoodie.bucket.index.num.buckets' = '7', 'compaction.async.enabled' = 'FALSE',"
        " 'write.table.version' = '6', 'hudijoin.compact-within' = '2 min',"
        " 'clean.retain_hours' = '3', 'compaction.delta_commits' = '9', 'write.tasks' = '4',"
        " 'hoodie.datasource.write.recordkey.field' = 'id', 'precombine.field' = 'v',"
        " 'hudijoin.soft-delete' = 'gone'"
    )
    job = load(CATALOG, ORDERS, hudi_table("t", "id INT, v STRING", options), COPY)
    (write,) = writes(job)
    assert (write.buckets, write.compaction, write.retain_millis) == (7, False, 3 * 3_600_000)
    assert write.soft_delete == "gone"
    assert write.options == {"hoodie.compact.inline.max.delta.commits": "9"}
    assert (write.table_version, write.compact_within_millis) == (6, 120_000)
    assert [notice[:50] for notice in job.notices] == [
        "job.sql, line 3: Table t ignores 'write.tasks': hu",
        "job.sql, line 3: Table t is not ordered by v: a ro",
    ]


def test_a_topic_takes_its_key_and_its_order_from_the_hudi_table():
    def people(columns, options=""):
        return topic(
            load(
                CATALOG,
                kafka_table("k", "a STRING, b BIGINT, c BIGINT"),
                hudi_table("t", columns, options),
                "INSERT INTO lake.shop.t SELECT * FROM k;",
            )
        )

    found = people("uuid STRING, ts BIGINT, n BIGINT")
    assert (found.key, found.order_by) == (("a",), "b")
    found = people("uuid STRING, m BIGINT, n BIGINT, PRIMARY KEY (n, m) NOT ENFORCED")
    assert (found.key, found.order_by) == (("c", "b"), None)
    assert people("uuid STRING, ts BIGINT, n BIGINT", "'precombine.field' = 'n'").order_by == "c"
    plain = people("uuid STRING, ts BIGINT, n BIGINT", "'precombine.field' = 'no_precombine'")
    assert plain.order_by is None


def test_kafka_options_and_variables(monkeypatch):
    monkeypatch.setenv("TEAM", "lake")
    options = (
        "'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '1700000000123',"
        " 'properties.group.id' = 'to-${TEAM}', 'csv.field-delimiter' = ';',"
        " 'properties.security.protocol' = 'SASL_SSL', 'hudijoin.rejects' = 'bad',"
        " 'properties.sasl.jaas.config' = 'Module required password=\"${LATER}\" x=\"$${y}\";'"
    )
    job = load(
        CATALOG,
        kafka_table("k", "id INT, `user` VARCHAR(3)", options),
        OUT,
        "INSERT INTO lake.shop.t SELECT * FROM k WHERE `user` <> '`k.user`';",
    )
    assert topic(job) == hj.Kafka(
        "127.0.0.1:1",
        "k",
        "csv",
        "`id` INT, `user` STRING",
        "id",
        group="to-lake",
        start=datetime.fromtimestamp(1700000000.123, timezone.utc),
        options={"field-delimiter": ";"},
        rejects="bad",
        only="(`user` <> '`k.user`')",
    )
    assert job.table_path("bad") == Path("lake/shop/bad").resolve()
    # A secret is read only when the job starts.
    with pytest.raises(hj.Error, match="LATER is not set"):
        topic(job).reveal_properties()
    monkeypatch.setenv("LATER", "s3cret")
    assert topic(job).reveal_properties() == {
        "security.protocol": "SASL_SSL",
        "sasl.jaas.config": 'Module required password="s3cret" x="${y}";',
    }
    assert "s3cret" not in repr(job._definition()) + repr(shop(COPY)._definition())


def test_text_in_a_literal_stays_as_it_is():
    literal = "'it''s ${HOME}; set a=b; -- 门 \\n /* `o.id` */'"
    job = shop(f"INSERT INTO lake.shop.t SELECT id, {literal} FROM o;")
    assert dict(writes(job)[0].stream.columns)["v"] == literal


def test_ttls():
    day = 86_400_000

    def ttls(*lines):
        join = first(shop(*lines), Join)
        return join.ttl_millis, join.right_ttl_millis, join.on_stale

    assert ttls(JOIN.format("")) == (0, 0, "repair")
    assert ttls(JOIN.format("/*+ STATE_TTL('o' = '3d', 'c' = '0') */")) == (3 * day, 0, "repair")
    session = "SET 'table.exec.state.ttl' = '1 d'; SET 'hudijoin.on-stale' = 'report';"
    assert ttls(session, JOIN.format("")) == (day, 0, "report")
    assert ttls(session, JOIN.format("/*+ STATE_TTL('c' = '2d') */")) == (day, 2 * day, "report")
    assert ttls(JOIN.format(""), session) == (0, 0, "repair")
    # The table that gives the key drives the join, wherever it stands.
    hint = "/*+ STATE_TTL('b' = '1d') */"
    swapped = f"INSERT INTO lake.shop.t SELECT {hint} b.id, name FROM c a, o b WHERE cid = a.id"
    assert ttls(swapped) == (day, 0, "repair")


def test_notices():
    job = shop(
        "SET 'sql-client.execution.result-mode' = 'tableau';",
        "SHOW TABLES;",
        JOIN.format("/*+ BROADCAST(c) */"),
        "SELECT COUNT(*) FROM lake.shop.t;",
        hudi_table("spare", KEY),
    )
    assert [notice.removeprefix("job.sql, line ") for notice in job.notices] == [
        "5: SET 'sql-client.execution.result-mode' is ignored: it changes no row here.",
        "6: SHOW TABLES is skipped.",
        "7: The hint BROADCAST is ignored: it changes no row.",
        "8: A bare SELECT is skipped. `show --follow` prints a table as it changes.",
        "9: No INSERT uses spare, so it is neither checked nor created.",
    ]


def assert_refused(line, words, job):
    with pytest.raises(hj.Error, match=f"^job.sql, line {line}: (?s:.*){re.escape(words)}") as e:
        job()
    assert "\nFix: " in str(e.value)
    assert e.value.cause == "invalid_job"
    assert "s3cret" not in str(e.value)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("SELECT id,\nLISTAGG(note) FROM o", "The aggregate LISTAGG is not in"),
        ("SELECT cid,\nMAX(MIN(note)) FROM o GROUP BY cid", "The aggregate MIN is not in"),
        ("SELECT id, note FROM o WHERE\nSUM(cid) > 1 GROUP BY id, note", "The aggregate SUM"),
        ("SELECT cid,\nLAST_VALUE(note) FROM o GROUP BY cid", "use ROW_NUMBER()"),
        ("SELECT cid,\nnote FROM o GROUP BY cid", "Column note is neither in the GROUP BY"),
        ("SELECT\ncid, MAX(note) FROM o GROUP BY 1", "not by its number"),
        ("SELECT\n* FROM c GROUP BY id", "Column name is neither"),
        ("SELECT cid, MAX(note) FROM o GROUP BY cid\nHAVING id > 1", "Column id is neither"),
        ("SELECT * FROM c\nHAVING id > 1", "HAVING needs a GROUP BY"),
        ("SELECT cid, MAX(note) FROM o GROUP BY\nROLLUP (cid)", "GROUP BY ROLLUP is not"),
        ("SELECT 1, MAX(note) FROM o GROUP BY\nTUMBLE(id, INTERVAL '1' DAY)", "GROUP BY TUMBLE"),
        ("SELECT id,\nROW_NUMBER() OVER (ORDER BY id) FROM o", "A window is not"),
        ("SELECT * FROM c QUALIFY\nRANK() OVER (PARTITION BY name ORDER BY id) = 1", "A window"),
        (f"SELECT id,\n{NUMBER} FROM c", "only where a condition keeps the first row"),
        (f"SELECT * FROM c QUALIFY\n{NUMBER} <= 2", "only where a condition"),
        (
            f"SELECT id, name FROM (SELECT *,\n{NUMBER} n FROM c) WHERE n = 1 OR id = 1",
            "only where",
        ),
        (
            "SELECT * FROM c QUALIFY\nROW_NUMBER() OVER (PARTITION BY 1 ORDER BY PROCTIME()) = 1",
            "depend on when they arrive",
        ),
        ("SELECT * FROM\nTABLE(TUMBLE(TABLE o, DESCRIPTOR(t), INTERVAL '1' DAY))", "A window"),
        ("SELECT id, note FROM o\nORDER BY id LIMIT 3", "ORDER BY or LIMIT"),
        ("SELECT * FROM c UNION ALL\nSELECT * FROM o", "gives 3 columns, and the first gives 2"),
        ("\nSELECT id, note FROM o EXCEPT SELECT * FROM c", "EXCEPT is not"),
        ("\nVALUES (1, 'a')", "VALUES is not"),
        ("SELECT id, note FROM o WHERE cid IN\n(SELECT id FROM c)", "A subquery"),
        ("SELECT id,\nCAST(NOW() AS STRING) FROM o", "The value of NOW"),
        ("SELECT id, note FROM o WHERE\nCURRENT_DATE > DATE '2020-01-01'", "CURRENT_DATE"),
        ("SELECT o.id, name FROM o JOIN\nc FOR SYSTEM_TIME AS OF o.t ON cid = c.id", "SYSTEM_TIME"),
        ("SELECT o.id, name FROM o\nJOIN c ON cid < c.id", "has no equality"),
        ("SELECT o.id, name FROM o\nCROSS JOIN c", "has no equality"),
        ("SELECT o.id, name FROM o LEFT JOIN c ON cid = c.id\nAND note > ''", "An outer join has"),
        ("SELECT o.id, x FROM o,\nUNNEST(note) AS u (x)", "UNNEST is not"),
        ("SELECT\nid, name FROM o JOIN c ON cid = c.id", "More than one column is named id"),
        ("SELECT id,\nnotes FROM o", "There is no column notes. Did you mean"),
        ("SELECT\no.id, note FROM o AS x", "has no table o here"),
        pytest.param(f"SELECT * FROM c\nWHERE name = '{'x' * 20_000}'", "up to 20,000", id="long"),
        ("SELECT * FROM\nt", "There is lake.shop.t."),
        ("SELECT * FROM\nsea.shop.t", "There is no catalog sea"),
        ("SELECT\n/*+ STATE_TTL('x' = '1d') */ id, note FROM o", "STATE_TTL names x"),
        ("SELECT * FROM c\n/*+ OPTIONS('scan.startup.mode' = 'latest-offset') */", "read whole"),
    ],
)
def test_queries_that_are_refused(query, words):
    assert_refused(6, words, lambda: shop(f"INSERT INTO lake.shop.t {query};"))


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        (
            "INSERT INTO lake.shop.t SELECT * FROM o",
            "fills 2 columns (id, v), and its query gives 3",
        ),
        ("INSERT OVERWRITE lake.shop.t SELECT * FROM c", "INSERT OVERWRITE"),
        ("INSERT INTO c SELECT id, note FROM o", "c is not a Hudi table"),
        (COPY + COPY[:-1], "The INSERT on line 5 writes the same table"),
        ("UPDATE lake.shop.t SET v = 'a'", "UPDATE is not supported"),
        ("DELETE FROM lake.shop.t", "DELETE is not supported"),
        ("DROP TABLE lake.shop.t", "would delete the rows of t"),
        ("ALTER TABLE o RENAME TO p", "ALTER TABLE is not supported"),
        ("CREATE FUNCTION f AS 'a.B'", "CREATE FUNCTION is not supported"),
        ("CREATE TABLE p (id INT, id INT)", "two columns id"),
        ("CREATE TABLE p (at_ DATETIME)", "TIMESTAMP(3) for DATETIME"),
        ("CREATE TABLE p (id INT(11))", "INT for INT(11)"),
        ("CREATE TABLE p (note TEXT)", "STRING for TEXT"),
        ("CREATE TABLE p (id INT PRIMARY KEY)", "NOT ENFORCED"),
        ("CREATE TABLE p (id INT) PARTITIONED BY (loc)", "no stored column loc"),
        ("CREATE TABLE o (id INT)", "declared already, on line 2"),
        ("CREATE CATALOG h WITH ('type' = 'hive')", "'type' = 'hive'"),
        ("CREATE CATALOG h WITH ('type' = 'hudi', 'mode' = 'hms')", "metastore"),
        ("CREATE CATALOG h WITH ('type' = 'hudi')", "lacks the option 'catalog.path'"),
        ("CREATE CATALOG h WITH ('type' = 'hudi', 'catalog.path' = '${NO}')", "NO is not set"),
        ("USE nowhere", "has no database nowhere"),
        ("SET 'execution.runtime-mode' = 'batch'", "--until-caught-up"),
        ("SET 'execution.checkpointing.intervall' = '1s'", "Flink has no option"),
        ("SET 'execution.checkpointing.interval' = 'often'", "is not a duration"),
        ("SET 'parallelism.default' = '0'", "out of range"),
        ("SET 's3.secret-key' = 's3cret'", "holds no secret"),
    ],
)
def test_statements_that_are_refused(statement, words):
    assert_refused(5, words, lambda: shop(f"{statement};", COPY))


@pytest.mark.parametrize(
    ("table", "option", "words"),
    [
        (mysql_table, "'scan.startup.mode' = 'latest-offset'", "read whole"),
        (mysql_table, "'table-name' = 'orders_(.*'", "'table-name'='orders_(.*' is not a pattern"),
        (mysql_table, "'server-time-zone' = 'Asia/Atlantis'", "such as 'Asia/Shanghai'"),
        (mysql_table, "'debezium.snapshot.mode' = 'schema_only'", "use 'initial'"),
        (mysql_table, "'jdbc.properties.tinyInt1isBit' = 'true'", "use 'false'"),
        (mysql_table, "'debezium.skipped.operations' = 'd'", "could change the rows"),
        (mysql_table, "'pasword' = 's3cret'", "Did you mean password"),
        (mysql_table, "'password' = 's3cret${'", "does not start a ${NAME}"),
        (mysql_table, "'port' = 'mysql'", "not a whole number"),
        (kafka_table, "'format' = 'avro'", "'debezium-json'"),
        (kafka_table, "'csv.ignore-parse-errors' = 'true'", "'hudijoin.rejects'"),
        (kafka_table, "'topic' = 'a;b'", "many topics"),
        (kafka_table, "'scan.startup.mode' = 'group-offsets'", "names no group"),
        (kafka_table, "'value.fields-include' = 'EXCEPT_KEY'", "no 'key.format'"),
        (kafka_table, "'key.format' = 'avro'", "'raw'"),
        (kafka_table, "'key.format' = 'raw', 'key.fields' = 'ib'", "no stored column ib"),
        (kafka_table, "'connector' = 'upsert-kafka', 'format' = 'canal-json'", "'csv' or 'json'"),
        (kafka_table, "'scan.bounded.mode' = 'latest-offset'", "--until-caught-up"),
        (hudi_table, "'read.streaming.enabled' = 'false'", "without streaming"),
        (hudi_table, "'table.type' = 'MOR'", "'MERGE_ON_READ'"),
        (hudi_table, "'path' = 'elsewhere'", "its catalog puts it in"),
        (hudi_table, "'path' = 's3a://key:s3cret@bucket/s'", "has a login"),
        (hudi_table, "'write.operation' = 'bulk_insert'", "one row for each key"),
        (hudi_table, "'payload.class' = 'Partial'", "merges versions in its own way"),
        (hudi_table, "'precombine.field' = 'ts'", "no stored column ts"),
        (hudi_table, "'hoodie.write.table.version' = '7'", "8"),
        (hudi_table, "'hoodie.compact.inline' = 'true'", "could make the table wrong"),
        (hudi_table, "'write.task' = '1'", "is unknown"),
    ],
)
def test_options_that_are_refused(table, option, words):
    name = "lake.shop.s" if table is hudi_table else "s"
    source = table("s", f"{KEY}, v STRING", f"\n{option}")
    insert = f"INSERT INTO lake.shop.t SELECT * FROM {name}"
    assert_refused(4, words, lambda: load(CATALOG, OUT, source, insert))


@pytest.mark.parametrize(
    ("columns", "query", "line", "words"),
    [
        ("id INT, v STRING", "SELECT * FROM k", 4, "no key, and no column named uuid"),
        (f"{KEY}, v STRING", "SELECT id + 1, v FROM k", 5, "declare a PRIMARY KEY on it"),
        (f"{KEY}, ts STRING", "SELECT id, UPPER(v) FROM k", 5, "orders the versions of a key"),
        (f"{KEY}, v MAP<INT, INT>", "SELECT * FROM k", 4, "a table cannot hold"),
        (f"{KEY}, v TINYINT", "SELECT id, id FROM k", 5, "matched by position"),
        (f"{KEY}, v STRING", "SELECT id, v FROM k JOIN c USING (id) WHERE v > name", 5, "a join"),
    ],
)
def test_inserts_that_are_refused(columns, query, line, words):
    tables = CATALOG, CUSTOMERS, kafka_table("k", "id INT, v STRING"), hudi_table("t", columns)
    assert_refused(line, words, lambda: load(*tables, f"INSERT INTO lake.shop.t {query}"))


def test_the_checks_of_a_job_in_python_name_the_line_of_their_table():
    topic = kafka_table("k", f"{KEY}, v STRING", "'topic' = 'a b'")
    insert = "INSERT INTO lake.shop.t SELECT o.id, v FROM o JOIN k ON k.id = cid"
    assert_refused(5, "not the name of one topic", lambda: shop(topic, insert))
    sink = hudi_table("t", f"{KEY}, v STRING", "'hoodie.bucket.index.num.buckets' = '0'")
    assert_refused(3, "buckets=0 is out of range", lambda: load(CATALOG, ORDERS, sink, COPY))


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("SET 'pipeline.name' = '../up'", "The job name '../up' cannot be a folder's name"),
        ("SET 'hudijoin.state' = 'gs://bucket/a'", "state is on gs://"),
        ("SET 'execution.checkpointing.interval' = '5'", "commit_every='5ms' is out of range"),
        ("SET 'parallelism.default' = '721'", "1 to 720"),
        ("SET 'hudijoin.refill.rate' = '0'", "refill_rate"),
        (f"SET 'hudijoin.collate' = ''; {JOIN.format('')[:-1]}", "collate was given ''"),
        ("CREATE CATALOG h WITH ('type' = 'hudi', 'catalog.path' = 's3a://b/')", "is the root"),
        (
            hudi_table("a/b", KEY) + "INSERT INTO lake.shop.`a/b` SELECT id FROM o",
            "The table name 'a/b' cannot be a folder's name",
        ),
        (
            hudi_table("u", KEY, "'clean.retain_hours' = '999999'")
            + "INSERT INTO lake.shop.u SELECT id FROM o",
            "retain='999999h' is out of range",
        ),
        (
            COPY
            + f"CREATE TABLE p ({KEY}) WITH ('connector' = 'hudi', 'path' = './lake//shop/t');"
            + "INSERT INTO p SELECT id FROM o",
            "The INSERT on line 5 writes the same table",
        ),
    ],
)
def test_values_that_a_job_in_python_could_not_have(statement, words):
    assert_refused(5, words, lambda: shop(f"{statement};", COPY))


def test_a_script_whose_name_cannot_be_a_jobs():
    script = "\n".join([CATALOG, ORDERS, OUT, COPY])
    Path("a+b.sql").write_text(script)
    with pytest.raises(hj.Error, match=r"named after its script, and 'a\+b' cannot"):
        sql.load("a+b.sql")
    Path("a+b.sql").write_text(script + "SET 'pipeline.name' = 'sum';")
    assert sql.load("a+b.sql").name == "sum"
