"""Tables that are written again in place, while MySQL is written to and a reader looks on."""

import itertools

import pytest

import hudijoin as hj
from support.polling import catch_up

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
