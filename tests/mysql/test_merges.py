"""After a refill, a server's sources go back to one binlog connection."""

import random

import pytest

from support.database import assert_verified, run_all
from support.polling import catch_up, until
from support.threads import in_background

pytestmark = pytest.mark.slow

SHOP = (
    "CREATE TABLE parent (id INT PRIMARY KEY);"
    "CREATE TABLE child (id INT PRIMARY KEY, parent INT, n INT,"
    " FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);"
    "CREATE TABLE toy (id INT PRIMARY KEY, parent INT, n INT,"
    " FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);"
    "CREATE TABLE log (id INT PRIMARY KEY AUTO_INCREMENT)"
)


def test_under_writes_and_cascades_and_at_a_submit(db, new_job):
    db.run(SHOP)
    db.fill("parent", 50, "n")
    job = new_job(commit_every="300ms", parallelism=2)
    tables = ("child", "toy", "log")
    for table in tables:
        job.write(db[table], table, buckets=2)
    job.write(db["log"].where("id > 1"), "tail", buckets=1)

    def write(stop):
        chance = random.Random(20)
        with db.connect() as connection:
            while not stop.wait(0.002):
                parent, table = chance.randrange(50), chance.choice(tables[:2])
                gone = f"DELETE FROM parent WHERE id = {parent};" * (chance.random() < 0.1)
                run_all(
                    connection,
                    f"{gone} INSERT IGNORE parent VALUES ({parent}); INSERT log VALUES ();"
                    f"REPLACE {table} (id, parent) VALUES ({chance.randrange(999)}, {parent})",
                )

    def assert_equal(run):
        run.wait_until_caught_up(timeout=60)
        for table in tables:
            db.assert_equals(f"SELECT * FROM {table}", job.table_path(table))
        db.assert_equals("SELECT * FROM log WHERE id > 1", job.table_path("tail"))

    def connections(run):
        return len(db.binlog_connections()) if run.status().state == "running" else None

    with job.submit() as run:
        with in_background(write):
            run.wait_until_caught_up(timeout=60)
            db.run("ALTER TABLE toy ADD more INT DEFAULT 7")
            run.wait_until_caught_up(timeout=60)
            until(lambda: connections(run) == 2, "the refill follows the binlog")
            until(lambda: connections(run) == 1, "one source goes on for both", pause=0.2)
            run.wait_until_caught_up(timeout=60)
        assert_equal(run)
        assert [event.tables for event in run.status().history] == [["toy"]]

    catch_up(job, refill="tail")
    db.run("DELETE FROM parent WHERE id < 9; DELETE FROM log WHERE id < 99")
    with job.submit() as run:
        assert_equal(run)
        until(lambda: connections(run) == 1, "the earlier connections have closed", timeout=3)
        assert_verified(job)
