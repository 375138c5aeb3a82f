"""DDL on a table that a job reads stops it with the statement and a cure that works.

Which statements do is tested in Java.
"""

import pytest

import hudijoin as hj
from support import lake
from support.polling import catch_up
from support.stops import assert_stops_once

pytestmark = pytest.mark.slow


def test_the_unique_index_is_dropped_under_another_jobs_mirror(db, new_job):
    db.run(
        "CREATE TABLE o (id INT PRIMARY KEY, code INT); INSERT o VALUES (1, 7);"
        "CREATE TABLE c (id INT PRIMARY KEY, code INT UNIQUE, name TEXT);"
        "INSERT c VALUES (1, 7, 'a'), (2, 8, 'b')"
    )
    mirror, job = new_job("mirror"), new_job()
    mirror.write(db["c"], "c", buckets=2)
    with mirror.submit() as mirroring:
        mirroring.wait_until_caught_up(timeout=60)
        right = job.read(path=mirror.table_path("c"))
        job.write(db["o"].join(right, on="code", take=["name"]), "wide", buckets=1)
        with job.submit() as run:
            db.run("UPDATE c SET code = 9 WHERE id = 1; UPDATE c SET code = 7 WHERE id = 2")
            mirroring.wait_until_caught_up(timeout=60)
            run.wait_until_caught_up(timeout=60)
            assert hj.read_table(job.table_path("wide"))["name"].to_pylist() == ["b"]
            db.run("DROP INDEX code ON c; INSERT c VALUES (3, 7, 'c')")
            mirroring.wait_until_caught_up(timeout=60)
            assert_stops_once(run, r"(?s)lost the unique index on code.*JOB --rebuild wide`")
        catch_up(job, rebuild=["wide"])
    assert sorted(hj.read_table(job.table_path("wide"))["name"].to_pylist()) == ["b", "c"]


def test_a_swap_with_a_shadow_table_and_a_dropped_unique_index_and_their_cures(db, new_job):
    db.run(
        "CREATE TABLE orders (id INT PRIMARY KEY, code INT UNIQUE);"
        "CREATE TABLE c (id INT PRIMARY KEY, code INT UNIQUE, name TEXT);"
        "INSERT orders VALUES (1, 7), (20, 8); INSERT c VALUES (1, 7, 'a')"
    )
    job = new_job()
    job.write(db["orders"], "orders", buckets=1)
    job.write(db["c"].select("name", number="code"), "c", buckets=1)
    wide = db["orders"].join(job.read("c"), on={"code": "number"}, take=["name"])
    job.write(wide, "wide", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run(
            "CREATE TABLE _orders_gho LIKE orders; ALTER TABLE _orders_gho ADD note INT FIRST;"
            "INSERT _orders_gho SELECT 7, orders.* FROM orders"
        )
        run.wait_until_caught_up(timeout=60)
        db.run(
            "RENAME TABLE orders TO _orders_del, _orders_gho TO orders;"
            "UPDATE orders SET note = 9; DELETE FROM orders WHERE id = 20;"
            "INSERT c VALUES (2, 2, 'b')"
        )
        assert_stops_once(run, "(?s)renames it.*RENAME.*JOB --refill orders --refill wide`")
    assert len(hj.read_table(job.table_path("orders"))) == 2

    kept = lake.writes(job.table_path("c"))
    with job.submit(refill=["orders", "wide"]) as run:
        run.wait_until_caught_up(timeout=60)
        assert lake.writes(job.table_path("c"))[: len(kept)] == kept
        db.assert_equals("SELECT id, name, code AS number FROM c", job.table_path("c"))
        db.assert_equals("SELECT * FROM orders", job.table_path("orders"))
        db.assert_equals(
            "SELECT o.*, name FROM orders o JOIN c USING (code)", job.table_path("wide")
        )
        db.run("DROP INDEX code ON orders; DROP INDEX code ON c; INSERT c VALUES (3, 7, 'c')")
        assert_stops_once(
            run, r"(?s)\.c is left without .*DROP INDEX code ON c.*JOB --rebuild wide`"
        )

    catch_up(job, rebuild=["wide"])
    assert sorted(hj.read_table(job.table_path("wide"))["name"].to_pylist()) == ["a", "c"]
