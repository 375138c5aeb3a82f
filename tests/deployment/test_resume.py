"""What a later run, another job, or a change in MySQL does to a job."""

import shutil

import pytest

import hudijoin as hj
from support import lake
from support.polling import catch_up, until

pytestmark = pytest.mark.slow


@pytest.fixture
def orders(db):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, num INT)")
    return db["orders"]


def test_a_job_resumes_and_restarts_after_a_dropped_connection(db, orders, new_job):
    def mirror(**write):
        job = new_job()
        job.write(orders, "orders", **write)
        return job

    def refused(job, words):
        with pytest.raises(hj.Error, match=words):
            job.submit()

    table = mirror().table_path("orders")
    with mirror().submit() as run:
        run.wait_until_caught_up(timeout=60)
        refused(mirror(), "is running already")
    assert not run.resumed
    assert run.status().state == "stopped"
    empty = hj.read_table(table)
    assert (empty.column_names, len(empty), lake.writes(table)) == (["id", "num"], 0, [])

    assert mirror(buckets=8).plan().tables["orders"].action == "refill"

    # A run that is stopped before its tasks have started must leave the saved state alone.
    mirror().submit().stop()

    db.run("INSERT INTO orders VALUES (1, 1); CREATE INDEX by_num ON orders (num)")
    with mirror(retain="2h", compaction=False).submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert run.resumed
        db.assert_equals("SELECT * FROM orders", table)

        db.drop_binlog_connections()
        db.run("INSERT INTO orders VALUES (2, 2)")
        until(lambda: run.status().state == "restarting", "the job restarts")
        with pytest.raises(hj.CatchUpTimeout, match="It is restarting"):
            run.wait_until_caught_up(timeout=0)
        run.wait_until_caught_up(timeout=60)
        db.assert_equals("SELECT * FROM orders", table)


def test_a_reader_is_waited_for_and_refilled_once_it_has_been_left_behind(
    db, orders, new_job, tmp_path
):
    writer = new_job("writer")
    tight = {"hoodie.keep.min.commits": 2, "hoodie.keep.max.commits": 3}
    often = tight | {"hoodie.compact.inline.max.delta.commits": 5}
    writer.write(orders, "orders", retain="0s", options=often)
    writer.write(orders, "logs", retain="0s", options=tight, compaction=False, buckets=1)
    reader = new_job("reader")
    reader.write(reader.read("orders"), "copy", buckets=1)
    reader.write(reader.read("logs"), "logs_copy", buckets=1)
    logs = writer.table_path("logs")
    table, copy = writer.table_path("orders"), reader.table_path("copy")

    def fifteen_commits(first):
        db.run(f"DELETE FROM orders WHERE id = {first - 1}")
        for key in range(first, first + 15):
            db.run(f"INSERT INTO orders VALUES ({key}, 0)")
            writing.wait_until_caught_up(timeout=60)

    db.run("INSERT INTO orders VALUES (0, 0), (-1, 0)")
    with writer.submit() as writing:
        writing.wait_until_caught_up(timeout=60)
        catch_up(reader)
        fifteen_commits(1)
        assert len(lake.writes(table)) == 16
        catch_up(reader)
        db.assert_equals("SELECT * FROM orders", copy)

        # The tables forget the reader, as they do after 7 days.
        for each in (table, logs):
            shutil.rmtree(each / ".hoodie/.aux/hudijoin/readers")
        fifteen_commits(16)
    db.assert_equals("SELECT * FROM orders", table)
    # Every log file is still in use, so no write has been archived.
    assert len(lake.writes(logs)) == 31
    assert len(lake.writes(table)) < 20
    planned = reader.plan().tables["copy"]
    assert (planned.action, "has been archived" in planned.reason) == ("refill", True)
    manual = new_job("reader", refill="manual")
    manual.write(manual.read("orders"), "copy", buckets=1)
    with pytest.raises(hj.Error, match=r"too far behind .* archived.\nFix: .*--refill copy`"):
        manual.submit()

    # The notes of progress are hints. Without them the job starts, and its source finds the gap.
    shutil.rmtree(tmp_path / "lake.hudijoin/reader/progress")
    (event,) = catch_up(reader).status().history
    assert (event.tables, "17 has been archived" in event.reason) == (["copy"], True)
    db.assert_equals("SELECT * FROM orders", reader.table_path("logs_copy"))
    db.assert_equals("SELECT * FROM orders", copy)
