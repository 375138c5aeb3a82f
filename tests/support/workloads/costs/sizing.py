"""Measures what docs/sizing.md reckons with: the CPU time and the bytes of each row of a join."""

import sys
import tempfile
import time
from pathlib import Path

import psutil

import hudijoin as hj
from support import servers
from support.database import Database

_COMPACT_AT_ONCE = {"hoodie.compact.inline.max.delta.commits": 1}


def measure(db, rows, warehouse):
    db.run(
        "CREATE TABLE orders (id BIGINT PRIMARY KEY, product_id INT, customer_id INT, num INT,"
        " price DECIMAL(10,2), status VARCHAR(10), note VARCHAR(40), created DATETIME);"
        "CREATE TABLE product (id INT PRIMARY KEY, name VARCHAR(40))"
    )
    db.fill("product", rows // 100, "n, MD5(n)")
    db.fill(
        "orders",
        rows,
        f"n, 1 + n % {rows // 100}, n % 99991, n % 10, n % 100000 / 100,"
        " ELT(1 + n % 3, 'new', 'paid', 'sent'), MD5(n), '2026-01-01' + INTERVAL n SECOND",
    )
    job = hj.Job("sizing", warehouse=warehouse, parallelism=2)
    wide = db["orders"].join(db["product"], on={"product_id": "id"})
    job.write(wide, "wide", options=_COMPACT_AT_ONCE)
    with job.submit() as run:
        (jvm,) = (each for each in psutil.Process().children() if each.name() == "java")

        def report(what, count):
            began, cpu = time.monotonic(), sum(jvm.cpu_times()[:2])
            run.wait_until_caught_up()
            run.wait_for_compaction()
            cpu, seconds = sum(jvm.cpu_times()[:2]) - cpu, time.monotonic() - began
            print(f"{what}: {count:,} rows, {seconds:.0f} s, {cpu:.0f} s of CPU", flush=True)

        report("load", rows)
        print(f"state: {run.status().tables['wide'].state_bytes / rows:.0f} bytes a row")
        db.run("UPDATE orders SET num = num + 1 WHERE id % 5 = 0")
        report("updates", rows // 5)
        print(f"memory: {jvm.memory_info().rss / 1e9:.1f} GB")
    table = job.table_path("wide")
    newest = {file.name[:8]: file for file in sorted(table.glob("*.parquet"), key=_instant)}
    print(f"Parquet: {sum(file.stat().st_size for file in newest.values()) / rows:.0f} bytes a row")
    assert hj.read_table(table).num_rows == rows


def _instant(file):
    return file.stem.rpartition("_")[2]


if __name__ == "__main__":
    with (
        servers.mysql("8.4") as server,
        Database(server, "shop") as database,
        tempfile.TemporaryDirectory() as scratch,
    ):
        measure(database, int(sys.argv[1]), Path(scratch, "lake"))
