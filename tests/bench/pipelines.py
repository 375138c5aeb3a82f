"""Times whole pipelines. Either side is watched from outside, by the files that it commits."""

import collections
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import hudi

import hudijoin as hj
from bench.shop import Shop
from support.polling import until

_IDLE_CORES = 0.5
_PROBES_A_SECOND = 100
_PROBED_COMMITS = 6


class Watched:
    """A pipeline that is running."""

    def __init__(self, pipeline, lake, jvm, is_well, started):
        self.pipeline, self.lake, self.jvm, self.started = pipeline, lake, jvm, started
        self._is_well = is_well

    def commits(self, table):
        """When each instant became readable."""
        files = (self.lake / table / ".hoodie").glob("**/*.deltacommit")
        return {file.name[:17]: file.stat().st_mtime for file in files}

    def settle(self, since):
        """Waits until it writes no more, and gives the time of the commit of its last file."""
        quiet = self.pipeline.commit_seconds + 2
        cpu = collections.deque()

        def settled():
            now = time.time()
            if cpu and now < cpu[-1][0] + 0.5:
                return None
            self._is_well()
            cpu.append((now, sum(self.jvm.cpu_times()[:2])))
            while len(cpu) > 1 and cpu[1][0] < now - quiet:
                cpu.popleft()
            ends = [self._end(table) for table in self.pipeline.tables]
            idle = cpu[0][0] < now - quiet and cpu[-1][1] - cpu[0][1] < _IDLE_CORES * quiet
            return idle and all(ends) and since < max(ends) < now - quiet and max(ends)

        return until(settled, "the pipeline has settled", timeout=3600)

    def _end(self, table):
        """None while files wait for their commit."""
        try:
            written = max(log.stat().st_mtime for log in (self.lake / table).glob(".*.log.*"))
        except (ValueError, FileNotFoundError):
            return None
        return min((at for at in self.commits(table).values() if at >= written), default=None)

    def check(self, load, schema):
        table = "wide" if self.pipeline.looked_up else "orders"
        load.check(hj.read_table(self.lake / table), self.pipeline.looked_up, schema)


@contextmanager
def _watching(side, shop, pipeline, java_options):
    with tempfile.TemporaryDirectory(prefix="hudijoin-bench-") as name:
        started = time.time()
        with side.running(shop, pipeline, Path(name), java_options) as (jvm, is_well):
            yield Watched(pipeline, Path(name, "lake/shop"), jvm, is_well, started)


def copy(side, shop, pipeline, java_options):
    """Seconds from the start of the process to the commit of all that the shop holds."""
    with _watching(side, shop, pipeline, java_options) as run:
        seconds = run.settle(run.started) - run.started
        run.check(shop.load, "loaded")
    return seconds


def catch_up(side, server, load, pipeline, java_options):
    """As `copy`, plus the seconds for a backlog that is made while the JVM is frozen."""
    with Shop(server, load) as shop, _watching(side, shop, pipeline, java_options) as run:
        seconds = run.settle(run.started) - run.started
        run.jvm.suspend()
        try:
            shop.change()
        finally:
            run.jvm.resume()
        woken = time.time()
        seconds += run.settle(woken) - woken
        run.check(load, "ended")
    return seconds


def freshness(side, server, load, pipeline, java_options):
    """The 99th percentile of the seconds from an order's commit to that of its wide row."""
    with Shop(server, load) as shop, _watching(side, shop, pipeline, java_options) as run:
        run.settle(run.started)
        began, sent = time.time(), {}
        for probe in range(1, _PROBED_COMMITS * pipeline.commit_seconds * _PROBES_A_SECOND):
            time.sleep(max(0, began + probe / _PROBES_A_SECOND - time.time()))
            shop.add_order(-probe)
            sent[-probe] = time.time()
        run.settle(max(sent.values()))
        readable = run.commits("wide")
        rows = [
            row
            for each in hudi.HudiTable(str(run.lake / "wide")).read()
            for row in each.to_pylist()
        ]
        late = [
            readable[row["_hoodie_commit_time"]] - sent[row["id"]] for row in rows if row["id"] < 0
        ]
        shop.assert_joined(hj.read_table(run.lake / "wide"), pipeline.looked_up)
    return statistics.quantiles(late, n=100)[-1]
