"""Follows a job with a short `retain` over many commits, and measures what must not grow."""

import os
import re
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from support import lake, servers
from support.command import Commands
from support.database import Database
from support.servers import jdk
from support.workloads import shop

_JOB = """
job = hj.Job("job", warehouse="lake", database="shop", commit_every="100ms")
tight = {"hoodie.keep.min.commits": 5, "hoodie.keep.max.commits": 10}
tight["hoodie.compact.inline.max.delta.commits"] = 5
short = dict(retain="1s", buckets=2, options=tight)
job.write(shop["orders"], "orders", **short)
job.write(job.read("orders").join(shop["product"], on={"product_id": "id"}), "wide", **short)
"""


@dataclass(frozen=True)
class Sample:
    """`files` is the least since the last sample, since they come singly and go in batches."""

    commits: int
    files: int
    heap_mb: float
    threads: int
    descriptors: int
    millis_per_commit: float
    cpu_millis_per_commit: float


def measure(db, cli, commits, samples):
    """Yields samples at even steps until both tables have so many commits."""
    load = shop.Shop(db, seed=1, orders=400)
    load.change(2000)
    cli.job_file(db, _JOB)
    submit = cli.start("submit", "job.py").until_following()
    jvm = psutil.Process(submit.jvm())
    tables = [cli.folder / "lake/shop" / name for name in ("orders", "wide")]
    with load.busy():
        for step in range(1, samples + 1):
            first, began, files = min(map(lake.head, tables)), time.monotonic(), []
            used = _cpu_seconds(jvm)
            while (last := min(map(lake.head, tables))) < step * commits // samples:
                submit.until(
                    lambda last=last: min(map(lake.head, tables)) > last, "the next commit"
                )
                files.append(sum(len(names) for _, _, names in os.walk(cli.folder)))
            spent = (time.monotonic() - began, _cpu_seconds(jvm) - used)
            held = (min(files), _heap_mb(jvm), jvm.num_threads(), jvm.num_fds())
            yield Sample(last, *held, *(1000 * seconds / (last - first) for seconds in spent))
    cli.run("stop", "job.py")
    cli.run("submit", "job.py", "--until-caught-up")
    db.assert_equals(shop.ORACLES["foreign"], tables[1])


def assert_level(samples, *measures):
    """Compares the last third with the first, after a sample for the warm-up."""
    third = (len(samples) - 1) // 3
    for name in measures:
        early, late = (
            statistics.mean(getattr(sample, name) for sample in part)
            for part in (samples[1 : 1 + third], samples[-third:])
        )
        assert late <= 1.3 * early, f"{name} has grown from {early:.0f} to {late:.0f}: {samples}"


def _cpu_seconds(jvm):
    times = jvm.cpu_times()
    return times.user + times.system


def _heap_mb(jvm):
    """What is left after a full collection. The least of three, since the JVM can skip one."""
    classes = "".join(jdk.jcmd(jvm.pid, "GC.class_histogram") for _ in range(3))
    return min(map(int, re.findall(r"^Total +\d+ +(\d+)", classes, re.MULTILINE))) / 2**20


if __name__ == "__main__":
    with (
        servers.mysql("8.4") as server,
        Database(server, "shop") as db,
        tempfile.TemporaryDirectory() as folder,
        Commands(Path(folder)) as cli,
    ):
        cli.environment = dict(os.environ)
        print("commits  files  heap MB  threads  descriptors  ms a commit  of CPU")
        taken = []
        for sample in measure(db, cli, int(sys.argv[1]), samples=10):
            taken.append(sample)
            print(
                "{:7}{:7}{:9.1f}{:9}{:13}{:13.0f}{:8.0f}".format(*vars(sample).values()), flush=True
            )
    assert_level(taken, "files", "heap_mb", "threads", "descriptors")
    assert_level(taken, "cpu_millis_per_commit", "millis_per_commit")
    print("All level, and equal to MySQL.")
