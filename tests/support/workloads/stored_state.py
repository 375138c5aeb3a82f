"""Archives a stopped job and its tables, which every later release must open and resume.

The job reads Hudi tables alone. They have changes that it has yet to read.
"""

import fcntl
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import hudijoin as hj
from support import servers
from support.database import Database
from support.polling import catch_up

ARCHIVES = Path(__file__).parents[2] / "stored"

# A job's record names its tables by their full paths.
FOLDER = Path("/tmp/hudijoin-stored-state")

_TABLES = {
    "orders": (
        "(id BIGINT PRIMARY KEY, code VARCHAR(9), region CHAR(2), total DECIMAL(9, 2), day DATE)",
        "n, CONCAT('É', n % 12), ELT(1 + n % 2, 'eu', 'us'), n / 4, '2024-05-01' + INTERVAL n DAY",
    ),
    "product": (
        "(id INT PRIMARY KEY, code VARCHAR(9) UNIQUE, name VARCHAR(20))",
        "n, CONCAT('e', n), CONCAT('product ', n)",
    ),
    "payment": ("(id BIGINT PRIMARY KEY, paid BOOLEAN)", "2 * n, n % 2"),
}
_ROWS = {"orders": 40, "product": 10, "payment": 15}

# Most of them need rows that only the saved state has.
_UNREAD = """
UPDATE product SET name = 'renamed' WHERE id = 1; UPDATE product SET code = 'e11' WHERE id = 2;
DELETE FROM product WHERE id = 3;
INSERT INTO payment VALUES (7, 1); DELETE FROM payment WHERE id = 4;
UPDATE orders SET region = 'eu' WHERE id = 5; UPDATE orders SET code = 'e4' WHERE id = 6;
DELETE FROM orders WHERE id = 8; INSERT INTO orders VALUES (41, 'e5', 'us', 1.5, NULL)
"""


def job():
    """Every archive was made by this job, so it can only gain tables."""
    made = hj.Job("wide", warehouse=FOLDER / "lake", commit_every="1s", parallelism=2)
    orders, product, payment = map(made.read, _TABLES)
    take = ["name"]
    star = orders.join(product, on="code", how="left", take=take).join(payment, on="id", how="left")
    made.write(star, "star", buckets=2)
    made.write(orders.join(product, on="code", how="full", take=take), "pair", buckets=1)
    retiring = orders.join(product, on="code", take=take, ttl="1d")
    made.write(retiring, "retiring", buckets=1, table_type="copy_on_write", partition_by="region")
    return made


@contextmanager
def folder():
    """There is only one, so tests in different processes take turns."""
    with FOLDER.with_suffix(".lock").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        shutil.rmtree(FOLDER, ignore_errors=True)
        FOLDER.mkdir()
        try:
            yield FOLDER
        finally:
            shutil.rmtree(FOLDER)


@contextmanager
def archiving(name):
    """Gives the folder, and archives what is then in it."""
    if (ARCHIVES / f"{name}.zip").exists():
        sys.exit("That archive exists, and must stay as it is. Choose another name.")
    with folder() as root:
        yield root
        print(shutil.make_archive(str(ARCHIVES / name), "zip", root))


def _make(db, record):
    copy = hj.Job("copy", warehouse=FOLDER / "lake", state=record)
    for table, (columns, values) in _TABLES.items():
        db.run(f"CREATE TABLE {table} {columns}")
        db.fill(table, _ROWS[table], values)
        options = {"hoodie.compact.inline.max.delta.commits": 1}
        copy.write(db[table], table, buckets=2, options=options)
    with copy.submit() as run:
        run.wait_until_caught_up()
        run.wait_for_compaction()
        catch_up(job())
        db.run(_UNREAD)
        run.wait_until_caught_up()
        run.wait_for_compaction()


if __name__ == "__main__":
    with (
        archiving(sys.argv[1]),
        servers.mysql("8.4") as server,
        Database(server, "shop") as database,
        tempfile.TemporaryDirectory() as scratch,
    ):
        _make(database, Path(scratch, "copy"))
