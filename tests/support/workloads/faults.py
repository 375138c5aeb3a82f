"""Runs a job under steady writes and a seeded series of faults, and compares it with MySQL."""

import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pymysql

import hudijoin as hj
from hudijoin.demo.server import WITH_BINLOG, throwaway
from support import lake
from support.command import ROOT, Commands
from support.database import Database, assert_same_rows, run_all
from support.polling import until
from support.servers import spark
from support.threads import in_background
from support.workloads import shop

ORACLES = {
    "orders": "SELECT * FROM orders",
    "product": "SELECT * FROM product",
    "wide": shop.ORACLES["foreign"],
    "direct": "SELECT o.*, y.paid FROM orders o LEFT JOIN payment y ON y.order_id = o.id",
}
MOMENTS = ("start", "write", "checkpoint", "commit", "compaction")

# Orders below this change all the time. Those above change once, so no later write hides a loss.
_HOT_ORDERS = 1000
_PATIENCE = 180


def make_job(source, folder, tasks, kind):
    """`kind` has the version and the type of every table."""
    job = hj.Job("job", Path(folder, "lake"), "shop", commit_every="500ms", parallelism=tasks)
    streams = {
        "orders": source["orders"],
        "product": source["product"],
        "wide": job.read("orders").join(job.read("product"), on={"product_id": "id"}),
        "direct": source["orders"].join(source["payment"], on={"id": "order_id"}, how="left"),
    }
    # Files are written ahead of checkpoints, and compacted, cleaned and archived soon.
    options = {
        "hoodie.write.buffer.limit.bytes": 1_000_000,
        "hoodie.compact.inline.max.delta.commits": 3,
        "hoodie.keep.min.commits": 4,
        "hoodie.keep.max.commits": 6,
    }
    for name, stream in streams.items():
        job.write(stream, name, buckets=3, retain="0s", options=options, **kind)
    return job


class Trial:
    """Its methods up to `reach` are the faults. `folder` holds the tables and the job's record."""

    def __init__(self, db, cli, folder, seed, cleanup, kind):
        self._db, self._cli, self._folder, self._cleanup = db, cli, folder, cleanup
        self._random = random.Random(seed)
        self._job = make_job(db, folder, 1, kind)
        self._kind = kind
        self._submit = None

    def kill_jvm(self):
        self._submit.kill_jvm()
        self._assert_no_key_twice()

    def kill_python(self):
        self._submit.process.kill()
        self._submit.process.wait()
        until(lambda: self._job.status().activity is None, "the JVM has ended")
        self._assert_no_key_twice()

    def stop(self):
        self._job.stop()
        self._submit.ends_with(0)

    def drop_connections(self):
        listed = f"SELECT id FROM information_schema.PROCESSLIST WHERE user = '{self._db.name}'"
        with self._db.connect() as connection:
            for row in self._query(listed):
                with suppress(pymysql.OperationalError):
                    run_all(connection, f"KILL {row['id']}")
        self._until_recovered()

    def restart_mysql(self):
        pid_file = Path(self._query("SELECT @@pid_file AS file")[0]["file"])
        mysqld = psutil.Process(int(pid_file.read_text()))
        command = mysqld.cmdline()
        mysqld.send_signal(self._random.choice([signal.SIGTERM, signal.SIGKILL]))
        mysqld.wait()
        self._cleanup.callback(self._cleanup.enter_context(subprocess.Popen(command)).kill)
        until(self._mysql_answers, "MySQL is back")
        self._until_recovered()

    def fill_disk(self):
        """Only for a folder on a small file system of its own."""
        filler = self._folder / "filler"
        with self._until_noticed(), suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        filler.unlink()
        self._until_recovered()

    def refuse_writes(self):
        """As a full disk, with no need for a mount: a write past a few bytes of a file fails."""
        jvm = psutil.Process(self._submit.jvm())
        usual = jvm.rlimit(psutil.RLIMIT_FSIZE)
        with self._until_noticed():
            jvm.rlimit(psutil.RLIMIT_FSIZE, (self._random.choice([0, 500, 3000, 9000]), usual[1]))
        with suppress(psutil.NoSuchProcess):
            jvm.rlimit(psutil.RLIMIT_FSIZE, usual)
        self._until_recovered()

    def reach(self, moment):
        """Has the job running, and returns just after that step. Tells if it is in the snapshot."""
        if self._submit is None or self._submit.process.poll() is not None:
            self._start()
            self._submit.until(lambda: "web UI" in self._submit.err, "the job has started")
        table = self._job.table_path(self._random.choice(["orders", "wide", "direct"]))
        signs = {
            "start": lambda: [time.monotonic_ns()],
            "snapshot": lambda: self._completed(self._job.table_path("orders")),
            "write": lambda: lake.instants(table, f"*.{self._action()}.requested"),
            "checkpoint": lambda: self._folder.glob("lake.hudijoin/job/checkpoints/*/_metadata"),
            "commit": lambda: self._completed(table),
            # On version 6, and with copy-on-write, the writers merge under a plain commit.
            "compaction": lambda: lake.instants(table, "*.com*.requested"),
        }[moment]
        before = set(signs())
        self._submit.until(lambda: set(signs()) - before, f"the next {moment}")
        return any(each.phase == "snapshot" for each in self._job.status().sources.values())

    def finish(self, releases):
        """Compares through hudi-rs too, and through Spark with some releases of Hudi."""
        if self._job.stop():
            self._submit.ends_with(0)
        self._start("--until-caught-up").ends_with(0)
        self._assert_no_key_twice()
        counts = {}
        for name, sql in ORACLES.items():
            expected = self._query(sql)
            path = self._job.table_path(name)
            assert_same_rows(hj.read_table(path).to_pylist(), expected, name)
            assert_same_rows(lake.rows(path), expected, f"{name}, by hudi-rs,")
            for release in releases:
                (rows,) = spark.read([path], release)
                assert_same_rows(rows, expected, f"{name}, by Spark with Hudi {release},")
            counts[name] = len(expected)
        return counts

    def _action(self):
        return "commit" if self._kind.get("table_type") == "copy_on_write" else "deltacommit"

    def _completed(self, table):
        return lake.instants(table, f"*.{self._action()}")

    def _start(self, *flags):
        tasks = self._random.randint(1, 3)
        self._cli.job_file(
            self._db,
            "from support.workloads.faults import make_job\n"
            f"make_job(shop, {str(self._folder)!r}, {tasks}, {self._kind})",
        )
        self._submit = self._cli.start("submit", "job.py", *flags)
        return self._submit

    @contextmanager
    def _until_noticed(self):
        said = len(self._submit.err)
        yield
        until(
            lambda: "Restarting" in self._submit.err[said:] or self._has_given_up(),
            "the job has noticed",
        )

    def _until_recovered(self):
        fault = time.time()

        def is_past_the_fault():
            lags = [table.lag_seconds for table in self._job.status().tables.values()]
            return lags and None not in lags and max(lags) < time.time() - fault - 1

        until(lambda: self._has_given_up() or is_past_the_fault(), "it has recovered", _PATIENCE)

    def _has_given_up(self):
        """A full disk can end the process. If it cannot be resumed, the next start shows that."""
        return self._submit.process.poll() is not None

    def _assert_no_key_twice(self):
        for name in ORACLES:
            keys = hj.read_table(self._job.table_path(name))["id"]
            assert len(keys.unique()) == len(keys), f"{name} holds a key twice"

    def _query(self, sql):
        with self._db.connect() as connection:
            cursor = connection.cursor(pymysql.cursors.DictCursor)
            cursor.execute(sql)
            return cursor.fetchall()

    def _mysql_answers(self):
        with suppress(pymysql.OperationalError):
            return self._query("SELECT 1")


@contextmanager
def _steady_writes(db, load, seed, cold_orders):
    cold = range(_HOT_ORDERS + 1, _HOT_ORDERS + cold_orders + 1)
    victims = itertools.cycle(random.Random(seed).sample(cold, len(cold)))
    fresh = itertools.count(cold.stop)

    def write(stop):
        while not stop.wait(0.1):
            with suppress(pymysql.OperationalError), db.connect() as connection:
                while not stop.wait(0.1):
                    load.change(1)
                    run_all(
                        connection,
                        f"INSERT INTO orders (id, product_id) VALUES ({next(fresh)}, -1);"
                        f"UPDATE orders SET num = num + 1 WHERE id = {next(victims)};"
                        f"DELETE FROM orders WHERE id = {next(victims)}",
                    )

    with in_background(write):
        yield


def run(faults, seed, cold_orders, folder, tables=None, releases=(), **kind):
    """Takes pairs of a fault and its moment. Returns how many fell in the snapshot."""
    # A MySQL that is killed must keep what its binlog holds.
    flags = (*WITH_BINLOG, "--innodb-flush-log-at-trx-commit=2")
    with ExitStack() as stack:
        db = Database(stack.enter_context(throwaway("8.4", flags)), "shop")
        cli = stack.enter_context(Commands(folder))
        cli.environment["PYTHONPATH"] = os.pathsep.join([str(ROOT / "python"), str(ROOT / "tests")])
        load = shop.Shop(db, seed, _HOT_ORDERS)
        db.fill("orders", cold_orders, f"{_HOT_ORDERS} + n, -1 - n % 100, 'a', 0, 0")
        db.fill("product", 100, "-n, 'cold', NULL")
        trial = Trial(db, cli, tables or folder, seed, stack, kind)
        in_snapshot = 0
        with _steady_writes(db, load, seed, cold_orders):
            for number, (fault, moment) in enumerate(faults, 1):
                early = trial.reach(moment)
                in_snapshot += early
                print(f"{number}: {fault}, at a {moment}{', in the snapshot' * early}", flush=True)
                getattr(trial, fault)()
        counts = trial.finish(releases)
        print(f"Equal to MySQL after {load.changed_rows:,} random changes: {counts}")
    return in_snapshot


def _series(seed, count, can_fill):
    """Four kills in the snapshot, and then every kind in turn, shuffled."""
    kinds = ["kill_jvm", "kill_python", "restart_mysql", "drop_connections", "kill_jvm"]
    kinds += ["fill_disk" if can_fill else "refuse_writes", "refuse_writes", "kill_python", "stop"]
    later = list(itertools.islice(itertools.cycle(kinds), count - 4))
    chance = random.Random(seed)
    chance.shuffle(later)
    early = [(kill, "snapshot") for kill in ["kill_jvm", "kill_python"] * 2]
    return early + [(fault, chance.choice(MOMENTS)) for fault in later]


if __name__ == "__main__":
    seed, count = map(int, sys.argv[1:3])
    kind = {"table_version": int(sys.argv[3]), "table_type": sys.argv[4]}
    releases = [name for name, reads in spark.RELEASES.items() if kind["table_version"] in reads]
    volume = Path(sys.argv[5]) if sys.argv[5:] else None
    assert volume is None or os.path.ismount(volume), f"{volume} is no file system of its own"
    series = _series(seed, count, can_fill=volume is not None)
    folder = Path(tempfile.mkdtemp(prefix="hudijoin-faults-"))
    print(f"Seed {seed}. If this fails, the commands' output stays in {folder}.")
    early = run(series, seed, 150_000, folder, volume, releases, **kind)
    print(f"{early} in the snapshot, of {dict(Counter(fault for fault, _ in series))}")
    shutil.rmtree(folder)
