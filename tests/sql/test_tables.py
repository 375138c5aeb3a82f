"""What LIKE, AS, patterns, METADATA and options make of a table. Nothing connects to a server."""

import re
from dataclasses import replace

import pytest

import hudijoin as hj
from hudijoin.api.stream import inputs
from support.scripts import CATALOG, KEY, hudi_table, kafka_table, load, mysql_table

pytestmark = pytest.mark.sql

COLUMNS = f"{KEY}, note STRING"
EXTRAS = "loud AS UPPER(note), t STRING METADATA FROM 'table_name' VIRTUAL"
ORDERS = mysql_table("o", f"{COLUMNS}, {EXTRAS}")
OUT = hudi_table("t", COLUMNS)
HUDI = "WITH ('connector' = 'hudi', 'table.type' = 'MERGE_ON_READ')"
COPY = "INSERT INTO lake.shop.t SELECT id, note FROM o;"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*lines):
    (only,) = load(CATALOG, *lines)._definition().writes
    return only


def source(*lines):
    (only,) = inputs(write(*lines).stream)
    return only


def sink(*lines):
    declared = write(*lines).declared["sink"]
    return [f"{it['name']} {it['type']}".strip() for it in declared["columns"]], declared["key"]


def assert_same(one, other):
    assert replace(write(*one), declared=None) == replace(write(*other), declared=None)


@pytest.mark.parametrize(
    "table",
    [
        f"{HUDI} LIKE o (EXCLUDING OPTIONS); {COPY}",
        f"{HUDI} LIKE o (EXCLUDING ALL INCLUDING CONSTRAINTS); {COPY}",
        f"(PRIMARY KEY (id) NOT ENFORCED) {HUDI} LIKE o (EXCLUDING ALL); {COPY}",
        f"(PRIMARY KEY (id) NOT ENFORCED) {HUDI} AS SELECT id, note FROM o",
        f"{HUDI} AS SELECT id, note FROM o",
        f"(id, note) {HUDI} AS SELECT note, id FROM o",
    ],
)
def test_spellings_of_one_table(table):
    assert_same([ORDERS, f"CREATE TABLE lake.shop.t {table}"], [ORDERS, OUT, COPY])


def test_like_adds_columns_and_overwrites_options():
    like = "CREATE TABLE p (n INT, loud AS LOWER(note)) WITH ('table-name' = 'p') LIKE o"
    lines = [
        ORDERS,
        f"{like} (OVERWRITING GENERATED EXCLUDING METADATA);",
        "CREATE TABLE lake.shop.t AS SELECT * FROM p;",
    ]
    assert sink(*lines) == (["id INT", "note STRING", "loud", "n INT"], [])
    assert dict(write(*lines).stream.columns)["loud"] == "LOWER(`p.note`)"
    assert (source(*lines).name, source(*lines).login.user) == ("p", "cdc")


def test_like_takes_the_partitions():
    base = hudi_table("b", COLUMNS).replace(" WITH", " PARTITIONED BY (note) WITH")
    like = "CREATE TABLE lake.shop.t LIKE lake.shop.b"
    assert write(ORDERS, base, f"{like};", COPY).partition_by == ["note"]
    assert write(ORDERS, base, f"{like} (EXCLUDING PARTITIONS);", COPY).partition_by == []


def test_as_puts_its_own_columns_first_and_may_widen_those_of_the_query():
    own = "id BIGINT PRIMARY KEY NOT ENFORCED, tags ARRAY<VARCHAR(3) NOT NULL>"
    table = f"CREATE TABLE lake.shop.t ({own}) AS SELECT note, id FROM o"
    assert sink(ORDERS, table) == (["tags ARRAY<STRING>", "note STRING", "id BIGINT"], ["id"])


@pytest.mark.parametrize(
    ("options", "database", "name"),
    [
        (r"'table-name' = 'o_\d+'", "shop", r"/o_\d+/"),
        ("'table-name' = '^(a|b)$', 'database-name' = 'shop_.'", "/shop_./", "/^(a|b)$/"),
        ("'table-name' = 'o$x', 'database-name' = 'shop_[0-9]'", "/shop_[0-9]/", r"/o\$x/"),
    ],
)
def test_patterns(options, database, name):
    table = source(mysql_table("o", COLUMNS, options), OUT, COPY)
    assert (table.database, table.name) == (database, name)
    assert table.shards


def test_only_the_metadata_that_a_query_uses_is_read():
    more = "table_name STRING METADATA VIRTUAL, op_ts TIMESTAMP_LTZ(3) METADATA, k STRING METADATA"
    table = mysql_table("o", f"{COLUMNS}, {more}")
    assert_same([table, OUT, COPY], [mysql_table("o", COLUMNS), OUT, COPY])
    named = source(table, OUT, COPY.replace("note", "table_name"))
    assert dict(named.metadata) == {"table_name": "table_name"}
    topic = kafka_table("o", f"{KEY}, note STRING METADATA FROM 'topic'")
    assert dict(write(topic, OUT, COPY).stream.columns)["note"] == "'o'"


@pytest.mark.parametrize(
    ("table", "option"),
    [
        (mysql_table, "'debezium.snapshot.mode' = 'initial'"),
        (mysql_table, "'jdbc.properties.tinyInt1isBit' = 'false'"),
        (mysql_table, "'debezium.database.tinyInt1isBit' = 'FALSE'"),
        (mysql_table, "'debezium.decimal.handling.mode' = 'precise'"),
        (mysql_table, "'jdbc.properties.zeroDateTimeBehavior' = 'convertToNull'"),
        (mysql_table, "'jdbc.properties.characterEncoding' = 'utf-8'"),
        (kafka_table, "'properties.enable.auto.commit' = 'false'"),
        (kafka_table, "'properties.auto.offset.reset' = 'earliest'"),
        (kafka_table, "'scan.bounded.mode' = 'unbounded', 'csv.allow-comments' = 'false'"),
    ],
)
def test_a_source_may_ask_for_what_is_done_anyway(table, option):
    job = load(CATALOG, table("o", COLUMNS, option), OUT, COPY)
    assert job.notices == ()
    assert_same([table("o", COLUMNS, option), OUT, COPY], [table("o", COLUMNS), OUT, COPY])
    if table is kafka_table:
        assert source(table("o", COLUMNS, option), OUT, COPY).reveal_properties() == {}


@pytest.mark.parametrize(
    "option",
    [
        "'hoodie.compact.inline' = 'false'",
        "'hoodie.datasource.write.operation' = 'upsert', 'write.utc-timezone' = 'true'",
        "'payload.class' = 'org.apache.hudi.common.model.EventTimeAvroPayload'",
    ],
)
def test_a_sink_may_ask_for_what_is_done_anyway(option):
    assert_same([ORDERS, hudi_table("t", COLUMNS, option), COPY], [ORDERS, OUT, COPY])


def test_a_payload_that_overwrites_lets_the_last_record_win():
    payload = "'payload.class' = 'org.apache.hudi.common.model.OverwriteWithLatestAvroPayload'"
    topic, columns = kafka_table("o", "id INT, note BIGINT"), f"{KEY}, ts BIGINT"
    assert source(topic, hudi_table("t", columns), COPY).order_by == "note"
    assert source(topic, hudi_table("t", columns, payload), COPY).order_by is None


@pytest.mark.parametrize(("order", "column"), [("n DESC", "n"), ("proc DESC", None)])
def test_row_number_gives_a_topic_its_key_and_its_order(order, column):
    topic = source(
        kafka_table("k", "id INT, note STRING, n BIGINT, proc AS PROCTIME()"),
        OUT,
        "INSERT INTO lake.shop.t SELECT id, note FROM (SELECT *, ROW_NUMBER() OVER",
        f"(PARTITION BY id ORDER BY {order}) rn FROM k WHERE note > 'a') WHERE rn = 1",
    )
    assert (topic.key, topic.order_by, topic.only) == (("id",), column, "(`note` > 'a')")


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("CREATE TABLE p (note INT) LIKE o", "a column note, and so has o"),
        ("CREATE TABLE p (loud AS note) LIKE o", "put OVERWRITING GENERATED in"),
        ("CREATE TABLE p (t STRING METADATA) LIKE o", "put OVERWRITING METADATA in"),
        ("CREATE TABLE p (n INT PRIMARY KEY NOT ENFORCED) LIKE o", "EXCLUDING CONSTRAINTS"),
        (
            "CREATE TABLE p WITH ('password' = 's3cret') LIKE o (INCLUDING OPTIONS)",
            "the option 'password', and so has o",
        ),
        ("CREATE TABLE p LIKE o (OVERWRITING CONSTRAINTS)", "cannot be overwritten"),
        ("CREATE TABLE p LIKE nothing", "No table default_catalog.default_database.nothing"),
        ("CREATE VIEW v AS SELECT * FROM o; CREATE TABLE p LIKE v", "which is a view"),
        ("CREATE TABLE lake.shop.p AS SELECT id, id + 1 FROM o", "Column 2 of the query has no"),
        ("CREATE TABLE lake.shop.p AS SELECT id, id FROM o", "two columns id"),
        ("CREATE TABLE lake.shop.p (id) AS SELECT id, note FROM o", "lists other columns"),
        ("CREATE TABLE p WITH ('connector' = 'print') AS SELECT id FROM o", "not a Hudi table"),
        (
            hudi_table("p", f"{KEY}, m STRING METADATA")
            + "INSERT INTO lake.shop.p SELECT id FROM o",
            "is METADATA, which cannot be written",
        ),
        (
            "CREATE TABLE p (row_kind STRING METADATA) LIKE o;"
            "INSERT INTO lake.shop.t SELECT id, row_kind FROM p",
            "the METADATA 'row_kind' of a mysql-cdc table",
        ),
        (
            "CREATE TABLE p (op_ts STRING METADATA) LIKE o;"
            "INSERT INTO lake.shop.t SELECT id, op_ts FROM p",
            "declare it TIMESTAMP_LTZ(3)",
        ),
        (
            kafka_table("k", "id INT, note STRING")
            + "INSERT INTO lake.shop.t SELECT id, MAX(note) FROM k GROUP BY id",
            "has no key that tells its records apart",
        ),
        (
            kafka_table("k", "id INT, note STRING") + "INSERT INTO lake.shop.t SELECT * FROM k"
            " QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY note) = 1",
            "can only keep its newest records",
        ),
    ],
)
def test_refusals(statement, words):
    with pytest.raises(hj.Error, match=f"^job.sql, line 4: (?s:.*){re.escape(words)}") as refusal:
        load(CATALOG, ORDERS, OUT, f"{statement};")
    assert "\nFix: " in str(refusal.value)
    assert "s3cret" not in str(refusal.value)
