"""Tables that are written again in place, while MySQL is written to and a reader looks on."""

import itertools
import time

import pytest

import hudijoin as hj
from support.polling import catch_up, until
from support.stops import assert_held

pytestmark = pytest.mark.slow

TABLES = ("orders", "wide", "direct")

# No test touches these orders, so each table must have them at all times.
LASTING = set(range(2, 100, 2))


@pytest.fixture
def job_of(db, new_job):
    db.run(
        "CREATE TABLE orders (id INT PRIMARY KEY, product_id INT, num INT);"
        "CREATE TABLE product (id INT PRIMARY KEY, name VARCHAR(9));"
        "INSERT product VALUES (0, 'even'), (1, 'odd')"
    )
    db.fill("orders", 3000, "n, n % 2, n % 7")

    def make(how, condition):
        job, on = new_job(commit_every="300ms"), {"product_id": "id"}
        job.write(db["orders"].where(condition), "orders", buckets=2)
        job.write(db["product"], "product", buckets=1)
        job.write(job.read("orders").join(job.read("product"), on=on, how=how), "wide", buckets=2)
        job.write(db["orders"].join(db["product"], on=on, how=how), "direct", buckets=2)
        return job

    return make


def refill_under_writes(db, job):
    turns = itertools.count(101)

    def write_and_read(_):
        key = next(turns)
        db.run(f"DELETE FROM orders WHERE id = {key}; REPLACE orders VALUES ({key}0, {key % 3}, 1)")
        for table in TABLES:
            assert LASTING - set(hj.read_table(job.table_path(table))["id"].to_pylist()) == set()

    with job.submit() as run:
        run.wait_until_caught_up(timeout=120, watch=write_and_read)
        run.wait_until_caught_up(timeout=60)
    assert next(turns) > 103


def assert_joined(db, job, how, condition):
    join = f"SELECT o.*, name FROM orders o {how} JOIN product p ON p.id = product_id"
    db.assert_equals(f"SELECT * FROM orders WHERE {condition}", job.table_path("orders"))
    db.assert_equals(f"SELECT * FROM ({join}) j WHERE {condition}", job.table_path("wide"))
    db.assert_equals(join, job.table_path("direct"))


def actions(job):
    return {name: table.action for name, table in job.plan().tables.items()}


def test_a_changed_query_is_refilled_in_place(db, job_of):
    db.run("UPDATE orders SET product_id = 2 WHERE id > 2000")
    catch_up(job_of("left", "num < 9"))

    query = ("inner", "id < 100 OR num <> 3")
    job = job_of(*query)
    assert actions(job) == dict.fromkeys(TABLES, "refill") | {"product": "resume"}
    refill_under_writes(db, job)
    assert_joined(db, job, *query)


def test_a_capped_refill_holds_up_no_other_table_and_keeps_a_held_row(db, new_job):
    db.run("CREATE TABLE t (id INT PRIMARY KEY, due DATE); CREATE TABLE other (id INT PRIMARY KEY)")
    db.fill("t", 3000, "n, '2026-01-01'")
    job = new_job(commit_every="300ms", parallelism=2, refill_rate=500)
    job.write(db["t"], "t", buckets=3)
    job.write(db["t"].select("due", twice="id * 2"), "computed", buckets=1)
    job.write(db["other"], "other", buckets=1)

    def rows(table):
        return {row.pop("id"): row for row in hj.read_table(job.table_path(table)).to_pylist()}

    def read_again():
        status = run.status()
        source = status.sources[f"{db.name}.t"]
        return source.snapshot_rows if status.history and source.phase == "snapshot" else 0

    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        before, began = rows("t")[1], time.monotonic()
        db.run_apart(
            "SET sql_mode = ''; UPDATE t SET due = '2026-00-10' WHERE id = 1;"
            "SET binlog_format = STATEMENT; DELETE FROM t WHERE id > 2990"
        )
        until(read_again, "the refill reads")
        db.run("INSERT other VALUES (7)")
        until(lambda: 7 in rows("other"), "the other table has its row")
        assert 0 < read_again() < 2990
        until(lambda: not 0 < read_again() < 2750, "the last chunk is read")
        # Each reader takes its first chunk at once.
        assert time.monotonic() - began > (2750 - 500) / 500
        run.wait_until_caught_up(timeout=60, patient=True)
        assert_held(run, "2026-00-10")
        assert [len(rows(table)) for table in ("t", "computed")] == [2990, 2990]
        assert rows("t")[1] == before
        found = job.verify().tables
        assert [name for name in found if found[name].equal] == ["other"]
