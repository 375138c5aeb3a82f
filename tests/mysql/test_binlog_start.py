"""MySQL logs a transaction before it commits it, and a snapshot can start between the two."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from threading import Event

import pytest

from support.polling import until

pytestmark = pytest.mark.slow

# All in the current binlog file. Read again, they would stop the job or bring old rows back.
HISTORY = """
CREATE TABLE orders (id INT PRIMARY KEY, old TEXT); INSERT orders VALUES (1, 'dropped');
DROP TABLE orders;
CREATE TABLE orders (id INT PRIMARY KEY, state ENUM('b', 'a'), day DATE);
INSERT orders VALUES (2, 'a', NULL); TRUNCATE orders;
INSERT orders VALUES (3, 'a', NULL), (4, 'b', NULL); ALTER TABLE orders MODIFY state ENUM('a', 'b');
SET sql_mode = ''; INSERT orders VALUES (5, 'a', '2026-00-10');
SET binlog_row_image = MINIMAL; UPDATE orders SET day = NULL;
SET binlog_format = STATEMENT; UPDATE orders SET state = 'b' WHERE id = 5;
SET sql_log_bin = 0; DELETE FROM orders WHERE id = 4
"""


def mirror(db, job):
    db.run_apart(HISTORY)
    job.write(db["orders"], db.name, buckets=1)


@contextmanager
def held_commit(db, statement):
    """It is in the binlog, and waits for a replica that there is not."""
    db.run("INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'")
    try:
        waiting = db.setting(rpl_semi_sync_source_timeout=90_000, rpl_semi_sync_source_enabled=1)
        with ThreadPoolExecutor() as pool, waiting:
            commit = pool.submit(db.run_apart, statement)
            sessions = "SHOW STATUS LIKE 'Rpl_semi_sync_source_wait_sessions'"
            until(lambda: db.query(sessions)[0]["Value"] == "1", "the commit waits")
            yield
            assert not commit.done()
        commit.result()
    finally:
        db.run("UNINSTALL PLUGIN rpl_semi_sync_source")


def test_a_commit_that_is_held_up_for_the_whole_snapshot_with_and_without_gtids(db_on, new_job):
    job, databases = new_job(), [db_on("8.0"), db_on("8.4")]
    with ExitStack() as stack:
        for db in databases:
            mirror(db, job)
            stack.enter_context(held_commit(db, "INSERT orders VALUES (6, 'b', NULL)"))
        run = stack.enter_context(job.submit())
        run.wait_until_caught_up(timeout=60)
        assert [source.snapshot_rows for source in run.status().sources.values()] == [2, 2]
    for db in databases:
        assert len(db.query("SELECT * FROM orders")) == 3
        db.assert_equals("SELECT * FROM orders", job.table_path(db.name))


def test_a_server_without_gtids_that_is_never_at_rest(db_on, new_job):
    db, job = db_on("8.0"), new_job()
    mirror(db, job)
    ids, done = itertools.count(10), Event()

    def write():
        while not done.is_set():
            db.run_apart(f"INSERT orders VALUES ({next(ids)}, 'a', NULL)")

    with db.setting(binlog_group_commit_sync_delay=1_000_000), ThreadPoolExecutor() as pool:
        writers = [pool.submit(write) for _ in range(3)]
        try:
            with job.submit() as run:
                run.wait_until_caught_up(timeout=60)
                done.set()
                for writer in writers:
                    writer.result()
                run.wait_until_caught_up(timeout=60)
        finally:
            done.set()
    db.assert_equals("SELECT * FROM orders", job.table_path(db.name))
