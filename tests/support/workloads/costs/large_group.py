"""Deletes the maximum of a small group and of a large one again and again, in one job."""

import os
import sys
import tempfile
from pathlib import Path

import psutil

import hudijoin as hj
from support import servers
from support.database import Database

HEAP = "-Xmx2g"
SMALL = 1000
DELETES = 1000
# Changes of a group are folded until the next checkpoint, so few must fall between two.
DELETES_A_COMMIT = 10


def measure(db, folder, large):
    """The JVM's CPU seconds for all deletes, by the size of the group. They take turns."""
    db.run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, g INT, x INT, KEY (g, x))")
    seconds = {SMALL: 0, large: 0}
    for size in seconds:
        db.fill("t", size, f"NULL, {size}, n * 7919 % {size}")
    job = hj.Job("groups", warehouse=folder / "lake", commit_every="10s")
    job.write(db["t"].group_by("g").agg(n="count(*)", top="max(x)"), "tops", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=900)
        [jvm] = (child for child in psutil.Process().children(True) if child.name() == "java")
        for turn in range(DELETES // DELETES_A_COMMIT):
            for size in seconds:
                before = sum(jvm.cpu_times()[:2])
                # A new least row keeps the group at its size.
                change = (
                    f"DELETE FROM t WHERE g = {size} ORDER BY x DESC LIMIT 1;"
                    f"INSERT t VALUES (NULL, {size}, {-turn})"
                )
                db.run(";".join([change] * DELETES_A_COMMIT))
                run.wait_until_caught_up(timeout=120)
                seconds[size] += sum(jvm.cpu_times()[:2]) - before
    same = "SELECT g, count(*) AS n, max(x) AS top FROM t GROUP BY g"
    db.assert_equals(same, job.table_path("tops"))
    return seconds


if __name__ == "__main__":
    os.environ["HUDIJOIN_JAVA_OPTIONS"] = HEAP
    with (
        servers.mysql("8.4") as server,
        Database(server, "shop") as database,
        tempfile.TemporaryDirectory() as scratch,
    ):
        spent = measure(database, Path(scratch), int(sys.argv[1]))
    for rows, taken in spent.items():
        print(f"A group of {rows:,} rows: {1000 * taken / DELETES:.1f} ms of CPU for each delete")
    print(f"Equal to MySQL, with {HEAP}. The commits' own cost is included.")
