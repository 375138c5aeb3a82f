"""A running job puts right what its sources' logs lack, with nobody at the keyboard.

Which statements a job cannot follow is tested in Java.
"""

import itertools

import pytest

import hudijoin as hj
from support import web
from support.database import assert_verified
from support.polling import catch_up, until
from support.stops import assert_paused

pytestmark = pytest.mark.slow

SHOP = (
    "CREATE TABLE orders (id INT PRIMARY KEY, product_id INT, num INT) PARTITION BY RANGE (id)"
    " (PARTITION early VALUES LESS THAN (100), PARTITION late VALUES LESS THAN (200),"
    " PARTITION rest VALUES LESS THAN MAXVALUE);"
    "CREATE TABLE product (id INT PRIMARY KEY, name VARCHAR(9));"
    "INSERT product VALUES (0, 'even'), (1, 'odd')"
)
JOB = """
job = hj.Job("job", warehouse="lake", database="shop", commit_every="300ms", refill={refill!r})
on = dict(product_id="id")
job.write(shop["orders"], "orders", buckets=2, partition_by="num")
job.write(shop["product"].select("name"), "product", buckets=1)
job.write(job.read("orders").join(job.read("product"), on=on, how="left"), "wide", buckets=2)
job.write(shop["orders"].join(shop["product"], on=on, how="left", take=["name"]), "direct")
"""
JOIN = "SELECT o.*, name FROM orders o LEFT JOIN product p ON p.id = product_id"

# No event touches these orders, so each table must have them at all times.
LASTING = set(range(1, 100))

EVENTS = {
    "empties it": "TRUNCATE product; INSERT product VALUES (0, 'back'), (2, 'new')",
    "removes rows": "ALTER TABLE orders DROP PARTITION late",
    "binlog_format=STATEMENT": "SET binlog_format = STATEMENT; UPDATE orders SET num = 6 - num",
    "renames it": "CREATE TABLE _orders_gho LIKE orders; ALTER TABLE _orders_gho ADD note INT;"
    "INSERT _orders_gho SELECT *, id FROM orders;"
    "RENAME TABLE orders TO _orders_del, _orders_gho TO orders",
}


@pytest.fixture
def shop(db, job_file):
    db.run(SHOP)
    db.fill("orders", 500, "n, n % 2, n % 7")
    return lambda refill="auto": job_file(JOB.format(refill=refill))


def catch_up_under_writes(db, job, run, turns):
    def write_and_read(_):
        key = next(turns)
        db.run(
            f"DELETE FROM orders WHERE id = {key};"
            f"REPLACE orders (id, product_id, num) VALUES ({key}00, {key % 3}, 1)"
        )
        for table in ("orders", "wide", "direct"):
            assert LASTING - set(hj.read_table(job.table_path(table))["id"].to_pylist()) == set()

    run.wait_until_caught_up(timeout=120, watch=write_and_read)
    run.wait_until_caught_up(timeout=60)
    assert_equal(db, job)


def assert_equal(db, job):
    db.assert_equals("SELECT * FROM orders", job.table_path("orders"))
    db.assert_equals(JOIN, job.table_path("wide"))
    db.assert_equals(JOIN, job.table_path("direct"))


def paused(status):
    return {name for name, table in status.tables.items() if table.phase == "paused"}


def test_changes_that_the_binlog_lacks_are_refilled(db, shop):
    job, turns = shop(), itertools.count(201)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        for words, statements in EVENTS.items():
            began = len(run.status().history)
            db.run_apart(statements)
            catch_up_under_writes(db, job, run, turns)
            event = run.status().history[began]
            assert (event.action, words in event.reason) == ("refill", True), event
    assert job.status().history[0].tables == ["product", "direct"]

    db.run("DELETE FROM orders WHERE id > 400; FLUSH BINARY LOGS")
    db.purge_binlog()
    assert "is refilled. MySQL at" in str(job.check().warnings[-1])
    with job.submit() as run:
        catch_up_under_writes(db, job, run, turns)
        assert len(db.binlog_connections()) == 1
        assert_verified(job)


def test_only_the_tables_that_need_what_is_gone_wait_for_it(db, shop, cli):
    job, before = shop(), db.query(JOIN)
    with job.submit(metrics=0) as run:
        run.wait_until_caught_up(timeout=60)
        db.run("ALTER TABLE product RENAME COLUMN name TO title; DELETE FROM orders WHERE id = 500")
        assert_paused(run, "paused direct, product. .*the column name", "column_missing")
        db.assert_equals("SELECT * FROM orders", job.table_path("orders"))
        lengths = [len(hj.read_table(job.table_path(name))) for name in ("wide", "direct")]
        assert lengths == [len(before) - 1, len(before)]
        assert 'hudijoin_paused{job_name="job",table="direct",} 1.0' in web.text(run.metrics_url)
        until(lambda: paused(job.status()), "the pause is published")
        assert "Table direct is paused. " in cli.run("status", "job.py", status=1).err

    db.run("DROP TABLE product; UPDATE orders SET num = 0 WHERE id > 300")
    assert {name: table.action for name, table in job.plan().tables.items()} == {
        "orders": "resume",
        "product": "pause",
        "wide": "resume",
        "direct": "pause",
    }
    with job.submit() as run:
        assert_paused(run, r"has no table .*\.product", "table_missing")
        found = job.verify().tables
        assert [name for name in found if not found[name].equal] == ["product", "direct"]
        assert not found["direct"].compared

        db.run(
            "CREATE TABLE product (id INT PRIMARY KEY, name VARCHAR(9));"
            "INSERT product VALUES (1, 'again')"
        )
        until(lambda: not paused(run.status()), "the tables go on")
        catch_up_under_writes(db, job, run, itertools.count(201))
        assert run.status().history[-1].reason == "It was paused, and can go on."


def test_a_table_that_cannot_be_read_again_is_paused_until_it_can(db, shop):
    job = shop()
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run(f"GRANT SELECT ON orders TO {db.name}; REVOKE SELECT ON {db.name}.* FROM {db.name}")
        db.run(f"{EVENTS['empties it']}; DELETE FROM orders WHERE id = 500")
        assert_paused(run, "paused direct, product. .*product")
        db.assert_equals("SELECT * FROM orders", job.table_path("orders"))
        db.run(f"GRANT SELECT ON {db.name}.* TO {db.name}")
        until(lambda: not paused(run.status()), "the tables go on")
        catch_up_under_writes(db, job, run, itertools.count(201))


def test_with_manual_refills_a_table_waits_to_be_asked(db, shop):
    job = shop("manual")
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run(f"{EVENTS['empties it']}; DELETE FROM orders WHERE id = 500")
        assert_paused(run, "empties it.*JOB --refill product --refill direct`", "unlogged_change")
        db.assert_equals("SELECT * FROM orders", job.table_path("orders"))
        assert set(hj.read_table(job.table_path("product"))["name"].to_pylist()) == {"even", "odd"}
    with job.submit(refill="product") as run:
        assert_paused(run, "paused direct. .*empties it")
        db.assert_equals(JOIN, job.table_path("wide"))
    catch_up(job, refill="direct")
    assert_equal(db, job)


def test_what_a_reader_meets_as_soon_as_it_restarts_is_refilled(db, new_job):
    db.run(SHOP)
    db.fill("orders", 50, "n, n % 2, n % 7")
    # The second restart would come too late, so the first meeting must do.
    backoff = {"initial-backoff": "2s", "backoff-multiplier": "100", "max-backoff": "5min"}
    job = new_job(
        options={f"restart-strategy.exponential-delay.{k}": v for k, v in backoff.items()}
    )
    # With many tasks to deploy, Flink's first event for the reader comes after it has failed.
    wide = db["orders"].join(db["product"], on={"product_id": "id"}, how="left", take=["name"])
    for number in range(8):
        job.write(wide.where(f"id > -{number}"), f"wide{number}", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.drop_binlog_connections()
        db.run_apart(EVENTS["binlog_format=STATEMENT"])
        until(lambda: run.status().history, "a refill has begun", timeout=60)
        run.wait_until_caught_up(timeout=60, patient=True)
    db.assert_equals(JOIN, job.table_path("wide0"))


def test_a_server_that_is_away_is_tried_for_ever_though_a_wait_gives_up(db, new_job):
    def refused_logins():
        return int(db.query("SHOW GLOBAL STATUS LIKE 'Locked_connects'")[0]["Value"])

    db.run(SHOP)
    backoff = "restart-strategy.exponential-delay"
    job = new_job(options={f"{backoff}.{name}-backoff": "50ms" for name in ("initial", "max")})
    job.write(db["product"], "product", buckets=1)
    with job.submit(stall_after="500ms") as run:
        run.wait_until_caught_up(timeout=60, patient=True)
        began = refused_logins()
        db.run(f"ALTER USER {db.name} ACCOUNT LOCK")
        db.drop_binlog_connections()
        db.run("UPDATE product SET name = 'kept'")
        with pytest.raises(hj.CatchUpTimeout, match="is stalled"):
            run.wait_until_caught_up(timeout=60)
        until(lambda: refused_logins() > began + 40, "the job has tried many times")
        assert run.status().state != "failed"
        db.run(f"ALTER USER {db.name} ACCOUNT UNLOCK")
        run.wait_until_caught_up(timeout=60, patient=True)
    db.assert_equals("SELECT * FROM product", job.table_path("product"))
