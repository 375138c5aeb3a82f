"""Checks that a transaction far larger than the heap comes in one commit, and stalls nothing."""

import os
import sys
import tempfile
import time
from pathlib import Path

import hudijoin as hj
from hudijoin.cli.job_file import load
from support import lake, servers
from support.command import Commands
from support.database import Database
from support.polling import until

# Both limits are far below the time that the transaction takes.
_STALL_AFTER = "15s"
_JOB = """
limit = {"execution.checkpointing.timeout": "20s"}
job = hj.Job("job", "lake", "shop", commit_every="1s", parallelism=2, options=limit)
job.write(shop["orders"], "orders")
job.write(job.read("orders").join(shop["product"], on={"product": "id"}), "wide")
"""


def run(db, cli, rows):
    db.run(
        "CREATE TABLE orders (id INT PRIMARY KEY, product INT, note TEXT);"
        "CREATE TABLE product (id INT PRIMARY KEY, name TEXT)"
    )
    db.fill("product", 1000, "n, CONCAT('p', n)")
    cli.job_file(db, _JOB)
    cli.environment["HUDIJOIN_JAVA_OPTIONS"] = "-Xmx2g"
    submit = cli.start("submit", "job.py", "--stall-after", _STALL_AFTER).until_following()
    os.environ.update(db.environment)
    os.chdir(cli.folder)
    job = load(cli.folder / "job.py")
    tables = [job.table_path(name) for name in ("orders", "wide")]
    assert not any(map(lake.writes, tables))

    db.fill("orders", rows, "n, 1 + n % 1000, REPEAT(MD5(n), 3)")
    began, longest = time.monotonic(), 0

    def is_committed():
        nonlocal longest
        status = job.status()
        assert (status.state, status.activity != "stalled") == ("running", True), status
        longest = max(longest, status.still_seconds)
        return all(map(lake.writes, tables))

    until(is_committed, "both tables have it", timeout=3600, pause=1)
    print(f"{rows:,} rows after {time.monotonic() - began:.0f} s; still for {longest} s at most")
    job.stop()
    submit.ends_with(0)
    for table in tables:
        ((_, extra),) = lake.extras(table)
        count = len(hj.read_table(table, "id"))
        print(f"{table.name}: {count:,} rows in one commit, as of {lake.positions(extra)}")
        assert count == rows


if __name__ == "__main__":
    with (
        servers.mysql("8.4") as server,
        Database(server, "shop") as shop,
        tempfile.TemporaryDirectory(prefix="hudijoin-transaction-") as folder,
        Commands(Path(folder)) as commands,
    ):
        run(shop, commands, int(sys.argv[1]))
