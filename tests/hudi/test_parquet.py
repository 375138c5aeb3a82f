"""Engines that read Parquet alone find the rows, and every table version is exact."""

import time

import pytest

import hudijoin as hj
from support import lake
from support.database import assert_same_rows
from support.polling import until

pytestmark = pytest.mark.slow

ALL = "SELECT * FROM t"
JOIN = "SELECT t.*, k.name FROM t JOIN k ON k.id = t.kind"
VERSIONS = {"v6": 6, "v8": None, "v9": 9}


@pytest.fixture(autouse=True)
def tables(db):
    db.run(
        "CREATE TABLE t (id INT PRIMARY KEY, kind INT, n INT);"
        "CREATE TABLE k (id INT PRIMARY KEY, name TEXT)"
    )
    db.fill("k", 3, "n, CONCAT('k', n)")
    db.fill("t", 2000, "n, 1 + n % 3, 0")


def small_buffer():
    """So that a load takes many writes."""
    return {"hoodie.write.buffer.limit.bytes": 50_000}


def assert_in_parquet(db, query, table):
    assert_same_rows(lake.parquet_rows(table), db.query(query), f"the Parquet of {table.name}")


def test_a_load_a_refill_and_a_replacement_land_as_parquet(db, new_job):
    job = new_job(parallelism=2, commit_every="300ms")
    for name, version in VERSIONS.items():
        job.write(db["t"], name, table_version=version, options=small_buffer())
    wide = job.read("v6").join(db["k"], on={"kind": "id"})
    job.write(wide, "wide", table_version=6, partition_by="name", options=small_buffer())
    job.write(db["t"], "never", compaction=False, options=small_buffer())
    paths = [job.table_path(name) for name in VERSIONS]

    def assert_landed():
        # Nobody asks for it, and five minutes are not up.
        until(
            lambda: (
                not any(
                    table.parquet_lag_seconds or table.phase != "following"
                    for table in run.status().tables.values()
                    if table.name != "never"
                )
            ),
            "all are compacted",
            timeout=60,
        )
        for path in paths:
            assert_in_parquet(db, ALL, path)
        assert_in_parquet(db, JOIN, job.table_path("wide"))

    with job.submit() as run:
        run.wait_until_caught_up(timeout=90)
        run.wait_for_compaction(timeout=60)
        assert_landed()
        assert [lake.version(path) for path in paths] == [6, 8, 9]

        db.run("ALTER TABLE t MODIFY n BIGINT")
        for path in paths:
            until(lambda path=path: lake.replacements(path), "the new rows are swapped in")
            assert_in_parquet(db, ALL, path)
        run.wait_until_caught_up(timeout=90)

        db.run_apart(
            "SET binlog_format = STATEMENT; UPDATE t SET n = 1; DELETE FROM t WHERE id < 9"
        )
        run.wait_until_caught_up(timeout=90)
        for path in paths:
            until(lambda path=path: len(lake.parquet_rows(path)) == 1992, "it lands", timeout=60)
            assert_in_parquet(db, ALL, path)
        assert run.status().tables["never"].parquet_lag_seconds > 0
    assert not lake.compactions(job.table_path("never"))
    db.assert_equals(ALL, job.table_path("never"))
    db.assert_equals(JOIN, job.table_path("wide"))


def test_one_update_reaches_parquet_in_time_and_nothing_follows(db, new_job):
    job = new_job(commit_every="200ms")
    for name in ("v6", "v8"):
        job.write(db["t"], name, table_version=VERSIONS[name], compact_within="4s")
    paths = [job.table_path(name) for name in ("v6", "v8")]

    def has_update(path):
        return any(row["n"] for row in lake.parquet_rows(path))

    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        run.wait_for_compaction(timeout=60)
        began = time.monotonic()
        db.run("UPDATE t SET n = 1 WHERE id = 5")
        until(lambda: run.status().tables["v8"].parquet_lag_seconds > 0, "status shows it")
        until(lambda: all(map(has_update, paths)), "Parquet has it", timeout=4 + 60, pause=0.1)
        assert time.monotonic() - began > 1
        until(lambda: not any(it.parquet_lag_seconds for it in run.status().tables.values()), "0")

        written, record = list(map(lake.files, paths)), paths[0].parents[2] / "lake.hudijoin/job"
        quiet_until = lake.newest_checkpoint(record) + 25
        until(lambda: lake.newest_checkpoint(record) > quiet_until, "more than 4 s have passed")
        assert list(map(lake.files, paths)) == written
    for path in paths:
        # One of four buckets.
        assert len(list(path.glob("*.parquet"))) == 5


def test_the_verb_compact_and_a_run_until_caught_up(db, cli, job_file):
    body = """
job = hj.Job("job", warehouse="lake", database="shop")
job.write(shop["t"], "v6", table_version={version}, compact_within={within!r})
job.write(shop["t"], "v8", compact_within={within!r})
job.write(shop["t"], "never", compaction=False)
"""
    job = job_file(body.format(version=6, within="1h"))
    paths = [job.table_path(name) for name in ("v6", "v8")]

    def is_current(path):
        return len(lake.parquet_rows(path)) == db.query("SELECT COUNT(*) AS n FROM t")[0]["n"]

    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        run.wait_for_compaction(timeout=60)
        db.run("DELETE FROM t WHERE id = 1")
        run.wait_until_caught_up(timeout=60)
        run.wait_for_compaction(timeout=60)
        assert not any(map(is_current, paths))
        assert "Parquet is current in v6" in cli.run("compact", "job.py", "v6").err
        assert list(map(is_current, paths)) == [True, False]
        for name, message in (("never", "turned off"), ("v7", "name some of v6, v8, never")):
            with pytest.raises(hj.Error, match=message):
                job.compact(name)

    assert job.status().tables["v8"].parquet_lag_seconds > 0
    assert job.compact() == ["v6", "v8"]
    assert all(map(is_current, paths))
    assert (job.status().state, job.status().tables["v8"].parquet_lag_seconds) == ("stopped", 0)

    db.run("DELETE FROM t WHERE id = 2")
    job = job_file(body.format(version=9, within="0s"))
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        run.wait_for_compaction(timeout=60)
    assert all(map(is_current, paths))
    assert any("keeps its table version 6" in notice for notice in run.notices)

    changed = job_file(body.format(version=6, within="1h") + 'job.write(shop["k"], "k")')
    with pytest.raises(hj.Error, match="submit it first"):
        changed.compact()
