"""SIGKILL at the worst moments. Rows go while the job is down, and it resumes at another size."""

import re
import uuid

import pytest

import hudijoin as hj
from support import lake

pytestmark = pytest.mark.slow

JOIN = "SELECT o.*, p.name FROM orders o JOIN product p ON p.id = o.product_id"
JOB = """
job = hj.Job("job", warehouse="lake", database="shop", commit_every="200ms", parallelism={tasks})
job.write(shop["orders"], "orders", {orders})
job.write(shop["product"], "product")
job.write(job.read("orders").join(job.read("product"), on={{"product_id": "id"}}), "wide")
"""


def buffer(size):
    """A small buffer makes writers put out files ahead of any checkpoint."""
    return f'options={{"hoodie.write.buffer.limit.bytes": {size}}}'


class Rig:
    def __init__(self, db, cli, job_file, orders, arguments):
        self.db, self.cli, self._job_file, self._arguments = db, cli, job_file, arguments
        self.orders, self.wide = cli.folder / "lake/shop/orders", cli.folder / "lake/shop/wide"
        self.record = cli.folder / "lake.hudijoin/job"
        db.run(
            "CREATE TABLE orders (id INT PRIMARY KEY, product_id INT, num INT);"
            "CREATE TABLE product (id INT PRIMARY KEY, name VARCHAR(20))"
        )
        db.fill("orders", orders, "n, 1 + n % 50, 0")
        db.fill("product", 50, "n, CONCAT('p', n)")

    def start(self, tasks):
        self._job_file(JOB.format(tasks=tasks, orders=self._arguments))
        return self.cli.start("submit", "job.py")

    def resume(self, tasks, watch=None):
        """In this process, whose JVM is warm. Gives the last status."""
        with self._job_file(JOB.format(tasks=tasks, orders=self._arguments)).submit() as run:
            assert run.resumed
            run.wait_until_caught_up(timeout=180, watch=watch)
            run.wait_for_compaction(timeout=180)
        self.db.assert_equals("SELECT * FROM orders", self.orders)
        self.db.assert_equals(JOIN, self.wide)
        file_groups = {file.name.lstrip(".").split("_")[0] for file in lake.data_files(self.orders)}
        assert len(file_groups) == 4
        return run.status()

    def assert_a_new_join_has_every_row(self, name):
        job = hj.Job(name, warehouse=self.cli.folder / "lake", database="shop")
        job.write(job.read("orders").join(job.read("product"), on={"product_id": "id"}), name)
        with job.submit() as run:
            run.wait_until_caught_up(timeout=60)
        self.db.assert_equals(JOIN, job.table_path(name))

    def ids(self):
        return set(hj.read_table(self.orders)["id"].to_pylist())


def test_in_the_snapshot(db, cli, job_file):
    # Enough that a fast machine is still reading when its second commit is made.
    total = 250_000
    rig = Rig(db, cli, job_file, total, f"compaction=False, {buffer(500_000)}")
    job = rig.start(2)
    job.until(lambda: lake.writes(rig.orders)[1:] and lake.open_writes(rig.orders), "rows are in")
    job.kill_jvm()

    committed, unfinished = rig.ids(), lake.open_writes(rig.orders)
    assert 10_000 < len(committed) < total
    assert max(number for number, _ in lake.commits(rig.orders)) <= lake.newest_checkpoint(
        rig.record
    )

    db.run("DELETE FROM orders WHERE id % 1000 = 7; DELETE FROM product WHERE id = 3")
    db.run(
        "SET GLOBAL log_output = 'TABLE'; TRUNCATE mysql.general_log; SET GLOBAL general_log = 1"
    )
    try:
        seen = []
        last = rig.resume(3, watch=seen.append)
    finally:
        db.run("SET GLOBAL general_log = 0")

    # No checkpointed chunk is read again.
    log = db.query("SELECT CONVERT(argument USING utf8mb4) AS text FROM mysql.general_log")
    chunks = [row["text"] for row in log if "`num` FROM" in row["text"]]
    assert chunks
    # Nor is part of one: a checkpoint inside a chunk could keep a row that is then deleted unseen.
    for chunk in chunks:
        start, end = (
            re.search(rf"{sign} (\d+)", chunk) for sign in (r"WHERE \(`id` >=", r"NOT \(`id` >=")
        )
        again = range(int(start[1]) if start else 0, int(end[1]) if end else total + 1)
        assert committed.isdisjoint(again), chunk
    # Every row was read once and committed once, although dead writes had held some too.
    read = last.sources[f"{db.name}.orders"].snapshot_rows
    assert total - total // 1000 <= read <= total
    assert sum(rows for _, rows in lake.commits(rig.orders)) <= read
    assert not set(unfinished) & set(lake.open_writes(rig.orders))
    phases = [status.sources[f"{db.name}.orders"].phase for status in (seen[0], last)]
    assert phases == ["snapshot", "binlog"]


def test_between_a_checkpoint_and_its_commit(db, cli, job_file):
    rig = Rig(db, cli, job_file, 1000, f"compaction=False, {buffer(20_000)}")
    job = rig.start(2).until_following()
    # Only a commit reads this file, and only a complete checkpoint leads to a commit.
    with lake.stalling(rig.orders / ".hoodie/hoodie.properties") as is_committing:
        db.run("UPDATE orders SET num = 1, product_id = 1 + (product_id + 1) % 50")
        job.until(is_committing, "the commit has begun")
        covered = lake.open_writes(rig.orders)[0]
        # No checkpoint can complete while the committer hangs, so none covers this write.
        db.run("UPDATE orders SET num = 2")
        uncovered = job.until(lambda: lake.open_writes(rig.orders)[1:], "more is written")[0]
        job.kill_jvm()
    assert covered in lake.open_writes(rig.orders)

    db.run("DELETE FROM orders WHERE id % 10 = 0")
    rig.resume(1)

    assert covered in lake.writes(rig.orders)
    assert uncovered not in lake.writes(rig.orders) + lake.open_writes(rig.orders)
    assert not list(rig.orders.glob(f"*{uncovered}*"))


def test_before_the_first_commit(db, cli, job_file):
    rig = Rig(db, cli, job_file, 10, "")
    db.run("DELETE FROM orders")
    job = rig.start(2).until_following()
    with lake.stalling(rig.orders / ".hoodie/hoodie.properties") as is_committing:
        db.fill("orders", 100, "n, 1, 0")
        job.until(is_committing, "the commit has begun")
        job.kill_jvm()
    assert lake.writes(rig.orders) == []
    # What a kill leaves of a timeline file and of a checkpoint that were being written.
    first = lake.open_writes(rig.orders)[0]
    (rig.orders / f".hoodie/timeline/{first}_{first}.deltacommit.{uuid.uuid4()}").write_text("cut")
    orphan = rig.record / f"checkpoints/shared/{uuid.uuid4()}"
    orphan.write_text("cut")

    for tasks in (3, 1):
        db.run("UPDATE orders SET num = num + 1")
        rig.resume(tasks)
    assert not orphan.exists()


def test_during_a_compaction(db, cli, job_file):
    rig = Rig(db, cli, job_file, 1000, 'options={"hoodie.compact.inline.max.delta.commits": 2}')
    job = rig.start(2).until_following()
    db.run("UPDATE orders SET num = 1")
    job.until(lambda: len(lake.writes(rig.orders)) == 2, "each bucket has a log file")
    # Only the compaction will open this file.
    with lake.stalling(min(rig.orders.glob(".00000000*.log.*"))) as is_compacting:
        db.run("UPDATE orders SET num = 2")
        job.until(is_compacting, "the compaction has begun")
        job.until(lambda: list(rig.orders.glob("*.parquet"))[4:], "another bucket is compacted")
        # Checkpoints and commits go on meanwhile, and this row is in the compaction's plan.
        db.run("DELETE FROM orders WHERE id <= 8")
        job.until(lambda: min(hj.read_table(rig.wide)["id"].to_pylist()) == 9, "the rows are gone")
        job.until(lambda: len(lake.writes(rig.orders)) == 4, "the mirror has lost them too")
        job.kill_jvm()
    (planned,) = lake.open_compactions(rig.orders)
    db.assert_equals("SELECT * FROM orders", rig.orders)
    rig.assert_a_new_join_has_every_row("during")

    db.run("DELETE FROM orders WHERE id % 10 = 0")
    rig.resume(3)
    rig.assert_a_new_join_has_every_row("after")

    assert planned in lake.compactions(rig.orders)
    assert len(list(rig.orders.glob(f"*_{planned}.parquet"))) == 4
