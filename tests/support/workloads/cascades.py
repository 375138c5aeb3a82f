"""Random statements on tables whose foreign keys cascade, under a job that is killed."""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

import pymysql

from support import lake, servers
from support.command import SHORT_LIVED, Commands
from support.database import Database

BOTH = "ON DELETE CASCADE ON UPDATE CASCADE"

# The job reads neither region nor orders.
SCHEMA = f"""
CREATE TABLE region (id INT PRIMARY KEY, name VARCHAR(9));
CREATE TABLE product (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE, price INT);
CREATE TABLE customer (id INT PRIMARY KEY, region INT, sponsor INT, score INT,
  FOREIGN KEY (region) REFERENCES region (id) {BOTH},
  FOREIGN KEY (sponsor) REFERENCES customer (id) ON DELETE SET NULL);
CREATE TABLE orders (customer INT, n INT, total INT, PRIMARY KEY (customer, n),
  FOREIGN KEY (customer) REFERENCES customer (id) {BOTH});
CREATE TABLE line (id INT PRIMARY KEY, customer INT, n INT, code VARCHAR(9), num INT,
  FOREIGN KEY (customer, n) REFERENCES orders (customer, n) {BOTH},
  FOREIGN KEY (code) REFERENCES product (code) ON DELETE SET NULL ON UPDATE SET NULL);
CREATE TABLE review (customer INT, code VARCHAR(9), stars INT, PRIMARY KEY (customer, code),
  FOREIGN KEY (customer) REFERENCES customer (id) {BOTH},
  FOREIGN KEY (code) REFERENCES product (code) {BOTH});
CREATE TABLE post (id INT PRIMARY KEY, up INT, customer INT,
  FOREIGN KEY (up) REFERENCES post (id) ON DELETE CASCADE,
  FOREIGN KEY (customer) REFERENCES customer (id) ON DELETE CASCADE ON UPDATE SET NULL)
"""
MIRRORS = ("product", "customer", "line", "review", "post")
JOB = f"""
job = hj.Job("job", warehouse="lake", database="shop", commit_every="300ms", parallelism={{}})
for name in {MIRRORS}:
    job.write(shop[name], name, buckets=1, compaction=False)
for route, table in [("direct", shop.__getitem__), ("mirrored", job.read)]:
    wide = table("line").join(table("customer"), dict(customer="id"), take=["region", "score"])
    wide = wide.join(table("product"), "code", "left", take="price")
    job.write(wide, route, buckets=1, compaction=False)
pairs = shop["review"].join(shop["post"], "customer", take=dict(post="id"))
job.write(pairs, "pairs", buckets=1, compaction=False)
"""
WIDE = (
    "SELECT l.*, region, score, price FROM line l JOIN customer c ON c.id = l.customer"
    " LEFT JOIN product USING (code)"
)
PAIRS = "SELECT r.*, id AS post FROM review r JOIN post USING (customer)"

IDS = {"region": 60, "product": 80, "customer": 500, "line": 4000, "post": 1500}

# With their weights. A name in braces is a random id of that table, and {x} a number below 4.
STATEMENTS = {
    "INSERT region VALUES ({region}, 'new')": 12,
    "INSERT product VALUES ({product}, {code}, {x})": 12,
    "INSERT customer VALUES ({customer}, {region}, NULL, 0)": 40,
    "INSERT orders VALUES ({customer}, {x}, 0)": 50,
    "INSERT line VALUES ({line}, {customer}, {x}, {code}, 1)": 160,
    "INSERT review VALUES ({customer}, {code}, {x})": 25,
    "INSERT post VALUES ({post}, NULL, {customer})": 12,
    "INSERT post VALUES ({post}, {post}, {customer})": 50,
    "UPDATE customer SET sponsor = {customer} WHERE id = {customer}": 5,
    "UPDATE customer SET region = {region}, score = score + 1 WHERE id = {customer}": 5,
    "UPDATE line SET customer = {customer}, num = num + 1 WHERE id = {line}": 15,
    "UPDATE post SET up = {post} WHERE id = {post}": 8,
    "UPDATE region SET id = {region} WHERE id = {region}": 12,
    "UPDATE customer SET id = {customer} WHERE id = {customer}": 25,
    "UPDATE IGNORE orders SET n = (n + 1) % 4 WHERE customer = {customer}": 8,
    "UPDATE product SET code = {code} WHERE id = {product}": 6,
    "UPDATE product SET code = UPPER(code) WHERE id = {product}": 1,
    "DELETE FROM region WHERE id = {region}": 0.3,
    "DELETE FROM product WHERE id = {product}": 1,
    "DELETE FROM customer WHERE id IN ({customer}, {customer})": 1.5,
    "DELETE FROM orders WHERE customer = {customer}": 2,
    "DELETE FROM post WHERE id IN ({post}, {post})": 2,
    "REPLACE region VALUES ({region}, 'replaced')": 0.3,
    "REPLACE product VALUES ({product}, {code}, 9)": 1,
    "REPLACE customer VALUES ({customer}, {region}, NULL, 9)": 2,
    "REPLACE post VALUES ({post}, NULL, {customer})": 2,
    "INSERT customer VALUES ({customer}, NULL, NULL, 0) ON DUPLICATE KEY UPDATE id = {customer}": 8,
}
REFUSED = (1062, 1451, 1452, 1761, 1762)


class Writer:
    """Counts only the statements that changed a row."""

    def __init__(self, db, seed, chunk):
        self.done = 0
        self._random = random.Random(seed)
        self._cursor = db.connect().cursor()
        db.run(SCHEMA)
        db.fill("region", 40, "n, 'old'")
        db.fill("product", 60, "n, CONCAT('e', n), n")
        db.fill_in_chunks("customer", 350, "n, 1 + n % 40, NULL, 0", rows=2 * chunk // 5)
        db.fill_in_chunks("orders", 1050, "1 + n % 350, (n - 1) DIV 350, 0", rows=4 * chunk)
        db.fill_in_chunks(
            "line", 2000, "n, 1 + n % 350, n % 2, CONCAT('É', 1 + n % 60), 1", rows=2 * chunk
        )
        db.fill_in_chunks("review", 700, "1 + n % 350, CONCAT('E', 1 + n % 59), 1", rows=chunk)
        db.fill_in_chunks("post", 900, "n, NULLIF(n DIV 3, 0), 1 + n % 350", rows=chunk)

    def __getitem__(self, name):
        return _Choice(lambda: self._value(name))

    def _value(self, name):
        if name == "code":
            return f"'{self._random.choice('eEé')}{self._value('product')}'"
        return self._random.randrange(4) if name == "x" else self._random.randint(1, IDS[name])

    def transaction(self):
        """Some are rolled back, and some cascade nothing."""
        unchecked, undone = (self._random.random() < 0.02 for _ in range(2))
        self._cursor.execute(f"SET foreign_key_checks = {int(not unchecked)}; BEGIN")
        size = self._random.choice([1, 2, 4, 30])
        changed = 0
        for template in self._random.choices(list(STATEMENTS), STATEMENTS.values(), k=size):
            try:
                changed += self._cursor.execute(template.format_map(self)) > 0
            except pymysql.MySQLError as error:
                if error.args[0] not in (*REFUSED, 1296, 3008):  # or a cascade too deep
                    raise
        self._cursor.execute("ROLLBACK" if undone else "COMMIT")
        self.done += 0 if undone else changed


class _Choice:
    """Takes a new value each time that it is formatted."""

    def __init__(self, choose):
        self._choose = choose

    def __format__(self, spec):
        return str(self._choose())


def run(db, cli, seed, statements, kills, tasks, chunk=50):
    """Returns how many statements ran while the snapshot was being read.

    `chunk` is about the number of rows in a chunk of the snapshot.
    """
    writer = Writer(db, seed, chunk)
    record = cli.folder / "lake.hudijoin/job"
    cli.job_file(db, JOB.format(tasks))

    def loaded():
        note = next(record.glob("progress/live%3Amysql-*.json"), None)
        counts = json.loads(note.read_text())["counts"] if note else {}
        return sum(count for name, count in counts.items() if name.startswith(db.name))

    rows_at = {}
    for life in range(1, kills + 2):
        job = cli.start("submit", "job.py")
        before = lake.newest_checkpoint(record)
        if life == 1:
            job.until(loaded, "the snapshot has begun")
        else:
            job.until(
                lambda before=before: (
                    lake.newest_checkpoint(record) > before or db.binlog_connections()
                ),
                "the job reads",
            )
        first, last = writer.done, statements * life // (kills + 1)

        def has_written(before=before, first=first, last=last):
            # A third before a checkpoint, and the rest over the next few.
            seen = min(lake.newest_checkpoint(record) - before, 6)
            for _ in range(4):
                if writer.done < first + (last - first) * (3 + seen) / 9:
                    writer.transaction()
            # Read after the statements, so they ran before the snapshot had more rows than this.
            rows_at.setdefault(loaded(), writer.done)
            return writer.done >= last

        job.until(has_written, "the statements have run")
        if life <= kills:
            job.kill_jvm()
    job.until_following()
    # In the same run, so that these are replayed.
    for _ in range(20):
        writer.transaction()
    cli.run("stop", "job.py")
    cli.run("submit", "job.py", "--until-caught-up")

    tables = cli.folder / "lake/shop"
    for name in MIRRORS:
        db.assert_equals(f"SELECT * FROM {name}", tables / name)
    for name in ("direct", "mirrored"):
        db.assert_equals(WIDE, tables / name)
    db.assert_equals(PAIRS, tables / "pairs", without="_key")
    assert len(db.query(WIDE)) > 100
    return rows_at.get(max((rows for rows in rows_at if rows < loaded()), default=-1), 0)


def one_parent(db, cli, children):
    """Its key changes and then it is deleted, in a heap of 2 GB."""
    db.run(
        "CREATE TABLE parent (id INT PRIMARY KEY); INSERT parent VALUES (1), (2);"
        "CREATE TABLE child (id INT PRIMARY KEY, parent INT, note CHAR(32),"
        f" FOREIGN KEY (parent) REFERENCES parent (id) {BOTH}); INSERT child VALUES (0, 2, '')"
    )
    db.fill("child", children, "n, 1, MD5(n)")
    cli.environment["HUDIJOIN_JAVA_OPTIONS"] = "-Xmx2g"
    cli.job_file(
        db,
        'job = hj.Job("job", warehouse="lake", database="shop")\njob.write(shop["child"], "child")',
    )
    for statement in ("DO 0", "UPDATE parent SET id = 3 WHERE id = 1", "DELETE FROM parent"):
        db.run(statement + (" WHERE id = 3" if "DELETE" in statement else ""))
        start = time.monotonic()
        cli.run("submit", "job.py", "--until-caught-up")
        seconds = time.monotonic() - start
        db.assert_equals("SELECT * FROM child", cli.folder / "lake/shop/child")
        print(f"After {statement}: equal to MySQL. The submit took {seconds:.0f} s.", flush=True)


def _main(what, version="8.4", tasks="1", seed="1"):
    with (
        servers.mysql(version) as server,
        Database(server, "shop") as db,
        tempfile.TemporaryDirectory() as scratch,
        Commands(Path(scratch)) as cli,
    ):
        cli.environment["HUDIJOIN_JAVA_OPTIONS"] = " ".join(SHORT_LIVED)
        if what == "million":
            one_parent(db, cli, 1_000_000)
            return
        early = run(db, cli, int(seed), 20_000, 10, int(tasks))
        assert early > 0, "no statement ran during the snapshot"
        print(
            f"MySQL {version}, parallelism {tasks}: all tables equal MySQL's after 20,000 "
            f"statements and 10 kills. At least {early:,} ran before the snapshot was done."
        )


if __name__ == "__main__":
    _main(*sys.argv[1:])
