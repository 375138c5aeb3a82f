"""Measures what a job keeps after many refills, and what a job of many small tables costs."""

import json
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from hudijoin.cli.job_file import load
from support import servers, web
from support.command import Commands
from support.database import Database, run_all
from support.servers import jdk
from support.threads import in_background

_SHOP = """
job = hj.Job("job", {lake!r}, "shop", commit_every="1s")
for number in range({tables}):
    job.write(shop[f"t{{number}}"], f"t{{number}}", buckets=1, retain="5s")
    wide = shop[f"t{{number}}"].join(shop["kind"], on={{"kind": "id"}}, take=["name"])
    job.write(wide, f"wide{{number}}", buckets=1, retain="5s")
"""
_MANY = """
job = hj.Job("job", {lake!r}, "shop")
for number in range({tables}):
    job.write(shop[f"t{{number}}"], f"t{{number}}")
"""


class Trial:
    def __init__(self, db, cli, body, tables, rows):
        self.db = db
        db.run("CREATE TABLE kind (id INT PRIMARY KEY, name TEXT)")
        db.fill("kind", 10, "n, 'name'")
        for number in range(tables):
            db.run(f"CREATE TABLE t{number} (id INT PRIMARY KEY, kind INT, n INT)")
            db.fill(f"t{number}", rows, "n, 1 + n % 10, 0")
        cli.job_file(db, body.format(lake=str(cli.folder / "lake"), tables=tables))
        cli.environment["HUDIJOIN_JAVA_OPTIONS"] = "-Xmx2g"
        self.submit = cli.start("submit", "job.py").until_following()
        os.environ.update(db.environment)
        self.job = load(cli.folder / "job.py")
        self._record = cli.folder / "lake.hudijoin/job/job.json"
        self.pid = self.submit.jvm()

    def refill(self, table):
        """Returns the seconds until the table is current, and waits for one binlog connection."""
        began = time.time()
        self.db.run_apart(f"SET binlog_format = STATEMENT; UPDATE {table} SET n = n + 1")
        self.submit.until(lambda: self._is_current_since(began), "it is refilled", pause=0.2)
        took = time.time() - began
        self.submit.until(lambda: self._sources() == 1, "the sources are merged", pause=0.2)
        merged = time.time()
        self.submit.until(lambda: self._is_current_since(merged), "it goes on", pause=0.2)
        return took

    def threads(self):
        return psutil.Process(self.pid).num_threads()

    def heap_megabytes(self):
        jdk.jcmd(self.pid, "GC.run")
        total = jdk.jcmd(self.pid, "GC.class_histogram").split()[-1]
        return int(total) / 2**20

    def cores(self, seconds):
        """The share of a core that the JVM takes over a time."""

        before, end = self._cpu_seconds(), time.monotonic() + seconds
        self.submit.until(lambda: time.monotonic() > end, "the time is up", pause=0.2)
        return (self._cpu_seconds() - before) / seconds

    def checkpoints(self):
        """For each of the next 30: the JVM's CPU time in milliseconds, and the kilobytes."""
        url = re.search(r"http://\S+", self.submit.err)[0]

        def history():
            jobs = web.get(f"{url}/jobs")["jobs"]
            (job,) = (each["id"] for each in jobs if each["status"] == "RUNNING")
            listed = web.get(f"{url}/jobs/{job}/checkpoints")
            return listed["counts"]["completed"], listed["history"]

        first, before = history()[0], self._cpu_seconds()
        self.submit.until(lambda: history()[0] >= first + 30, "30 more are complete", pause=0.2)
        millis = (self._cpu_seconds() - before) * 1000 / 30
        done = [each for each in history()[1] if each["status"] == "COMPLETED"]
        return millis, statistics.median(each["state_size"] for each in done) / 1024

    def _cpu_seconds(self):
        return sum(psutil.Process(self.pid).cpu_times()[:2])

    def _sources(self):
        record = json.loads(self._record.read_text())
        return len({id for table in record["tables"].values() for id in table["scans"].values()})

    def _is_current_since(self, moment):
        status = self.job.status()
        lags = [table.lag_seconds for table in status.tables.values()]
        waited = time.time() - moment
        return status.state == "running" and None not in lags and max(lags) < waited - 1


def repeated(db, cli, refills=20, tables=2):
    trial = Trial(db, cli, _SHOP, tables, 5000)

    def write(stop):
        with db.connect() as connection:
            while not stop.wait(0.05):
                row = int(time.time() * 20) % 5000
                run_all(connection, f"UPDATE t{row % tables} SET n = n + 1 WHERE id = {row}")

    with in_background(write):
        for number in range(1, refills + 1):
            trial.refill(f"t{number % tables}")
            if number in (1, refills):
                millis, kilobytes = trial.checkpoints()
                print(
                    f"After refill {number}: {len(db.binlog_connections())} binlog connection,"
                    f" {kilobytes:,.0f} KB of state, {trial.heap_megabytes():.0f} MB of heap,"
                    f" {trial.threads()} threads, {millis:.0f} ms of CPU a commit",
                    flush=True,
                )
    assert trial.job.verify().equal


def one(db, cli):
    """What `many` is held against."""
    _print_idle(Trial(db, cli, _MANY, 1, 100))


def twenty(db, cli):
    _print_idle(Trial(db, cli, _MANY, 20, 100))


def _print_idle(trial):
    # By then the JVM has compiled what an idle job runs.
    trial.cores(60)
    print(
        f"Idle, with {len(trial.job.status().tables)} tables: {trial.cores(60):.1%} of a core,"
        f" {trial.threads()} threads, {trial.heap_megabytes():.0f} MB of heap",
        flush=True,
    )


def many(db, cli, tables=200):
    began = time.time()
    trial = Trial(db, cli, _MANY, tables, 100)
    print(f"{tables} tables are loaded {time.time() - began:.0f} s after their creation began")
    print(f"One is refilled in {trial.refill('t7'):.0f} s", flush=True)
    _print_idle(trial)
    for number in range(tables):
        db.assert_equals(f"SELECT * FROM t{number}", trial.job.table_path(f"t{number}"))


if __name__ == "__main__":
    for name in sys.argv[1:] or ("repeated", "one", "twenty", "many"):
        with (
            servers.mysql("8.4") as server,
            Database(server, "shop") as db,
            tempfile.TemporaryDirectory(prefix="hudijoin-refills-") as folder,
            Commands(Path(folder)) as cli,
        ):
            {"repeated": repeated, "one": one, "twenty": twenty, "many": many}[name](db, cli)
