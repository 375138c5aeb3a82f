"""Ways in which a binlog, or Flink CDC's reading of it, can lose rows."""

import itertools
import time

import pytest

import hudijoin as hj
from support import lake
from support.database import PASSWORD
from support.polling import catch_up, until
from support.servers.link import Link
from support.stops import assert_paused, assert_stops_once

pytestmark = pytest.mark.slow

PURGED = "has purged binlog that the job has not read.*\nFix: .*--refill`"


def orders_job(db, new_job, name="job", **arguments):
    db.run(
        "CREATE TABLE IF NOT EXISTS orders (id INT PRIMARY KEY, num INT, doc JSON);"
        "REPLACE orders VALUES (1, 1, JSON_ARRAY(1, REPEAT('a', 999))), (2, 2, NULL)"
    )
    job = new_job(name, **arguments)
    job.write(db["orders"], name, buckets=1)
    return job


def assert_mirrored(db, job):
    db.assert_equals("SELECT * FROM orders", job.table_path(job.name))


def test_by_position_a_file_number_gains_a_digit_and_the_binlog_is_purged_and_reset(
    db_on, new_job, tmp_path
):
    """The first is FLINK-39372."""
    db = db_on("8.0")
    db.run("RESET MASTER TO 999999")
    job = orders_job(db, new_job, refill="manual")
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run("FLUSH BINARY LOGS; UPDATE orders SET num = 3")
        run.wait_until_caught_up(timeout=60)
        assert_mirrored(db, job)
    assert db.query("SHOW MASTER STATUS")[0]["File"].endswith(".1000000")
    db.purge_binlog()
    db.run("DELETE FROM orders WHERE id = 1")
    catch_up(job)
    assert_mirrored(db, job)

    db.run("RESET MASTER")
    with pytest.raises(hj.Error, match="lacks changes that the job has read"):
        job.submit()

    # The file's name comes again, and it grows past the job's position.
    db.run("RESET MASTER TO 1000000; UPDATE orders SET doc = JSON_ARRAY(REPEAT('b', 9999))")
    with job.submit() as run:
        assert_stops_once(run, "1000000 is another file", "source_replaced")

    # The notes of progress are hints. Without them the job starts, and its source finds the gap.
    db.run("DELETE FROM orders; FLUSH BINARY LOGS")
    db.purge_binlog()
    (bookmark,) = tmp_path.glob("lake.hudijoin/job/progress/*binlog.json")
    bookmark.unlink()
    with job.submit() as run:
        assert_paused(run, PURGED, "history_lost")
    assert len(hj.read_table(job.table_path("job"))) == 1
    db.run("RESET MASTER")


def test_by_gtid_a_job_outlives_a_purge_and_a_slow_or_cut_link_beside_another_job(db, new_job):
    """A table that was added to the job must go on after the restart too (FLINK-40741)."""
    other = orders_job(db, new_job, "other")
    with Link(db.server.port) as link:
        job = new_job(refill="manual")
        source = hj.MySQL(db.url.replace(f":{db.server.port}/", f":{link.port}/"), PASSWORD)
        job.write(source["orders"], "job", buckets=1)
        logged = len(catch_up(job).log_path.read_text())
        db.run("FLUSH BINARY LOGS")
        db.purge_binlog()
        db.run("CREATE TABLE added (id INT PRIMARY KEY, data LONGBLOB); INSERT added VALUE (1, '')")
        job.write(source["added"], "added", buckets=1)
        with job.submit() as run:
            run.wait_until_caught_up(timeout=60)
            assert run.resumed
            until(lambda: "takes over the tables" in run.log_path.read_text()[logged:], "a merge")
            run.wait_until_caught_up(timeout=60)
            until(lambda: len(db.binlog_connections()) == 1, "the old connections have closed")
            connections = db.binlog_connections()

            # An event that is still arriving is no silence, and another job displaces no reader.
            link.bytes_a_second, began = 100_000, time.monotonic()
            db.run("INSERT added VALUES (2, REPEAT('a', 1200000))")
            with other.submit() as beside:
                beside.wait_until_caught_up(timeout=60)
                run.wait_until_caught_up(timeout=60)
                assert connections < db.binlog_connections()
            assert time.monotonic() - began > 12

            link.bytes_a_second = 0
            until(lambda: run.status().state == "restarting", "the job restarts", timeout=30)
            link.bytes_a_second = float("inf")
            db.run("UPDATE added SET id = -id; UPDATE orders SET num = 3")
            run.wait_until_caught_up(timeout=60)
        assert_mirrored(db, job)
        db.assert_equals("SELECT * FROM added", job.table_path("added"))

        db.run("DELETE FROM orders WHERE id = 2; FLUSH BINARY LOGS")
        db.purge_binlog()
        with pytest.raises(hj.Error, match=PURGED):
            job.submit()
        catch_up(job, refill=True)
        assert_mirrored(db, job)


def test_text_and_byte_keys_with_writes_and_ddl_during_the_snapshot(db, new_job):
    """The backfill would misplace these keys, and can hang (FLINK-39315)."""
    keys = {
        "texts": ("VARCHAR(40)", "CONCAT(ELT(1 + n % 4, 'a', 'B', 'c', 'D'), MD5(n))"),
        "bytes": ("VARBINARY(16)", "UNHEX(MD5(n))"),
        "altered": ("CHAR(32)", "MD5(n)"),
    }
    job = new_job(parallelism=2, commit_every="200ms", refill="manual")
    for name, (kind, value) in keys.items():
        db.run(f"CREATE TABLE {name} (k {kind} PRIMARY KEY, n INT, v INT, INDEX (n))")
        db.fill_in_chunks(name, 4000, f"{value}, n, 0", rows=250)
        job.write(db[name], name, buckets=2)

    with db.logging() as statements, job.submit() as run:
        until(lambda: any("`v` FROM" in each for each in statements()), "a chunk is read")
        for turn in itertools.count(1):
            for name in keys:
                db.run(
                    f"UPDATE {name} SET v = v + 1 WHERE n % 97 = {turn % 97};"
                    f"DELETE FROM {name} WHERE n = {turn};"
                    f"UPDATE {name} SET k = REVERSE(k) WHERE n = {4000 - turn}"
                )
            if turn == 2:
                db.run("ALTER TABLE altered ADD note INT DEFAULT 5 AFTER k")
            if run.status().sources[f"{db.name}.texts"].phase == "binlog":
                break
        run.wait_until_caught_up(timeout=60)
        sent = statements()
    assert turn > 3
    for name in ("texts", "bytes"):
        assert sum(f"`v` FROM `{db.name}`.`{name}`" in each for each in sent) >= 10
    assert sum(each.startswith("Log: ") for each in sent) == 2  # One is to find the start.
    for name in keys:
        db.assert_equals(f"SELECT k, n, v FROM {name}", job.table_path(name))


def test_a_kill_in_the_middle_of_one_update_of_50_000_rows(db, cli):
    total, table = 50_000, cli.folder / "lake/shop/orders"
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, num INT)")
    db.fill("orders", total, "n, 0")
    cli.job_file(
        db,
        'job = hj.Job("job", warehouse="lake", database="shop", commit_every="100ms")\n'
        'small = {"hoodie.write.buffer.limit.bytes": 20_000}\n'
        'job.write(shop["orders"], "orders", compaction=False, buckets=1, options=small)',
    )
    job = cli.start("submit", "job.py").until_following()
    db.run("UPDATE orders SET num = 1")
    job.until(lambda: lake.open_writes(table), "a part of the update is written")
    job.kill_jvm()
    assert sum(hj.read_table(table)["num"].to_pylist()) == 0

    cli.run("submit", "job.py", "--until-caught-up")
    assert hj.read_table(table)["num"].to_pylist() == [1] * total
