"""The rows of an XA transaction count when it commits, wherever its prepare lies."""

import itertools
import re
from contextlib import suppress

import pymysql
import pytest

import hudijoin as hj
from support.polling import until
from support.workloads import stored_sources, stored_state

pytestmark = pytest.mark.slow

ORDERS = "CREATE TABLE orders (id INT PRIMARY KEY, num INT, note LONGTEXT)"


def prepare(db, xid, statements, setup="DO 0", end="XA PREPARE {}"):
    """In a session that then ends, so that any other can decide the transaction."""
    setup += "; SET innodb_lock_wait_timeout = 3"
    db.run_apart(f"{setup}; XA START {xid}; {statements}; XA END {xid}; {end.format(xid)}")


def decide(db, verb, xid):
    """5.7 lets go of a transaction only once it has noticed that its session has ended."""

    def is_decided():
        with suppress(pymysql.OperationalError):
            db.run(f"XA {verb} {xid}")
            return True

    until(is_decided, f"{xid} is decided", timeout=10)


def insert(number, note="NULL"):
    return f"INSERT orders VALUES ({number}, {number}, {note})"


def test_rows_count_at_the_commit_across_a_snapshot_and_a_kill(db_on, cli):
    """5.7 is read by GTID, and 8.0 compresses some of the transactions."""
    old, new = db_on("5.7"), db_on("8.0")
    servers = {old: "DO 0", new: "SET binlog_transaction_compression = ON"}
    tables = {old: cli.folder / "lake/shop/old", new: cli.folder / "lake/shop/new"}
    # More than is kept in memory.
    large = "; ".join(insert(f"{{0}}{n}", "REPEAT('x', 3000000)") for n in range(6))
    for db, packed in servers.items():
        db.run(f"{ORDERS}; {insert(1)}; {insert(2)}; CREATE TABLE other (id INT PRIMARY KEY)")
        prepare(db, "'early'", insert(3))
        decide(db, "ROLLBACK", "'early'")
        prepare(db, "'early'", f"{insert(4)}; DELETE FROM orders WHERE id = 1", packed)
        prepare(db, "'early', 'undone', 7", insert(5))
        prepare(db, "'elsewhere'", "INSERT other VALUES (1)")
        db.run("FLUSH BINARY LOGS; FLUSH BINARY LOGS")
    cli.job_file(
        new,
        f'old = hj.MySQL("{old.url}", password=hj.env("SHOP_PASSWORD"))\n'
        'job = hj.Job("job", warehouse="lake", database="shop", commit_every="200ms")\n'
        'for name, db in [("old", old), ("new", shop)]:\n'
        '    job.write(db["orders"].select("num"), name, compaction=False, buckets=1)',
    )
    marks = itertools.count(1000)

    def ids(db):
        return set(hj.read_table(tables[db])["id"].to_pylist())

    def assert_follows(db):
        db.run(insert(mark := next(marks)))
        job.until(lambda: mark in ids(db), "the job gets here")
        db.assert_equals("SELECT id, num FROM orders", tables[db])

    job = cli.start("submit", "job.py").until_following()
    for db, packed in servers.items():
        assert_follows(db)
        decide(db, "COMMIT", "'early'")
        decide(db, "ROLLBACK", "'early', 'undone', 7")
        prepare(db, "'one'", insert(6), packed, end="XA COMMIT {} ONE PHASE")
        prepare(db, "'large one'", large.format(7), end="XA COMMIT {} ONE PHASE")
        prepare(db, "'large'", large.format(8), packed)
        prepare(db, "'small'", f"{insert(9)}; SAVEPOINT s; {insert(-1)}; ROLLBACK TO s")
        prepare(db, "'undone'", insert(11))
        prepare(db, "x'00ff27'", "UPDATE orders SET id = 12 WHERE id = 2")
        prepare(db, "'late, undone'", insert(13))
        assert_follows(db)
        decide(db, "COMMIT", "'small'")
        decide(db, "ROLLBACK", "'undone'")
        decide(db, "COMMIT", "'large'")
        db.run("UPDATE orders SET num = 0 WHERE id = 9; UPDATE orders SET num = 0 WHERE id = 80")
        assert_follows(db)

    job.kill_jvm()
    for db in servers:
        decide(db, "COMMIT", "x'00ff27'")
        decide(db, "ROLLBACK", "'late, undone'")
        decide(db, "COMMIT", "'elsewhere'")
        db.run("UPDATE orders SET num = 0 WHERE id = 12")
    cli.run("submit", "job.py", "--until-caught-up")
    for db in servers:
        db.assert_equals("SELECT id, num FROM orders", tables[db])
        assert {4, 6, 9, 12, 75, 85} < ids(db)


def test_a_purged_prepare_needs_a_refill_only_at_a_commit(db, new_job):
    db.run(ORDERS)
    prepare(db, "'undone'", insert(1))
    prepare(db, "'done'", insert(2))
    db.run("FLUSH BINARY LOGS")
    db.purge_binlog()
    job = new_job()
    job.write(db["orders"], "orders", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        decide(db, "ROLLBACK", "'undone'")
        run.wait_until_caught_up(timeout=60)
        assert not run.status().history
        decide(db, "COMMIT", "'done'")
        run.wait_until_caught_up(timeout=60)
        assert re.search("X'646f6e65'.*has purged the binlog", run.status().history[0].reason)
    db.assert_equals("SELECT * FROM orders", job.table_path("orders"))


def test_the_rollback_of_rows_that_format_1_took_at_their_prepare_needs_a_refill(kafka):
    with stored_state.folder(), stored_sources.restored("format-1", kafka) as (db, topic):
        # The last two transactions that the stored job has read become prepares.
        source, last = db.query("SELECT @@gtid_executed AS read_")[0]["read_"].split(":1-")
        reset = "RESET BINARY LOGS AND GTIDS TO {}; SET GLOBAL gtid_purged = '{}:1-{}'"
        # The GTIDs fit, but the binlog would end before the stored position.
        db.run(reset.format(1, source, last))
        with pytest.raises(hj.Error, match="as after a reset or a restore"):
            stored_sources.job(db, topic).submit()
        db.run(reset.format(100, source, int(last) - 2))
        prepare(db, "'held'", "DELETE FROM offer WHERE id = 1")
        prepare(db, "'again'", "DELETE FROM offer WHERE id = 2")
        prepare(db, "'unread'", "DELETE FROM offer WHERE id = 3")
        decide(db, "COMMIT", "'again'")
        decide(db, "ROLLBACK", "'unread'")
        with stored_sources.job(db, topic).submit() as run:
            run.wait_until_caught_up(timeout=120)
            db.drop_binlog_connections()
            until(lambda: run.status().state == "restarting", "the job restarts")
            run.wait_until_caught_up(timeout=60)
            decide(db, "ROLLBACK", "'held'")
            run.wait_until_caught_up(timeout=60)
            assert re.search(r"rolled back a prepared XA .*\.offer", run.status().history[0].reason)
