"""Groups, first rows, unions, shards and the rest in one script, which is compared with MySQL."""

import json
import random
from datetime import datetime

import pytest

import hudijoin as hj
from support import scripts
from support.command import ROOT
from support.database import assert_same_rows, assert_verified
from support.scripts import CATALOG, KEY, hudi_table, mysql_table

pytestmark = [pytest.mark.sql, pytest.mark.slow]

TABLES = """
CREATE TABLE c (id INT PRIMARY KEY, name VARCHAR(9), city VARCHAR(9) COLLATE utf8mb4_general_ci);
CREATE TABLE o (id INT PRIMARY KEY, cid INT, num INT, price DECIMAL(6,2), made DATETIME(3),
    seen TIMESTAMP(3) NULL);
CREATE TABLE refund (oid BIGINT, line INT, cid INT, amount DOUBLE, PRIMARY KEY (oid, line));
CREATE TABLE tag (name VARCHAR(9) NOT NULL, cid INT);
CREATE TABLE visit_1 (id INT PRIMARY KEY, cid INT);
CREATE TABLE visit_2 LIKE visit_1;
"""
USUAL = "'debezium.snapshot.mode' = 'initial', 'jdbc.properties.tinyInt1isBit' = 'false'"
ORDERS = f"{KEY}, cid INT, num INT, price DECIMAL(6, 2), made TIMESTAMP(3), seen TIMESTAMP(3)"
ORIGIN = "db STRING METADATA FROM 'database_name' VIRTUAL, table_name STRING METADATA VIRTUAL"
SOURCES = [
    mysql_table("c", f"{KEY}, name STRING, city STRING, {ORIGIN}", USUAL),
    mysql_table("o", ORDERS, "'server-time-zone' = 'Asia/Shanghai'"),
    mysql_table(
        "refund",
        "oid BIGINT, line INT, cid INT, amount DOUBLE, PRIMARY KEY (oid, line) NOT ENFORCED",
    ),
    mysql_table("tag", "name STRING PRIMARY KEY NOT ENFORCED, cid INT"),
    mysql_table("visit", f"{KEY}, cid INT, {ORIGIN}", r"'table-name' = 'visit_\d+'"),
]
RANKED = "SELECT *, ROW_NUMBER() OVER (PARTITION BY cid ORDER BY made DESC, id DESC) AS rn FROM o"
VISITS = "SELECT 'visit_1' t, id, cid FROM visit_1 UNION ALL SELECT 'visit_2', id, cid FROM visit_2"


def keyed(columns, key):
    return f"{columns}, PRIMARY KEY ({key}) NOT ENFORCED"


# A table's columns, or None for CREATE TABLE AS; its query; and that in MySQL if it differs.
SHAPES = {
    "having": (
        keyed("cid INT, n BIGINT, items INT, paid DECIMAL(12, 2), newest TIMESTAMP(3)", "cid"),
        "SELECT cid, COUNT(*), SUM(num), sum(price * num), MAX(made) FROM o WHERE num < 9"
        " GROUP BY cid HAVING COUNT(DISTINCT num) > 1 AND MIN(num) < 4",
    ),
    "by_expression": (
        keyed("h TIMESTAMP(3), odd INT, n BIGINT", "h, odd"),
        "SELECT FLOOR(made TO HOUR), MOD(num, 2), COUNT(*) FILTER (WHERE price > 5) + mod(num, 2)"
        " FROM o GROUP BY FLOOR(made TO HOUR), MOD(num, 2)",
        "SELECT h, odd, COUNT(IF(price > 5, 1, NULL)) + odd FROM (SELECT price, MOD(num, 2) odd,"
        " CAST(DATE_FORMAT(made, '%Y-%m-%d %H:00') AS DATETIME) h FROM o) x GROUP BY h, odd",
    ),
    "by_id_and_name": (
        f"{KEY}, name STRING, nums ARRAY<BIGINT>, ids STRING",
        "SELECT c.id, c.name, ARRAY_AGG(num ORDER BY o.id), LISTAGG(CAST(o.id AS STRING), '+')"
        " WITHIN GROUP (ORDER BY num DESC, o.id) FROM c JOIN o ON cid = c.id GROUP BY c.id, c.name",
        "SELECT c.id, c.name, CONCAT('[', GROUP_CONCAT(num ORDER BY o.id SEPARATOR ', '), ']'),"
        " GROUP_CONCAT(o.id ORDER BY num DESC, o.id SEPARATOR '+')"
        " FROM c JOIN o ON cid = c.id GROUP BY c.id, c.name",
    ),
    "distinct": (keyed("cid INT, num INT", "cid, num"), "SELECT DISTINCT cid, num FROM o"),
    "by_text": (
        None,
        "SELECT c.id, n FROM c JOIN (SELECT city, COUNT(*) n FROM c GROUP BY city) x USING (city)",
    ),
    "with_latest": (
        f"{KEY}, last_order INT, rn BIGINT",
        f"WITH r AS ({RANKED}) SELECT c.id, r.id, rn FROM c LEFT JOIN r ON cid = c.id AND rn <= 1",
    ),
    "top_of_groups": (
        keyed("cid INT, num INT", "cid"),
        "SELECT cid, num FROM o GROUP BY cid, num QUALIFY"
        " ROW_NUMBER() OVER (PARTITION BY cid ORDER BY MAX(price) NULLS LAST, num) = 1",
        "SELECT cid, num FROM (SELECT cid, num, ROW_NUMBER() OVER (PARTITION BY cid ORDER BY"
        " MAX(price) IS NULL, MAX(price), num) rn FROM o GROUP BY cid, num) x WHERE rn = 1",
    ),
    "group_of_latest": (
        None,
        f"SELECT num, COUNT(*) AS n FROM ({RANKED}) r WHERE rn = 1 AND price > 2 GROUP BY num",
    ),
    "united": (
        keyed("kind STRING, id BIGINT, line INT, amount DOUBLE", "kind, id, line"),
        "SELECT 'order', id, 0, num FROM o UNION ALL SELECT 'refund', oid, line, amount FROM refund"
        " UNION ALL SELECT 'customer', id, 0, NULL FROM c",
    ),
    "numbered": (
        keyed("kind INT, id INT, name STRING", "kind, id"),
        "SELECT kind, x.id, name FROM (SELECT 1 AS kind, id, cid FROM o UNION ALL"
        " SELECT 2, id, id FROM c) x JOIN c ON c.id = cid",
    ),
    "group_of_union": (
        keyed("cid INT, n BIGINT", "cid"),
        "SELECT cid, COUNT(*) FROM (SELECT cid FROM o UNION ALL SELECT cid FROM refund"
        " UNION ALL SELECT cid FROM tag) x GROUP BY cid",
    ),
    "either": (
        None,
        "SELECT cid FROM visit UNION SELECT cid FROM o WHERE num = 1",
        f"SELECT cid FROM ({VISITS}) v UNION SELECT cid FROM o WHERE num = 1",
    ),
    "shards": (
        keyed("db STRING, t STRING, id INT, cid INT", "db, t, id"),
        "SELECT db, table_name, id, cid FROM visit",
        f"SELECT DATABASE(), v.* FROM ({VISITS}) v",
    ),
    "origin": (f"{KEY}, t STRING", "SELECT id, table_name FROM c", "SELECT id, 'c' FROM c"),
    "wall_clock": (
        f"{KEY}, made TIMESTAMP(3), seen TIMESTAMP(3)",
        "SELECT id, made, seen FROM o",
        "SELECT id, made, CONVERT_TZ(seen, '+00:00', '+08:00') FROM o",
    ),
    "of_a_table_made_as": (
        keyed("n BIGINT, nums BIGINT", "n"),
        "SELECT n, COUNT(*) FROM lake.shop.group_of_latest GROUP BY n",
        f"SELECT n, COUNT(*) FROM (SELECT COUNT(*) n FROM ({RANKED}) r"
        " WHERE rn = 1 AND price > 2 GROUP BY num) x GROUP BY n",
    ),
}
MIRROR = """
CREATE TABLE lake.shop.tags WITH ('connector' = 'hudi') LIKE tag (EXCLUDING OPTIONS);
INSERT INTO lake.shop.tags SELECT * FROM tag;
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(db, *lines):
    return scripts.load(scripts.pointed_at(db, "\n".join([CATALOG, *SOURCES, *lines])))


def statements(name, columns, query, *_):
    if columns is None:
        options = "'table.type' = 'MERGE_ON_READ', 'read.streaming.enabled' = 'true'"
        return f"CREATE TABLE lake.shop.`{name}` WITH ({options}) AS {query};"
    return f"{hudi_table(name, columns)}\nINSERT INTO lake.shop.`{name}` {query};"


def change(db, chance):
    def some(*values):
        return chance.choice(values)

    id, cid = chance.randint(1, 25), some(None, *range(1, 7))
    time = f"2026-03-01 {some('02', 20)}:{some(10, 30)}:05.{some('000', 125)}"
    table, row = some(
        ("c", (id % 7, some("Ann", "Bo", None), some("Bonn", "BONN", "Lima", None))),
        *[("o", (id, cid, id % 3 + some(0, 1, 7), some(None, 1.5, 3, 8), time, some(time, None)))]
        * 4,
        ("refund", (id % 4, id % 3, cid, some(0.5, 2, None))),
        ("tag", (f"t{id % 5}", cid)),
        (some("visit_1", "visit_2"), (id % 4, cid)),
    )
    column = {"refund": "oid", "tag": "name"}.get(table, "id")
    deletes = chance.random() < 0.25
    if deletes or table == "tag":
        db.query(f"DELETE FROM {table} WHERE {column} = %s", row[0])
    if not deletes:
        db.query(f"REPLACE INTO {table} VALUES %s", row)


def assert_equal(db, job, name, query):
    def plain(value):
        if isinstance(value, datetime):
            return value.replace(tzinfo=None)
        return json.dumps(value) if isinstance(value, list) else value

    found = [
        dict(enumerate(plain(value) for column, value in row.items() if column != "_shard"))
        for row in hj.read_table(job.table_path(name)).to_pylist()
    ]
    with db.connect() as connection, connection.cursor() as cursor:
        assert cursor.execute(query), name
        assert_same_rows(found, [dict(enumerate(row)) for row in cursor], name)


def test_every_shape_gives_the_rows_of_mysql(db):
    db.run(TABLES)
    chance = random.Random(21)
    for _ in range(150):
        change(db, chance)
    job = load(db, *(statements(name, *shape) for name, shape in SHAPES.items()), MIRROR)
    with job.submit() as run:
        for changes in (0, 200, 200):
            for _ in range(changes):
                change(db, chance)
            run.wait_until_caught_up(timeout=120)
            for name, shape in SHAPES.items():
                assert_equal(db, job, name, shape[-1])
            assert_equal(db, job, "tags", "SELECT * FROM tag")
        assert_verified(job)
    assert hj.read_table(job.table_path("united")).column_names == ["kind", "id", "line", "amount"]
    notices = "\n".join(run.notices)
    assert "numbered declares the key (kind, id), and gets a first column _shard" in notices
    assert "by_id_and_name declares" not in notices


def test_shards_need_their_names_in_the_key(db):
    db.run(TABLES)
    job = load(db, statements("t", KEY, "SELECT id FROM visit"))
    with pytest.raises(
        hj.Error, match=r"line 8: .* from many tables.*\n.*table_name STRING METADATA"
    ):
        job.submit()


def test_the_example_plans_one_row_for_each_customer(db):
    db.run((ROOT / "examples/shop.mysql.sql").read_text())
    job = scripts.load(scripts.pointed_at(db, (ROOT / "examples/customers.sql").read_text()))
    table = job.plan().tables["customer_wide"]
    assert list(table.key) == ["id"]
