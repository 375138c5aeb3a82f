"""A change that cannot be decoded, computed or written is held back, and all else flows.

ExpressionLimitsTest and StreamRowsTest have the kinds of bad value.
"""

import pytest

import hudijoin as hj
from support import web
from support.database import assert_verified
from support.polling import catch_up, until
from support.stops import assert_held, assert_paused

pytestmark = pytest.mark.slow

SHOP = """
SET sql_mode = '';
CREATE TABLE p (id INT PRIMARY KEY, price INT, day DATE);
CREATE TABLE o (id INT PRIMARY KEY, pid INT, n INT, loc VARCHAR(300), due DATE,
  FOREIGN KEY (pid) REFERENCES p (id) ON DELETE CASCADE);
INSERT p VALUES (1, 6, NULL), (2, 100000, NULL), (3, 1, '2026-00-10'), (4, 1, NULL);
INSERT o VALUES (1, 1, 7, 'a', NULL), (2, 2, 50000, 'a', NULL), (3, 4, 1, 'a', '2026-00-10'),
  (4, 2, 1, 'a', NULL)
"""
JOB = """
job = hj.Job("job", warehouse="lake", database="shop", commit_every="300ms", parallelism={tasks})
job.write(shop["p"], "p", buckets=1)
job.write(shop["o"], "o", buckets=2, partition_by="loc")
wide = shop["o"].join(job.read("p"), on=dict(pid="id"))
job.write(wide.select(total="price * n"), "wide", buckets=2)
"""


def held(run):
    return {name: {row.key for row in table.held} for name, table in run.status().tables.items()}


def column(job, table, name):
    return {row["id"]: row[name] for row in hj.read_table(job.table_path(table)).to_pylist()}


def test_a_row_keeps_its_last_good_version_until_the_next(db, job_file, cli):
    db.run(SHOP)
    job = job_file(JOB.format(tasks=3))
    with job.submit(metrics=0) as run:
        assert_held(run, r"day of .*\.p is 2026-00-10 in the row \(id=3\)")
        assert held(run) == {"p": {"3"}, "o": {"3"}, "wide": {"2", "3"}}
        assert column(job, "wide", "total") == {1: 42, 4: 100000}

        db.run(
            "UPDATE o SET loc = REPEAT('x', 300), n = 8 WHERE id = 1;"
            "UPDATE o SET n = 50000 WHERE id = 4; UPDATE p SET day = NULL WHERE id = 3"
        )
        assert_held(run, "of 2 rows")
        assert held(run) == {"p": set(), "o": {"1", "3"}, "wide": {"2", "3", "4"}}
        assert column(job, "o", "n") == {1: 7, 2: 50000, 4: 50000}
        assert column(job, "wide", "total") == {1: 48, 4: 100000}
        assert 'hudijoin_held_rows{job_name="job",table="wide",} 3.0' in web.text(run.metrics_url)
    status = cli.run("status", "job.py", status=1)
    assert "holds rows back: 2 in o, 3 in wide" in status.err
    assert '"price * n" fails on the row with the key [4]' in status.out

    # Other tasks have these keys now, and a cascade deletes the order with the bad date.
    db.run("DELETE FROM p WHERE id = 4; UPDATE o SET n = 2 WHERE id = 4")
    job = job_file(JOB.format(tasks=2))
    with job.submit() as run:
        assert_held(run, "too long for a partition")
        assert held(run) == {"p": set(), "o": {"1"}, "wide": {"2"}}
        found = job.verify(repair=True)
        assert not found.equal
        assert [name for name, table in found.tables.items() if table.compared] == ["p"]

        db.run("UPDATE o SET loc = 'b' WHERE id = 1; UPDATE p SET price = 3 WHERE id = 2")
        run.wait_until_caught_up(timeout=60)
        assert column(job, "wide", "total") == {1: 48, 2: 150000, 4: 6}
        assert_verified(job)


def test_a_table_with_too_many_is_paused_until_it_is_changed(db, new_job):
    def shop_job(ratio):
        job = new_job(commit_every="300ms", parallelism=1)
        job.write(db["t"], "t", buckets=1)
        job.write(db["t"].select(ratio=ratio), "out", buckets=1)
        return job

    db.run("CREATE TABLE t (id INT PRIMARY KEY, n INT)")
    db.fill("t", 1500, "n, 1")
    job = shop_job("10 / n")
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run("UPDATE t SET n = 0 ORDER BY id LIMIT 1000")
        assert_held(run, "of 1,000 rows")
        db.run("UPDATE t SET n = 0")
        until(lambda: run.status().tables["out"].paused, "the table is paused")
        assert_paused(run, "out. More than 1,000 rows of out would be held back", "bad_row")
        assert held(run) == {"t": set(), "out": set()}
        db.assert_equals("SELECT * FROM t", job.table_path("t"))
        assert set(column(job, "out", "ratio").values()) == {10}
    assert job.plan().tables["out"].action == "pause"

    job = shop_job("10 / NULLIF(n, 0)")
    catch_up(job)
    db.assert_equals("SELECT id, NULL AS ratio FROM t", job.table_path("out"))
