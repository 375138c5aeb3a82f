"""The load in a real MySQL."""

import itertools
from contextlib import contextmanager

from bench.load import CHILDREN, LOOKED_UP, WrongRows, columns, join, names
from support import servers
from support.database import Database
from support.servers import peer

TABLES = ("orders", *LOOKED_UP)

_TRANSACTION = 1000
_numbers = itertools.count(1)


@contextmanager
def mysql(folder):
    """A server that may read the files of that folder, and waits for a reader that is frozen."""
    flags = [f"--secure-file-priv={folder}", "--default-time-zone=+00:00"]
    flags += ["--innodb-buffer-pool-size=2G", "--innodb-redo-log-capacity=1G"]
    flags += ["--net-write-timeout=3600", "--innodb-doublewrite=OFF"]
    # Without TLS, the peer cannot log in by MySQL's default method.
    flags += ["--skip-ssl", "--default-authentication-plugin=mysql_native_password"]
    with servers.mysql(peer.MYSQL, *flags, files=folder) as server:
        yield server


class Shop(Database):
    """A database of its own, with the load's first rows in it or, without a load, with none."""

    def __init__(self, server, load=None):
        super().__init__(server, f"shop{next(_numbers)}")
        self.load = load
        for table in TABLES if load else (*TABLES, *CHILDREN):
            self.run(f"CREATE TABLE {table} ({_columns(table)}, PRIMARY KEY (id))")
            if load:
                self._read(load.rows(table), table)
        self.run(f"ANALYZE TABLE {', '.join(TABLES)}")

    def __exit__(self, *exception):
        self.run(f"DROP DATABASE {self.name}")
        super().__exit__(*exception)

    def change(self):
        """Makes all of the load's changes, up to a thousand in a transaction."""
        staged = {table: f"changes{self.load.orders}.{table}" for table in TABLES}
        if not self.query("SHOW DATABASES LIKE %s", f"changes{self.load.orders}"):
            self.run(f"CREATE DATABASE changes{self.load.orders}")
            for table, copy in staged.items():
                self.run(
                    f"CREATE TABLE {copy} (n INT PRIMARY KEY, kind CHAR(9), {_columns(table)})"
                )
                self._read(self.load.changes(table), copy)
        for first in range(0, self.load.last_change + 1, _TRANSACTION):
            due = f"c.n BETWEEN {first} AND {first + _TRANSACTION - 1}"
            upserts = (
                f"INSERT INTO {table} SELECT {', '.join(f'c.{name}' for name in names(table))}"
                f" FROM {copy} c WHERE {due} AND c.kind <> 'delete' ORDER BY c.n"
                f" ON DUPLICATE KEY UPDATE "
                + ", ".join(f"{name} = c.{name}" for name in names(table))
                for table, copy in staged.items()
            )
            deletes = (
                f"DELETE o FROM {staged['orders']} c STRAIGHT_JOIN orders o ON o.id = c.id"
                f" WHERE {due} AND c.kind = 'delete'"
            )
            self.run(";".join(["BEGIN", *upserts, deletes, "COMMIT"]))

    def add_order(self, key):
        rest = ", ".join(names("orders")[1:])
        self.run(f"INSERT INTO orders SELECT {key}, {rest} FROM orders WHERE id = 1")

    def check(self, table, looked_up):
        """Fails unless an Arrow table is MySQL's own join."""
        rows = [row | {"created": row["created"].replace(tzinfo=None)} for row in table.to_pylist()]
        rows.sort(key=lambda row: row["id"])
        if rows != self.query(f"{join(looked_up)} ORDER BY o.id"):
            raise WrongRows("The wide table is not MySQL's join")

    def _read(self, file, table):
        self.run("SET sql_log_bin = 0")
        self.query(f"LOAD DATA INFILE %s INTO TABLE {table} FIELDS TERMINATED BY ','", str(file))
        self.run("SET sql_log_bin = 1")


def _columns(table):
    return columns(table).replace("TIMESTAMP", "DATETIME")
