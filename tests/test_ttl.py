"""State TTL on the driving side."""

import pytest

import hudijoin as hj
from support.polling import until

pytestmark = pytest.mark.slow

ORACLES = {
    "foreign": "SELECT o.*, c.name FROM orders o JOIN customer c ON c.id = o.cid",
    "shared": "SELECT o.*, p.paid FROM orders o LEFT JOIN payment p USING (id)",
}


def test_retired_rows_are_counted_as_stale_and_stay_exact_under_their_own_changes(db, new_job):
    db.run(
        "CREATE TABLE orders (id INT PRIMARY KEY, cid INT);"
        "CREATE TABLE customer (id INT PRIMARY KEY, name TEXT, unused INT);"
        "CREATE TABLE payment (id INT PRIMARY KEY, paid INT);"
        "INSERT INTO orders VALUES (10, 1), (11, 1), (12, 2), (13, 2);"
        "INSERT INTO customer VALUES (1, 'ann', 0), (2, 'bob', 0);"
        "INSERT INTO payment VALUES (10, 5)"
    )

    def make(parallelism):
        job = new_job(commit_every="300ms", parallelism=parallelism)
        job.write(db["orders"], "orders")
        job.write(db["customer"], "customer")
        orders, customer = job.read("orders"), job.read("customer")
        job.write(orders.join(customer, on={"cid": "id"}, take="name", ttl="200ms"), "foreign")
        direct = db["orders"].join(
            db["payment"], on="id", how="left", ttl="200ms", on_stale="report"
        )
        job.write(direct, "shared")
        return job

    def counts(what):
        return [getattr(run.status().tables[name], what) for name in ORACLES]

    def compare():
        run.wait_until_caught_up(timeout=60)
        for name, sql in ORACLES.items():
            db.assert_equals(sql, job.table_path(name))

    job = make(2)
    with job.submit() as run:
        assert "does not repair" in run.notices[0]
        until(lambda: counts("retired") == [4, 4], "all orders have retired")
        # The TTL is shorter than the first load, and yet no order left before its partner came.
        db.run("UPDATE customer SET unused = 1")
        compare()
        assert counts("stale") == [0, 0]

    job = make(1)
    with job.submit() as run:
        db.run(
            "UPDATE orders SET cid = 1 WHERE id = 12; DELETE FROM orders WHERE id = 13;"
            "INSERT INTO orders VALUES (14, 2)"
        )
        compare()
        until(lambda: counts("retired") == [6, 6], "the changed orders have retired again")

        db.run("UPDATE customer SET name = 'anne' WHERE id = 1; INSERT INTO payment VALUES (11, 7)")
        run.wait_until_caught_up(timeout=60)
        until(
            lambda: counts("stale") == [3, 1], "the retired orders of ann, and order 11, are stale"
        )
        assert set(hj.read_table(job.table_path("foreign"))["name"].to_pylist()) == {"ann", "bob"}
