"""Leaves a job alone through a seeded series of migrations, failovers and kills, under writes.

The supervisor only starts a process again that it has killed, and never gives a flag.
"""

import os
import random
import shutil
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
from support.command import ROOT, Commands
from support.database import assert_verified, run_all
from support.servers.replicas import pair
from support.threads import in_background

# Events are spread over them, since a table that is refilled too often waits.
_SHOPS = range(4)

# No event removes these orders, so each table must have them at all times.
_LASTING = set(range(1, 100))
_ORDERS = 3000
_PARTITIONS = (
    "(PARTITION early VALUES LESS THAN (100), PARTITION late VALUES LESS THAN (1000),"
    " PARTITION rest VALUES LESS THAN MAXVALUE)"
)
_PRODUCT = "CREATE TABLE product{0} (id INT PRIMARY KEY, name VARCHAR(20), code INT UNIQUE)"


def make_job(source, folder, least):
    """Each wide table has the orders from `least` on. The odd shops join through their mirrors."""
    job = hj.Job("job", Path(folder, "lake"), "shop", commit_every="1s")
    for shop in _SHOPS:
        orders, product = source[f"orders{shop}"], source[f"product{shop}"]
        job.write(orders, f"orders{shop}", buckets=1, retain="20s")
        if shop % 2:
            job.write(product, f"product{shop}", buckets=1, retain="20s")
            orders, product = job.read(f"orders{shop}"), job.read(f"product{shop}")
        how = "left" if shop < 2 else "inner"
        wide = orders.where(f"id < 100 OR id >= {least}")
        wide = wide.join(product, on={"product_id": "code"}, how=how, take=["name"])
        job.write(wide, f"wide{shop}", buckets=1, retain="20s")
    return job


class Trial:
    """Its methods up to `settle` are the events. Each is given one of the shops."""

    def __init__(self, servers, cli, seed):
        self._servers, self._cli = servers, cli
        self._random = random.Random(seed)
        self._columns = 0
        self._edit()
        self._submit = cli.start("submit", "job.py").until_following()

    def truncate(self, shop):
        # The lasting orders refer to a product that goes too, so only an outer join keeps them.
        shop %= 2
        self._run(f"TRUNCATE product{shop}")

    def truncate_partition(self, shop):
        self._run(f"ALTER TABLE orders{shop} TRUNCATE PARTITION late")

    def write_as_statement(self, shop):
        self._run(f"SET binlog_format = STATEMENT; UPDATE orders{shop} SET num = num + 1")

    def add_column(self, shop):
        self._run(f"ALTER TABLE orders{shop} {self._new_column()}")

    def swap_as_gh_ost(self, shop):
        name = f"orders{shop}"
        self._run(
            f"CREATE TABLE _{name}_gho LIKE {name}; INSERT _{name}_gho SELECT * FROM {name};"
            f"RENAME TABLE {name} TO _{name}_del, _{name}_gho TO {name}; DROP TABLE _{name}_del"
        )

    def pt_online_schema_change(self, shop):
        server = self._servers.primary.server
        table = f"h=127.0.0.1,P={server.port},u=root,D=shop,t=orders{shop}"
        command = ["pt-online-schema-change", "--execute", "--alter", self._new_column(), table]
        command += ["--recursion-method=none", "--no-version-check"]
        environment = os.environ | {"MYSQL_PWD": server.password}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def drop_column(self, shop):
        for name in [name for name in self._types(shop) if name.startswith("c")][:1]:
            self._run(f"ALTER TABLE orders{shop} DROP {name}")

    def change_type(self, shop):
        other = "INT" if self._types(shop)["num"] == "bigint" else "BIGINT"
        self._run(f"ALTER TABLE orders{shop} MODIFY num {other}")

    def change_key(self, shop):
        parts = self._servers.primary.query(f"SHOW KEYS FROM orders{shop}")
        key = "id, region" if len(parts) == 1 else "id"
        self._run(f"ALTER TABLE orders{shop} DROP PRIMARY KEY, ADD PRIMARY KEY ({key})")

    def toggle_unique_key(self, shop):
        keys = self._servers.primary.query(f"SHOW KEYS FROM product{shop}")
        self._run(
            f"ALTER TABLE product{shop} {'DROP KEY code' if keys[1:] else 'ADD UNIQUE (code)'}"
        )

    def change_query(self, _):
        self._job.stop()
        self._submit.ends_with(0)
        self._edit()
        self._restart()

    def drop_and_create(self, shop):
        shop %= 2
        self._run(f"DROP TABLE product{shop}")
        self._until_paused(shop)
        self._run(_PRODUCT.format(shop))

    def rename_column_and_back(self, shop):
        self._run(f"ALTER TABLE product{shop} RENAME COLUMN name TO title")
        self._until_paused(shop)
        self._run(f"ALTER TABLE product{shop} RENAME COLUMN title TO name")

    def purge_while_down(self, shop):
        self._submit.kill_jvm()
        self._run(f"DELETE FROM orders{shop} WHERE id > 2900; FLUSH LOCAL BINARY LOGS")
        self._servers.sync()
        self._servers.primary.purge_binlog()
        self._restart()

    def write_bad_row(self, shop):
        def is_held():
            return self._job.status().tables[f"orders{shop}"].held

        row = "(5000, '2026-00-10')"
        self._run(f"SET sql_mode = ''; REPLACE orders{shop} (id, due) VALUES {row}")
        self._submit.until(is_held, "the row is held back")
        self._run(f"UPDATE orders{shop} SET due = '2026-01-10' WHERE id = 5000")

    def fail_over(self, _):
        self._servers.promote()
        self._drop_connections(self._servers.replica)

    def drop_connections(self, _):
        self._drop_connections(self._servers.primary)

    def shut_mysql_out(self, _):
        self._run("ALTER USER shop ACCOUNT LOCK")
        self._drop_connections(self._servers.primary)
        self._submit.until(lambda: self._job.status().state == "restarting", "it is noticed")
        self._run("ALTER USER shop ACCOUNT UNLOCK")

    def refuse_writes(self, _):
        """As a full disk: a write past a few bytes of a file fails."""
        jvm = psutil.Process(self._submit.jvm())
        usual, end = jvm.rlimit(psutil.RLIMIT_FSIZE), time.monotonic() + 3
        jvm.rlimit(psutil.RLIMIT_FSIZE, (self._random.choice([0, 500, 3000, 9000]), usual[1]))
        self._submit.until(lambda: time.monotonic() > end, "some writes have failed")
        jvm.rlimit(psutil.RLIMIT_FSIZE, usual)

    def kill_jvm(self, _):
        self._submit.kill_jvm()
        self._restart()

    def settle(self, *, wholly):
        """Waits for the tables to be current, or else lets the next event meet the job at work."""
        began, moment = time.time(), self._random.uniform(0, 2)

        def is_settled():
            self._assert_lasting_rows()
            status = self._job.status()
            lags = [table.lag_seconds for table in status.tables.values()]
            waited = time.time() - began
            current = lags and None not in lags and max(lags) < waited - 1
            return current if wholly else waited > moment

        self._submit.until(is_settled, "the job has settled", pause=0.2)

    def finish(self):
        db = self._servers.primary
        self.settle(wholly=True)
        self._submit.until(self._has_one_connection, "the sources are merged")
        self.settle(wholly=True)
        assert_verified(self._job)
        for shop in _SHOPS:
            db.assert_equals(f"SELECT * FROM orders{shop}", self._job.table_path(f"orders{shop}"))
            wide = self._job.table_path(f"wide{shop}")
            db.assert_equals(
                f"SELECT o.*, name FROM orders{shop} o {'LEFT' if shop < 2 else ''}"
                f" JOIN product{shop} ON code = product_id"
                f" WHERE o.id < 100 OR o.id >= {self._least}",
                wide,
                without={"_key"} & set(hj.read_table(wide).column_names),
            )
        self._job.stop()
        self._submit.ends_with(0)

    def _has_one_connection(self):
        connections = self._servers.primary.binlog_connections()
        return len(connections) == 1 and self._job.status().state == "running"

    def _edit(self):
        self._least = self._random.randrange(100, 2000)
        folder = self._cli.folder
        self._job = make_job(self._servers.source, folder, self._least)
        call = f"make_job(shop, {str(folder)!r}, {self._least})"
        self._cli.job_file(self._servers.primary, f"from {__spec__.name} import make_job\n{call}")
        self._cli.environment["SHOP_URL"] = self._servers.url

    def _types(self, shop):
        columns = self._servers.primary.query(f"SHOW COLUMNS FROM orders{shop}")
        return {column["Field"]: column["Type"] for column in columns}

    def _restart(self):
        self._submit = self._cli.start("submit", "job.py")
        self._submit.until(lambda: "web UI" in self._submit.err, "the job has started")

    def _run(self, statements):
        self._servers.primary.run_apart(statements)

    def _new_column(self):
        self._columns += 1
        return f"ADD c{self._columns} INT DEFAULT {self._columns}"

    def _until_paused(self, shop):
        def is_paused():
            self._assert_lasting_rows()
            tables = self._job.status().tables.values()
            return any(table.paused and table.name.endswith(str(shop)) for table in tables)

        self._submit.until(is_paused, "a table is paused", pause=0.2)

    def _drop_connections(self, db):
        for row in db.query("SELECT id FROM information_schema.PROCESSLIST WHERE user = 'shop'"):
            with suppress(pymysql.OperationalError):
                db.run(f"KILL {row['id']}")

    def _assert_lasting_rows(self):
        name = f"{self._random.choice(['orders', 'wide'])}{self._random.choice(_SHOPS)}"
        keys = hj.read_table(self._job.table_path(name))["id"].to_pylist()
        assert len(set(keys)) == len(keys), f"{name} holds a key twice"
        assert set(keys) >= _LASTING, f"{name} lacks rows that MySQL has had all along"


EVENTS = [name for name in vars(Trial) if not name.startswith("_")][:-2]


@contextmanager
def _steady_writes(servers, seed):
    chance, made = random.Random(seed), Counter()

    def statement():
        shop, order, product = (chance.randrange(n) for n in (len(_SHOPS), _ORDERS, 50))
        return chance.choice(
            [
                f"REPLACE orders{shop} (id, product_id, num) VALUES ({order + 100}, {product}, 0)",
                f"UPDATE orders{shop} SET product_id = {product} WHERE id = {order + 100}",
                f"UPDATE orders{shop} SET num = {product} WHERE id = {order}",
                f"DELETE FROM orders{shop} WHERE id = {order + 100}",
                f"INSERT product{shop} VALUES ({product}, '', {product})"
                f" ON DUPLICATE KEY UPDATE name = 'name {order}'",
                f"DELETE FROM product{shop} WHERE id = {product + 2}",
            ]
        )

    def write(stop):
        while not stop.wait(0.02):
            # A table may be gone, or the server no longer the primary.
            with suppress(pymysql.MySQLError), servers.primary.connect() as connection:
                while not stop.wait(0.02):
                    run_all(connection, statement())
                    made["writes"] += 1

    with in_background(write):
        yield made


def run(seed, count, folder, kinds=EVENTS):
    chance = random.Random(seed)
    events = [kinds[number % len(kinds)] for number in range(count)]
    chance.shuffle(events)
    with ExitStack() as stack:
        # pt-online-schema-change 3.2 uses statements that MySQL 8.4 has dropped.
        servers, cli = stack.enter_context(pair("8.0")), stack.enter_context(Commands(folder))
        db = servers.primary
        for shop in _SHOPS:
            db.run(
                f"CREATE TABLE orders{shop} (id INT PRIMARY KEY, product_id INT, num INT, due DATE,"
                f" region INT NOT NULL DEFAULT 0) PARTITION BY RANGE (id) {_PARTITIONS};"
                f"{_PRODUCT.format(shop)}"
            )
            db.fill(f"orders{shop}", _ORDERS, "n, IF(n < 100, 1, n % 50), 0, NULL, 0")
            db.fill(f"product{shop}", 50, "n, 'first', n")
        cli.environment["PYTHONPATH"] = os.pathsep.join([str(ROOT / "python"), str(ROOT / "tests")])
        trial = Trial(servers, cli, seed)
        with _steady_writes(servers, seed) as made:
            for number, event in enumerate(events, 1):
                # Only a job with a checkpoint of its sources can tell a successor.
                trial.settle(wholly=event == "fail_over" or chance.random() < 0.2)
                shop = chance.choice(_SHOPS)
                print(f"{time.strftime('%T')} {number}: {event}, in shop {shop}", flush=True)
                getattr(trial, event)(shop)
        trial.finish()
    print(f"Equal to MySQL after {made['writes']:,} writes and {dict(Counter(events))}.")


if __name__ == "__main__":
    seed, count = map(int, sys.argv[1:3])
    folder = Path(tempfile.mkdtemp(prefix="hudijoin-healing-"))
    print(f"Seed {seed}. If this fails, the commands' output stays in {folder}.")
    run(seed, count, folder)
    shutil.rmtree(folder)
