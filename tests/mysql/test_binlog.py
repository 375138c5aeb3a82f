"""Ways in which a binlog, or Flink CDC's reading of it, can lose rows."""

import itertools
import time

import pytest

import hudijoin as hj
from support import lake
from support.database import PASSWORD, assert_verified
from support.polling import catch_up, until
from support.servers.link import Link
from support.stops import assert_stops_once

pytestmark = pytest.mark.slow


def orders_job(db, new_job, name="job"):
    db.run(
        "CREATE TABLE IF NOT EXISTS orders (id INT PRIMARY KEY, num INT, doc JSON);"
        "REPLACE orders VALUES (1, 1, JSON_ARRAY(1, REPEAT('a', 999))), (2, 2, NULL)"
    )
    job = new_job(name)
    job.write(db["orders"], name, buckets=1)
    return job


def assert_mirrored(db, job):
    db.assert_equals("SELECT * FROM orders", job.table_path(job.name))


@pytest.mark.parametrize("version", ["8.0", "8.4"], ids=["by position", "by GTID"])
def test_a_purged_binlog_stops_once_and_a_rebuild_drops_the_row(db_on, new_job, tmp_path, version):
    db = db_on(version)
    job = orders_job(db, new_job)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run("UPDATE orders SET num = 3; FLUSH BINARY LOGS; UPDATE orders SET num = 4")
        run.wait_until_caught_up(timeout=60)
    db.purge_binlog()
    assert job.check().ok

    db.run("DELETE FROM orders WHERE id = 2; FLUSH BINARY LOGS")
    db.purge_binlog()
    cure = "(?s)has purged binlog that the job has not read.*--rebuild"
    with pytest.raises(hj.Error, match=cure):
        job.submit()

    # The notes of progress are hints. Without them the job starts, and its source finds the gap.
    (bookmark,) = tmp_path.glob("lake.hudijoin/job/progress/*binlog.json")
    bookmark.unlink()
    with job.submit() as run:
        assert_stops_once(run, cure)
    assert len(hj.read_table(job.table_path("job"))) == 2

    catch_up(job, rebuild=True)
    assert_mirrored(db, job)


def test_a_file_number_that_gains_a_digit_and_then_a_reset(db_on, new_job):
    """FLINK-39372."""
    db = db_on("8.0")
    db.run("RESET MASTER TO 999999")
    job = orders_job(db, new_job)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run("FLUSH BINARY LOGS; UPDATE orders SET num = 3")
        run.wait_until_caught_up(timeout=60)
        assert_mirrored(db, job)
    assert db.query("SHOW MASTER STATUS")[0]["File"].endswith(".1000000")
    db.run("DELETE FROM orders WHERE id = 1")
    catch_up(job)
    assert_mirrored(db, job)

    db.run("RESET MASTER")
    with pytest.raises(hj.Error, match="lacks changes that the job has read"):
        job.submit()

    # The file's name comes again, and it grows past the job's position.
    db.run("RESET MASTER TO 1000000; UPDATE orders SET doc = JSON_ARRAY(REPEAT('b', 9999))")
    with job.submit() as run:
        assert_stops_once(run, "1000000 is another file")
    db.run("RESET MASTER")


def test_an_added_table_goes_on_after_a_failover(db, new_job):
    """FLINK-40741."""
    job = orders_job(db, new_job)
    catch_up(job)
    db.run("CREATE TABLE added (id INT PRIMARY KEY); INSERT added VALUES (1), (2)")
    job.write(db["added"], "added", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.drop_binlog_connections()
        until(lambda: run.status().state == "restarting", "the job restarts")
        db.run("UPDATE added SET id = -id; UPDATE orders SET num = 3")
        run.wait_until_caught_up(timeout=60)
    assert_mirrored(db, job)
    db.assert_equals("SELECT * FROM added", job.table_path("added"))


def test_text_and_byte_keys_with_writes_and_ddl_during_the_snapshot(db, new_job):
    """The backfill would misplace these keys, and can hang (FLINK-39315)."""
    keys = {
        "texts": ("VARCHAR(40)", "CONCAT(ELT(1 + n % 4, 'a', 'B', 'c', 'D'), MD5(n))"),
        "bytes": ("VARBINARY(16)", "UNHEX(MD5(n))"),
        "altered": ("CHAR(32)", "MD5(n)"),
    }
    job = new_job(parallelism=2, commit_every="200ms")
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


def test_a_kill_in_the_middle_of_one_update_of_200_000_rows(db, cli):
    total, table = 200_000, cli.folder / "lake/shop/orders"
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, num INT)")
    db.fill("orders", total, "n, 0")
    cli.job_file(
        db,
        'job = hj.Job("job", warehouse="lake", database="shop", commit_every="100ms")\n'
        'job.write(shop["orders"], "orders", compaction=False, buckets=1)',
    )
    job = cli.start("submit", "job.py").until_following()
    loaded = lake.writes(table)
    db.run("UPDATE orders SET num = 1")
    job.until(lambda: lake.writes(table) != loaded, "part of the update is committed")
    job.kill_jvm()
    assert 0 < sum(hj.read_table(table)["num"].to_pylist()) < total

    cli.run("submit", "job.py", "--until-caught-up")
    assert hj.read_table(table)["num"].to_pylist() == [1] * total


def test_two_jobs_with_default_settings_on_one_server(db, new_job):
    one, two = (orders_job(db, new_job, name) for name in ("one", "two"))
    with one.submit() as first, two.submit() as second:
        for run in (first, second):
            run.wait_until_caught_up(timeout=60)
        connections = db.binlog_connections()
        db.run("UPDATE orders SET num = 3")
        for run in (first, second):
            run.wait_until_caught_up(timeout=60)
        assert len(connections) == 2
        assert db.binlog_connections() == connections
    assert_mirrored(db, one)
    assert_mirrored(db, two)


def test_an_event_that_is_still_arriving_is_no_silence_and_a_cut_link_is(db, new_job):
    db.run("CREATE TABLE t (id INT PRIMARY KEY, data LONGBLOB)")
    with Link(db.server.port) as link:
        job = new_job()
        source = hj.MySQL(db.url.replace(f":{db.server.port}/", f":{link.port}/"), PASSWORD)
        job.write(source["t"], "t", buckets=1)
        with job.submit() as run:
            run.wait_until_caught_up(timeout=60)
            connections = db.binlog_connections()
            link.bytes_a_second, began = 100_000, time.monotonic()
            db.run("INSERT t VALUES (1, REPEAT('a', 1200000))")
            run.wait_until_caught_up(timeout=60)
            assert time.monotonic() - began > 12
            assert db.binlog_connections() == connections
            link.bytes_a_second = 0
            until(lambda: run.status().state == "restarting", "the job restarts", timeout=30)
            link.bytes_a_second = float("inf")
            db.run("INSERT t VALUES (2, 'b')")
            run.wait_until_caught_up(timeout=60)
    db.assert_equals("SELECT * FROM t", job.table_path("t"))


UNREADABLE = {
    "SET binlog_format = STATEMENT; UPDATE {} SET num = 5": "binlog_format=STATEMENT",
    "SET binlog_row_image = MINIMAL; UPDATE {} SET num = 5": "without its column",
    "SET binlog_row_value_options = PARTIAL_JSON;"
    " UPDATE {} SET doc = JSON_SET(doc, '$[0]', 2)": "PARTIAL_JSON",
    "SET sql_log_bin = 0; ALTER TABLE {0} ADD unseen INT FIRST; SET sql_log_bin = 1;"
    " UPDATE {0} SET num = 7": "a statement that is not in the binlog",
}


@pytest.mark.parametrize(("statements", "words"), UNREADABLE.items(), ids=UNREADABLE.values())
def test_what_a_session_makes_unreadable_stops_only_a_job_that_reads_it(
    db, new_job, statements, words
):
    job = orders_job(db, new_job)
    db.run("CREATE TABLE other LIKE orders; INSERT other SELECT * FROM orders")
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run_apart(statements.format("other"))
        db.run("XA START 'y'; UPDATE orders SET num = 3; XA END 'y'; XA PREPARE 'y'; XA COMMIT 'y'")
        run.wait_until_caught_up(timeout=60)
        assert_mirrored(db, job)
        db.run_apart(statements.format("orders"))
        assert_stops_once(run, words)


def test_a_date_that_does_not_exist_is_named(db, new_job):
    db.run("SET sql_mode = ''; CREATE TABLE t (id INT PRIMARY KEY, day DATE, num INT)")
    db.run("INSERT t VALUES (7, '2026-00-10', 1)")
    job, narrow = new_job(), new_job("narrow")
    job.write(db["t"], "t")
    narrow.write(db["t"].select("num"), "nums")
    with job.submit() as run:
        assert_stops_once(run, r"day of .*\.t is 2026-00-10 in the row \(id=7\)")
    catch_up(narrow)
    db.assert_equals("SELECT id, num FROM t", narrow.table_path("nums"))
    assert_verified(narrow)
