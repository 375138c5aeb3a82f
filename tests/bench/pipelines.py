"""Times whole pipelines. Either side is watched from outside, by the files that it commits."""

import math
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import hudi
import hudijoin as hj
from bench.load import WrongRows
from bench.shop import Shop
from support.polling import until

_CHECKPOINTS = "lake.hudijoin/bench/checkpoints/**/chk-*/_metadata"
_READING_SECONDS = 3
_PAUSE_SECONDS = 60
_PROBES_A_SECOND = 100
_PROBED_COMMITS = 6


def _times(folder, pattern):
    """When each file was last written. It looks again if the job removes one meanwhile."""
    try:
        return {file.name: file.stat().st_mtime for file in folder.glob(pattern)}
    except FileNotFoundError:
        return _times(folder, pattern)


class Watched:
    """A pipeline that is running."""

    def __init__(self, pipeline, lake, jvm, is_well, started):
        self.pipeline, self.lake, self.jvm, self.started = pipeline, lake, jvm, started
        self._is_well = is_well

    def commits(self, table):
        """When each instant became readable."""
        found = _times(self.lake / table / ".hoodie", "**/*.deltacommit")
        return {name[:17]: at for name, at in found.items()}

    def finish(self, since, check):
        """As `settle`, with the right rows. A source that only paused is given time to go on."""
        end = self.settle(since)
        while True:
            try:
                check(hj.read_table(self.lake / ("wide" if self.pipeline.looked_up else "orders")))
                return end
            except WrongRows as wrong:
                try:
                    until(lambda at=end: max(self._commits_of_all()) > at, "more", _PAUSE_SECONDS)
                except AssertionError:
                    raise wrong from None
                end = self.settle(end)

    def settle(self, since):
        """Gives the time of its last commit, once a whole checkpoint has brought no more files."""
        quiet = (
            0.8 * self.pipeline.commit_seconds + _READING_SECONDS * self.pipeline.through_mirrors
        )

        def settled():
            self._is_well()
            saved = max(_times(self.lake.parents[1], _CHECKPOINTS).values(), default=0)
            ends = [self._end(table) for table in self.pipeline.tables]
            return all(ends) and since < max(ends) < saved - quiet and max(ends)

        return until(settled, "the pipeline has settled", timeout=1800, pause=0.5)

    def _end(self, table):
        """None while files wait for their commit."""
        folder = self.lake / table
        # A bucket's first write is Parquet, under the instant of a write and not of a compaction.
        writes = {name[:17] for name in _times(folder / ".hoodie", "**/*.deltacommit.requested")}
        firsts = [at for name, at in _times(folder, "*.parquet").items() if name[-25:-8] in writes]
        written = max([*_times(folder, ".*.log.*").values(), *firsts], default=math.inf)
        return min((at for at in self.commits(table).values() if at >= written), default=None)

    def _commits_of_all(self):
        return (at for table in self.pipeline.tables for at in self.commits(table).values())


@contextmanager
def _watching(side, shop, pipeline, java_options):
    with tempfile.TemporaryDirectory(prefix="hudijoin-bench-") as name:
        started = time.time()
        with side.running(shop, pipeline, Path(name), java_options) as (jvm, is_well):
            yield Watched(pipeline, Path(name, "lake/shop"), jvm, is_well, started)


def copy(side, shop, pipeline, java_options):
    """Seconds from the start of the process to the commit of all that the shop holds."""
    with _watching(side, shop, pipeline, java_options) as run:
        end = run.finish(run.started, lambda rows: shop.load.check(rows, (), "loaded"))
    return end - run.started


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
        end = run.finish(woken, lambda rows: load.check(rows, pipeline.looked_up, "ended"))
    return seconds + end - woken


def freshness(side, server, load, pipeline, java_options):
    """The 99th percentile of the seconds from an order's commit to that of its wide row."""
    with Shop(server, load) as shop, _watching(side, shop, pipeline, java_options) as run:
        run.settle(run.started)
        began, sent = time.time(), {}
        for probe in range(1, _PROBED_COMMITS * pipeline.commit_seconds * _PROBES_A_SECOND):
            time.sleep(max(0, began + probe / _PROBES_A_SECOND - time.time()))
            shop.add_order(-probe)
            sent[-probe] = time.time()
        run.finish(max(sent.values()), lambda rows: shop.check(rows, pipeline.looked_up))
        readable = run.commits("wide")
        rows = [
            row
            for each in hudi.HudiTable(str(run.lake / "wide")).read()
            for row in each.to_pylist()
        ]
        late = [
            readable[row["_hoodie_commit_time"]] - sent[row["id"]] for row in rows if row["id"] < 0
        ]
    return statistics.quantiles(late, n=100)[-1]
