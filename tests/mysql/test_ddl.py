"""A look-up that loses its unique index is paused, with a cure that works.

Which statements drop one is tested in Java.
"""

import pytest

import hudijoin as hj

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
            run.wait_until_caught_up(timeout=60)
    assert sorted(hj.read_table(job.table_path("wide"))["name"].to_pylist()) == ["b", "c"]


def test_the_unique_index_is_dropped_under_the_jobs_own_mirror_and_comes_back(db, new_job):
    db.run(
        "CREATE TABLE orders (id INT PRIMARY KEY, code INT UNIQUE);"
        "CREATE TABLE c (id INT PRIMARY KEY, code INT UNIQUE, name TEXT);"
        "INSERT orders VALUES (1, 7), (20, 8); INSERT c VALUES (1, 7, 'a')"
    )
    job = new_job()
    job.write(db["c"].select("name", number="code"), "c", buckets=1)
    wide = db["orders"].join(job.read("c"), on={"code": "number"}, take=["name"])
    job.write(wide, "wide", buckets=1)
    join = "SELECT o.*, name FROM orders o JOIN c USING (code)"
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run("DROP INDEX code ON orders; DROP INDEX code ON c; INSERT c VALUES (3, 7, 'c')")
        run.wait_until_caught_up(timeout=60)
        db.assert_equals(join, job.table_path("wide"), without=["_key"])
        db.assert_equals("SELECT id, name, code AS number FROM c", job.table_path("c"))

        db.run("UPDATE c SET code = 8 WHERE id = 3; ALTER TABLE c ADD UNIQUE (code)")
        run.wait_until_caught_up(timeout=60)
    db.assert_equals(join, job.table_path("wide"))
