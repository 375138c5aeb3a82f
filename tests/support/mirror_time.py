"""Mirrors a table of eight columns from the command line, and checks each round's result."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import duckdb

import hudijoin as hj
from support import servers
from support.command import Commands
from support.database import Database

_JOB = """
job = hj.Job("mirror", warehouse="lake", commit_every="5s", parallelism=2)
job.write(shop["orders"], "orders")
"""
_DIGEST = "SELECT COUNT(*), COUNT(DISTINCT id), SUM(id * num), SUM(price), MAX(note) FROM orders"


def measure(db, rows, rounds):
    """Gives the seconds of each round, from the start of Python to its exit."""
    db.run(
        "CREATE TABLE orders (id BIGINT PRIMARY KEY, product_id INT, customer_id INT, num INT,"
        " price DECIMAL(10,2), status VARCHAR(10), note VARCHAR(40), created DATETIME)"
    )
    db.fill(
        "orders",
        rows,
        "n, n % 9973, n % 99991, n % 10, n % 100000 / 100, ELT(1 + n % 3, 'new', 'paid', 'sent'),"
        " MD5(n), '2026-01-01' + INTERVAL n SECOND",
    )
    (expected,) = db.query(_DIGEST)
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder, Commands(Path(folder)) as cli:
            cli.environment = dict(os.environ)
            cli.job_file(db, _JOB)
            started = time.monotonic()
            cli.run("submit", "job.py", "--until-caught-up")
            seconds = time.monotonic() - started
            mirror = duckdb.from_arrow(hj.read_table(Path(folder, "lake/default/orders")))
            assert mirror.query("orders", _DIGEST).fetchall() == [tuple(expected.values())]
        yield seconds


if __name__ == "__main__":
    rows, rounds = map(int, sys.argv[1:])
    with servers.mysql("8.4") as server, Database(server, "shop") as db:
        times = list(measure(db, rows, rounds))
    each = ", ".join(f"{seconds:.1f}" for seconds in times)
    print(f"{rows:,} rows: median {statistics.median(times):.1f} s ({each})")
