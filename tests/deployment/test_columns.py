"""Tables follow columns that go or change their names, and stay readable meanwhile."""

import itertools

import pytest

import hudijoin as hj
from support import lake
from support.database import assert_same_rows, assert_verified
from support.polling import until
from support.servers import spark
from support.stops import assert_paused

pytestmark = pytest.mark.slow

OFTEN = {"hoodie.compact.inline.max.delta.commits": 1}


def test_renamed_and_dropped_columns(db, new_job):
    db.run("CREATE TABLE t (id INT PRIMARY KEY, gone INT, n INT, old TEXT)")
    db.fill("t", 300, "n, n, n, 'text'")

    def shop_job(compaction):
        job = new_job(commit_every="300ms")
        job.write(db["t"], "merged", buckets=2, options=OFTEN, compaction=compaction)
        job.write(db["t"], "copied", buckets=2, table_type="copy_on_write")
        job.write(job.read("merged"), "second", buckets=1, options=OFTEN)
        job.write(job.read("merged").select("old"), "named", buckets=1)
        return job

    def assert_equal(job):
        for table in ("merged", "copied", "second"):
            db.assert_equals("SELECT * FROM t", job.table_path(table))

    job, other = shop_job(compaction=True), new_job("other", commit_every="300ms")
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert lake.parquet_rows(job.table_path("merged"))
    other.write(other.read(path=job.table_path("merged")), "copy", buckets=1)
    turns = itertools.count(200)

    def write_and_read(_):
        db.run(f"DELETE FROM t WHERE id = {next(turns)}")
        for table in ("merged", "copied", "second"):
            assert set(hj.read_table(job.table_path(table))["id"].to_pylist()) >= set(range(1, 200))

    job = shop_job(compaction=False)
    with job.submit() as run, other.submit() as reading:
        db.run("UPDATE t SET n = -n WHERE id % 2")
        run.wait_until_caught_up(timeout=60)
        reading.wait_until_caught_up(timeout=60)
        db.run("ALTER TABLE t RENAME COLUMN old TO new, DROP gone; INSERT t VALUES (999, 1, 'a')")
        run.wait_until_caught_up(timeout=120, watch=write_and_read, patient=True)
        assert_paused(run, "named. .*names the column old")
        assert_equal(job)
        reading.wait_until_caught_up(timeout=60)
        db.assert_equals("SELECT * FROM t", other.table_path("copy"))
        assert_verified(other)
    assert len(hj.read_table(job.table_path("named"))) == 300

    # The base files and the first logs of the merged table still have the old columns.
    for rows in spark.read(map(job.table_path, ("merged", "copied"))):
        assert_same_rows(rows, db.query("SELECT * FROM t"), "Spark")

    job, before = shop_job(compaction=True), len(lake.compactions(job.table_path("merged")))
    with job.submit() as run:
        db.run("UPDATE t SET n = 0 WHERE id < 9")
        run.wait_until_caught_up(timeout=60, patient=True)
        until(lambda: len(lake.compactions(job.table_path("merged"))) > before, "it is compacted")
    assert_equal(job)


def test_the_status_names_a_new_column_that_clashes(db, new_job):
    db.run(
        "CREATE TABLE o (id INT PRIMARY KEY, cid INT, note TEXT); INSERT o VALUES (1, 2, 'mine');"
        "CREATE TABLE c (id INT PRIMARY KEY, name TEXT); INSERT c VALUES (2, 'ann')"
    )
    job = new_job(commit_every="300ms")
    job.write(db["o"].join(db["c"], on={"cid": "id"}), "wide", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run("ALTER TABLE c ADD note INT DEFAULT 5; UPDATE c SET name = 'bob'")
        run.wait_until_caught_up(timeout=60)
        (notice,) = run.status().notices
        assert notice.startswith(f"Table wide leaves out the new column note of {db.name}.c.")
        assert not run.status().history
    db.assert_equals("SELECT o.*, name FROM o JOIN c ON c.id = cid", job.table_path("wide"))
