"""A part that hangs shows in the status, and holds no wait and no stop for ever."""

import pytest

import hudijoin as hj
from support import lake
from support.polling import until

pytestmark = pytest.mark.slow


def test_a_commit_and_then_a_compaction_that_hang(db, new_job):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, num INT); INSERT orders VALUES (1, 1)")
    job = new_job(commit_every="200ms")
    soon = {"hoodie.compact.inline.max.delta.commits": 3}
    job.write(db["orders"], "orders", buckets=1, options=soon)
    table = job.table_path("orders")

    with job.submit(stall_after="2s") as run:
        run.wait_until_caught_up(timeout=60, patient=True)
        run.wait_for_compaction(timeout=60)
        db.run("UPDATE orders SET num = 0")
        run.wait_until_caught_up(timeout=60, patient=True)
        (first_log,) = table.glob(".00000000*.log.*")
        with lake.stalling(table / ".hoodie/hoodie.properties") as is_committing:
            db.run("UPDATE orders SET num = 2")
            until(is_committing, "the commit has begun")
            with pytest.raises(hj.CatchUpTimeout, match="stalled: the commit of table orders"):
                run.wait_until_caught_up(timeout=60)
            with pytest.raises(hj.Error, match="did not stop within 15 s, since the commit of"):
                run.stop()
            # The task may yet go on, so the record is not free.
            assert job.status().state == "failed"
            with pytest.raises(hj.Error, match="still running"):
                job.stop(timeout="100ms")
    assert not job.stop(timeout="1m")

    db.run("INSERT orders VALUES (2, 2)")
    compaction = "the compaction of table orders"
    with lake.stalling(first_log), job.submit(stall_after="2s") as run:
        run.wait_until_caught_up(timeout=60, patient=True)
        until(
            lambda: ((now := job.status()).activity, now.still_part) == ("stalled", compaction),
            "the status shows it",
        )
        with pytest.raises(hj.CatchUpTimeout, match=f"is stalled: {compaction} has not moved for"):
            run.wait_for_compaction(timeout=60)
    assert job.status().state == "stopped"
    db.assert_equals("SELECT * FROM orders", table)

    (planned,) = lake.open_compactions(table)
    with job.submit() as run:
        run.wait_for_compaction(timeout=60)
    assert planned in lake.compactions(table)
    db.assert_equals("SELECT * FROM orders", table)
