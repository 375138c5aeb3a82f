"""Renames a customer who has every order, in a job with a small heap."""

import sys
import tempfile
import time
from pathlib import Path

import hudijoin as hj
from support import lake, servers
from support.command import Commands
from support.database import Database
from support.polling import until

HEAP = "-Xmx512m"

_JOB = """
job = hj.Job("hot", warehouse="lake", commit_every="{every}", parallelism=2)
wide = shop["orders"].join(shop["customer"], on={{"customer_id": "id"}})
keep = {{"hoodie.keep.min.commits": 900, "hoodie.keep.max.commits": 999}}
job.write(wide, "wide", compaction=False, options=keep)
"""


def rename(db, cli, orders, every="1s"):
    """Gives the rows of each commit that the rename caused, and the seconds that it waited."""
    db.run(
        "CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT, note CHAR(32));"
        "CREATE TABLE customer (id INT PRIMARY KEY, name VARCHAR(9));"
        "INSERT INTO customer VALUES (1, 'ann')"
    )
    db.fill("orders", orders, "n, 1, MD5(n)")
    cli.environment["HUDIJOIN_JAVA_OPTIONS"] = HEAP
    cli.job_file(db, _JOB.format(every=every))
    wide = cli.folder / "lake/default/wide"
    job = cli.start("submit", "job.py")
    until(lambda: "following changes" in job.err or job.process.poll(), "it has loaded", 900)

    seen, commits = len(lake.writes(wide)), []
    db.run("UPDATE customer SET name = 'anne'")
    while sum(rows for rows, _ in commits) < orders:
        since = time.monotonic()
        job.until(lambda: lake.writes(wide)[seen + len(commits) :], "the next commit comes")
        waited = time.monotonic() - since
        commits.append((list(lake.commits(wide))[seen + len(commits)][1], waited))
    job.process.terminate()
    job.ends_with(0)
    names = hj.read_table(wide)["name"].value_counts().to_pylist()
    assert names == [{"values": "anne", "counts": orders}]
    return commits


if __name__ == "__main__":
    with (
        servers.mysql("8.4") as server,
        Database(server, "shop") as database,
        tempfile.TemporaryDirectory() as folder,
        Commands(Path(folder)) as commands,
    ):
        sizes, waits = zip(*rename(database, commands, int(sys.argv[1])), strict=True)
    print(
        f"{sum(sizes):,} rows rewritten with {HEAP} in {sum(waits):.0f} s: {len(sizes)} commits"
        f" of up to {max(sizes):,} rows, at most {max(waits):.1f} s apart"
    )
