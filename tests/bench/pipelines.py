"""Times whole pipelines. Either side is watched from outside, by the files that it commits."""

import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import hudi
from bench.formats import times
from bench.load import WrongRows, columns, wide_columns
from bench.shop import Shop
from support import lake
from support.command import Commands
from support.polling import until
from support.workloads import releases

_CHECKPOINTS = "lake.hudijoin/bench/checkpoints/**/chk-*/_metadata"
_READING_SECONDS = 3
_PAUSE_SECONDS = 60
_PROBES_A_SECOND = 100
_PROBED_COMMITS = 6
_UPDATES_A_SECOND = 2
_RESTARTED = """
job = hj.Job("job", "lake", "shop")
job.write(shop["orders"], "orders")
job.write(shop["orders"].join(shop["product"], on={"product_id": "id"}, how="left"), "wide")
"""


class Watched:
    """A pipeline that is running."""

    def __init__(self, pipeline, folder, kind, jvm, is_well, started):
        self.pipeline, self.jvm, self.started = pipeline, jvm, started
        self.tables = {name: kind(folder / "lake", name) for name in pipeline.tables}
        self._folder, self._is_well = folder, is_well

    def finish(self, since, check):
        """As `settle`, with the right rows. A source that only paused is given time to go on."""
        end = self.settle(since)
        last = self.tables["wide" if self.pipeline.looked_up else "orders"]
        while True:
            try:
                check(last.rows(wide_columns(self.pipeline.looked_up)))
                return end
            except WrongRows as wrong:
                try:
                    until(lambda at=end: max(self._commits_of_all()) > at, "more", _PAUSE_SECONDS)
                except AssertionError:
                    raise wrong from None
                end = self.settle(end)

    def check_mirrors(self, load, schema):
        """All that `finish` has not checked."""
        for name in self.pipeline.mirrors:
            if self.pipeline.looked_up or name != "orders":
                load.check(self.tables[name].rows(columns(name)), (), schema, name)

    def settle(self, since):
        """Gives the time of its last commit, once a whole checkpoint has brought no more files."""
        quiet = (
            0.8 * self.pipeline.commit_seconds + _READING_SECONDS * self.pipeline.through_mirrors
        )

        def settled():
            self._is_well()
            saved = max(times(self._folder, _CHECKPOINTS).values(), default=0)
            ends = [table.end() for table in self.tables.values()]
            return all(ends) and since < max(ends) < saved - quiet and max(ends)

        return until(settled, "the pipeline has settled", timeout=7200, pause=0.5)

    def _commits_of_all(self):
        return (at for table in self.tables.values() for at in table.commits().values())


@contextmanager
def _watching(side, shop, pipeline, java_options):
    with tempfile.TemporaryDirectory(prefix="hudijoin-bench-") as name:
        started = time.time()
        with side.running(shop, pipeline, Path(name), java_options) as (jvm, is_well):
            yield Watched(pipeline, Path(name), side.Table, jvm, is_well, started)


def copy(side, shop, pipeline, java_options):
    """Seconds from the start of the process to the commit of all that the shop holds."""
    with _watching(side, shop, pipeline, java_options) as run:
        end = run.finish(
            run.started, lambda rows: shop.load.check(rows, pipeline.looked_up, "loaded")
        )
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
        run.check_mirrors(load, "ended")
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
        readable = run.tables["wide"].commits()
        rows = [
            row
            for each in hudi.HudiTable(str(run.tables["wide"].folder)).read()
            for row in each.to_pylist()
        ]
        late = [
            readable[row["_hoodie_commit_time"]] - sent[row["id"]] for row in rows if row["id"] < 0
        ]
    return statistics.quantiles(late, n=100)[-1]


def trickle(side, shop, pipeline, java_options, seconds):
    """The bytes of a loaded mirror's Parquet, and those that a few updates then have it write."""
    chance, written = random.Random(1), {}
    with _watching(side, shop, pipeline, java_options) as run:
        folder = run.tables["orders"].folder
        run.settle(run.started)
        until(lambda: len(lake.parquet_rows(folder)) == shop.load.orders, "it is all in Parquet")
        loaded, began = _sizes(folder), time.time()
        # A file's name ends with its instant, so the last of each file group wins.
        names = sorted((file.name for file in loaded), key=lambda name: name[-25:])
        groups = {name.split("_")[0]: name for name in names if name.endswith(".parquet")}
        for update in range(round(seconds * _UPDATES_A_SECOND)):
            time.sleep(max(0, began + update / _UPDATES_A_SECOND - time.time()))
            key = chance.randint(1, shop.load.orders)
            shop.run(f"UPDATE orders SET num = num + 1 WHERE id = {key}")
            written |= _sizes(folder)
        run.finish(began, lambda rows: shop.check(rows, ()))
        written |= _sizes(folder)
    table = sum(loaded[folder / name] for name in groups.values())
    return table, sum(size for file, size in written.items() if file not in loaded)


def _sizes(folder):
    try:
        return {file: file.stat().st_size for file in folder.rglob("*") if file.is_file()}
    except FileNotFoundError:
        return _sizes(folder)


def restart(server, commit):
    """The seconds of a `submit --until-caught-up` that finds nothing to do."""
    with (
        Shop(server) as shop,
        tempfile.TemporaryDirectory(prefix="hudijoin-bench-") as name,
        Commands(Path(name)) as cli,
    ):
        cli.job_file(shop, _RESTARTED)
        cli.environment |= {"HUDIJOIN_JAVA_OPTIONS": ""}
        cli.environment |= releases.environment(commit) if commit else {}
        shop.run("INSERT INTO orders (id, product_id) VALUES (1, 1)")
        cli.run("submit", "job.py", "--until-caught-up")
        began = time.monotonic()
        cli.run("submit", "job.py", "--until-caught-up")
        return time.monotonic() - began
