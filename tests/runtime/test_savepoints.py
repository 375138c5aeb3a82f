"""A run's checkpoints go on using the files of the savepoint that it has started from."""

import pytest

from support import lake
from support.polling import catch_up

pytestmark = pytest.mark.slow

JOB = """
job = hj.Job("job", "my lake", "shop", commit_every="300ms")
job.write(shop["orders"].join(shop["product"], on={"product": "id"}), "wide", buckets=1)
"""
JOIN = "SELECT o.*, name FROM orders o JOIN product p ON p.id = o.product"


def test_kills_after_a_stop_and_a_resume(db, cli, job_file):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, product INT, note TEXT)")
    db.run("CREATE TABLE product (id INT PRIMARY KEY, name TEXT); INSERT product VALUES (1, 'a')")
    # Flink keeps smaller files inside a checkpoint's metadata.
    db.fill("orders", 5000, "n, 1, MD5(n)")
    job, record = job_file(JOB), cli.folder / "my lake.hudijoin/job"
    catch_up(job)

    for _ in range(2):
        before = lake.newest_checkpoint(record)
        submit = cli.start("submit", "job.py")
        submit.until(lambda at=before: lake.newest_checkpoint(record) > at, "it has a checkpoint")
        submit.kill_jvm()
    assert list(record.glob("savepoints/*/*"))

    db.run("UPDATE product SET name = 'b'")
    catch_up(job)
    db.assert_equals(JOIN, job.table_path("wide"))
