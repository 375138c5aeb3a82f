"""A whole database in one line, tables without a primary key, and metadata columns.

Which tables a mirror() takes, and under which names and keys, is tested in Java.
"""

from datetime import datetime, timezone

import pytest

import hudijoin as hj
from support.database import assert_verified
from support.polling import catch_up
from support.stops import assert_held

SHOP = """
CREATE TABLE orders (id INT PRIMARY KEY, num INT);
CREATE TABLE line (code VARCHAR(9) NOT NULL UNIQUE, order_id INT,
    FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE SET NULL);
CREATE TABLE `price list` (`1st` INT PRIMARY KEY, `unit price` INT);
CREATE TABLE staff (id INT PRIMARY KEY, pay INT);
CREATE TABLE log (request INT, text TEXT);
CREATE TABLE heap (id INT);
CREATE TABLE old (id INT PRIMARY KEY) ENGINE = MyISAM;
CREATE TABLE tmp_1 LIKE orders; CREATE TABLE _orders_gho LIKE orders;
CREATE VIEW seen AS SELECT * FROM orders;
INSERT orders VALUES (1, 1), (2, 2); INSERT line VALUES ('a', 1), ('b', 2);
INSERT `price list` VALUES (1, 5); INSERT staff VALUES (1, 100); INSERT heap VALUES (7);
INSERT log VALUES (1, 'one'), (2, 'two')
"""
PRICES = "SELECT `1st` AS _1st, `unit price` AS unit_price FROM `price list`"
METADATA = {"changed": "op_ts", "db": "database_name", "origin": "table_name"}


@pytest.fixture
def job(db, new_job):
    db.run(SHOP)
    job = new_job(commit_every="300ms")
    job.mirror(db.source, exclude=r"tmp_\d+", keys={"log": "request"}, buckets=1)
    job.write(db["staff"].select("id"), "staff", buckets=1)
    return job


def skipped(notices):
    return sorted(each.split()[0].split(".")[1] for each in notices if "not mirrored" in each)


def actions(job):
    return {name: table.action for name, table in job.plan().tables.items()}


def rows(job, table):
    return sorted(tuple(row.values()) for row in hj.read_table(job.table_path(table)).to_pylist())


def test_what_is_mirrored_and_what_is_skipped(db, job, new_job):
    names = ["heap", "line", "log", "old", "orders", "price list", "staff", "tmp_1"]
    assert db.source.tables() == names
    job.table_path("line").mkdir(parents=True)
    (job.table_path("line") / "notes.txt").touch()
    db.run("INSERT log VALUES (NULL, 'none')")

    result = job.check()
    assert result.ok
    warnings = list(map(str, result.warnings))
    assert skipped(warnings) == ["heap", "line", "log", "old"]
    assert any("is NULL in a row" in each for each in warnings)
    assert actions(job) == dict.fromkeys(["orders", "price_list", "staff"], "create")
    assert {table.action for table in job.plan(rebuild=True).tables.values()} == {"rebuild"}
    with pytest.raises(hj.Error, match=r"no table 'order' to refill\. Did you mean orders"):
        job.plan(refill="order")
    assert len(job.ddl()) == 4

    job.write(job.read("heap"), "copy")
    assert "heap has no primary key" in job.check().problems[0].found
    empty = new_job("empty")
    empty.mirror(db.source, include="order")
    with pytest.raises(hj.Error, match="matches none of the tables"):
        empty.plan()


@pytest.mark.slow
def test_tables_come_and_go_under_a_running_job(db, job):
    job.write(job.read("orders").where("num > 1"), "large", buckets=1)
    with job.submit() as run:
        assert skipped(run.notices) == ["heap", "old"]
        run.wait_until_caught_up(timeout=120)
        db.assert_equals(PRICES, job.table_path("price_list"))
        db.run(
            "CREATE TABLE later (id INT PRIMARY KEY); INSERT later VALUES (1), (2);"
            "ALTER TABLE heap ADD PRIMARY KEY (id); CREATE TABLE pile (id INT);"
            "UPDATE line SET code = 'c' WHERE code = 'a'; DELETE FROM orders WHERE id = 1;"
            "UPDATE log SET request = 3 WHERE request = 1"
        )
        run.wait_until_caught_up(timeout=120)
        for table in ("later", "heap", "orders", "line", "log"):
            db.assert_equals(f"SELECT * FROM {table}", job.table_path(table))
        assert skipped(run.status().notices) == ["old", "pile"]

        db.run("RENAME TABLE later TO latest; INSERT latest VALUES (3)")
        run.wait_until_caught_up(timeout=120)
        assert (rows(job, "later"), rows(job, "latest")) == ([(1,), (2,)], [(1,), (2,), (3,)])
        assert_verified(job)

    db.run(
        "CREATE TABLE later (id INT PRIMARY KEY); INSERT later VALUES (9); DROP TABLE heap;"
        "ALTER TABLE `price list` ADD unit_price INT DEFAULT 6"
    )
    changed = {name: action for name, action in actions(job).items() if action != "resume"}
    assert changed == {"later": "refill", "heap": "pause", "price_list": "refill"}
    catch_up(job, refill="line")
    assert (rows(job, "later"), rows(job, "heap")) == ([(9,)], [(7,)])
    assert hj.read_table(job.table_path("price_list")).to_pylist() == [
        {"_1st": 1, "unit_price": 5, "unit_price_41fa5c": 6}
    ]


@pytest.mark.slow
def test_metadata_and_a_declared_key(db, new_job):
    db.run(SHOP + "; CREATE TABLE log2 LIKE log; INSERT log2 VALUES (1, 'other')")
    db.run("CREATE TABLE visit (page VARCHAR(9), day INT)")
    db.fill_in_chunks("visit", 300, "n % 7, n DIV 7", rows=50)
    job = new_job(commit_every="300ms")
    job.write(db.source.table("visit", key=["page", "day"]), "visit", buckets=1)
    job.write(db["line"], "plain", buckets=1)
    job.write(db.source.table("line", metadata=METADATA), "line", buckets=1)
    job.write(db.source.shards(r"log\d*", key="request", metadata=METADATA), "logs", buckets=1)
    early, late = (datetime(2030, 1, day, tzinfo=timezone.utc) for day in (1, 2))
    with job.submit() as run:
        run.wait_until_caught_up(timeout=120)
        db.run(
            f"SET timestamp = {early.timestamp()}; UPDATE log2 SET text = 'new';"
            f"SET timestamp = {late.timestamp()}; DELETE FROM orders WHERE id = 1"
        )
        run.wait_until_caught_up(timeout=120)
        db.assert_equals("SELECT * FROM visit", job.table_path("visit"))
        assert rows(job, "plain") == [("a", None), ("b", 2)]
        assert rows(job, "line") == [
            ("a", None, late, db.name, "line"),
            ("b", 2, None, db.name, "line"),
        ]
        assert [row[1:] for row in rows(job, "logs")] == [
            (1, "one", None, db.name, "log"),
            (2, "two", None, db.name, "log"),
            (1, "new", early, db.name, "log2"),
        ]
        assert_verified(job)

        db.run("INSERT log VALUES (NULL, 'none')")
        assert_held(run, "which a key cannot hold")
        db.run("UPDATE log SET request = 2 WHERE request IS NULL")
        run.wait_until_caught_up(timeout=120)
        found = job.verify()
        assert (found.equal, found.tables["line"].equal) == (False, True)
        assert "is (2) in several rows" in found.tables["logs"].remark
