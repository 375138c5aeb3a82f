"""`verify` and `verify --repair`. Faults are planted past the binlog, and in the tables' files."""

import json
import random
from collections import Counter
from contextlib import contextmanager

import pyarrow
import pyarrow.parquet
import pytest

import hudijoin as hj
from hudijoin.cli.main import main
from support import lake
from support.database import run_all
from support.polling import catch_up, until
from support.threads import in_background
from support.values import KEYS, VALUES

pytestmark = pytest.mark.slow

SHOP = """
CREATE TABLE orders (id INT PRIMARY KEY, cid INT, num INT,
    tag VARCHAR(9) COLLATE utf8mb4_general_ci);
CREATE TABLE customer (id BIGINT PRIMARY KEY, name VARCHAR(9),
    tag VARCHAR(9) COLLATE utf8mb4_general_ci, code INT UNIQUE);
INSERT INTO orders VALUES (1, 1, 1, 'a'), (2, 1, 2, 'A'), (3, 2, 3, 'b '), (4, 3, 4, NULL),
    (5, NULL, 5, 'é'), (6, 4, 6, 'x'), (7, 9, 7, 'c'), (-300, 2, 8, 'b');
INSERT INTO customer VALUES (1, 'ann', 'A', 1), (2, 'bob', 'B', 2), (3, 'cy', 'e', 3),
    (4, 'dee', NULL, 4), (5, 'eve', 'a', 5)
"""
INNER = "SELECT o.*, c.name FROM orders o JOIN customer c ON c.id = o.cid"


def unlogged(db, statements):
    db.run(f"SET sql_log_bin = 0; {statements}; SET sql_log_bin = 1")


def listed(table):
    return {(each.kind, *each.key.values(), *each.columns) for each in table.differences}


def wrong(tables):
    return {name: listed(table) for name, table in tables.items() if not table.equal}


def bag(rows):
    """An array is spelt as GROUP_CONCAT spells it."""

    def plain(value):
        return ",".join(map(str, value)) if isinstance(value, list) else value

    return Counter(
        tuple(sorted((k, plain(v)) for k, v in row.items() if k != "_key")) for row in rows
    )


def in_table(job, name):
    return bag(hj.read_table(job.table_path(name)).to_pylist())


def every_shape(db, job):
    """Joins straight from MySQL, with no mirror. Returns the oracle of each."""
    orders, customer = db["orders"], db["customer"]
    by_tag = "FROM orders o {} JOIN customer c USING (tag)".format
    shapes = {
        "looked_up": (orders.join(customer, {"cid": "id"}, take="name"), INNER),
        "computed": (
            orders.where("num <> 2")
            .join(customer.select(who="UPPER(name)"), {"cid": "id"}, "left")
            .select("who", order_id="id", total="num * 10"),
            "SELECT o.id AS order_id, UPPER(name) AS who, num * 10 AS total "
            "FROM orders o LEFT JOIN customer c ON c.id = o.cid WHERE num <> 2",
        ),
        "many": (
            orders.join(customer, "tag", take="name").select("id", "name"),
            f"SELECT o.id, name {by_tag('')}",
        ),
        "right_side": (
            orders.join(customer, "tag", "right", take="name").select("id", "name", "tag"),
            f"SELECT o.id, name, c.tag {by_tag('RIGHT')}",
        ),
        "chained": (
            orders.join(customer, "id", "full", take="name")
            .join(customer, {"cid": "id"}, "left", take={"buyer": "name"})
            .select("id", "name", "buyer"),
            "SELECT f.id, f.name, b.name AS buyer FROM ("
            "SELECT id, cid, name FROM orders LEFT JOIN customer USING (id) UNION ALL "
            "SELECT id, NULL, name FROM customer WHERE id NOT IN (SELECT id FROM orders)"
            ") f LEFT JOIN customer b ON b.id = f.cid",
        ),
    }
    for name, (stream, _) in shapes.items():
        job.write(stream, name, buckets=2)
    return {name: sql for name, (_, sql) in shapes.items()}


def test_every_shape_is_compared_and_its_state_is_mended(db, new_job):
    db.run(SHOP)
    job = new_job(parallelism=2)
    oracles = every_shape(db, job)

    def assert_right():
        for name, sql in oracles.items():
            assert in_table(job, name) == bag(db.query(sql)), name

    with job.submit() as run:
        assert wrong(job.verify().tables) == {}
        assert_right()

        unlogged(
            db,
            "INSERT INTO orders VALUES (8, 1, 8, 'E'); DELETE FROM orders WHERE id = 1;"
            "UPDATE orders SET cid = 1, tag = 'a' WHERE id = 3; DELETE FROM customer WHERE id = 4;"
            "UPDATE customer SET name = 'cyd' WHERE id = 3;"
            "INSERT INTO customer VALUES (9, 'ned', 'C', 9)",
        )
        result = job.verify(repair=True)
        assert listed(result.tables["looked_up"]) == {
            ("missing", 7),
            ("missing", 8),
            ("extra", 1),
            ("extra", 6),
            ("different", 3, "cid", "tag", "name"),
            ("different", 4, "name"),
        }
        assert set(wrong(result.tables)) == set(oracles)
        assert (result.equal, wrong(result.after_repair)) == (True, {})
        assert_right()

        # Each of these meets a row that only the repair told the joins of, or took from them.
        db.run(
            "UPDATE customer SET name = CONCAT(name, '2'); UPDATE orders SET num = num + 10;"
            "INSERT INTO orders VALUES (9, 4, 1, 'c'), (10, 9, 1, 'e')"
        )
        run.wait_until_caught_up(timeout=60)
        assert_right()


JOB = """
job = hj.Job("job", warehouse="lake", database="shop", parallelism=2)
compacted = {"buckets": 2, "options": {"hoodie.compact.inline.max.delta.commits": 1}}
job.write(shop["orders"], "orders", **compacted)
job.write(shop["customer"], "customer", buckets=1)
wide = job.read("orders").join(job.read("customer"), {"cid": "id"}, take="name")
job.write(wide, "wide", **compacted)
"""


@pytest.fixture
def job(db, job_file):
    db.run(SHOP)
    return job_file(JOB)


def compact(job):
    def is_compacted():
        run.wait_until_caught_up(timeout=60)
        run.wait_for_compaction(timeout=60)
        return all(
            base_rows(job.table_path(name)) == in_table(job, name) for name in ("orders", "wide")
        )

    with job.submit() as run:
        until(is_compacted, "the Parquet files hold every row")


def base_files(table):
    """The newest of each bucket."""
    by_time = sorted(table.glob("*.parquet"), key=lambda file: file.stem.rsplit("_", 1)[1])
    done = lake.compactions(table) + lake.writes(table)
    complete = [file for file in by_time if file.stem.rsplit("_", 1)[1] in done]
    return {file.name[:8]: file for file in complete}


def stored(table):
    return {
        bucket: pyarrow.parquet.ParquetFile(file).read().to_pylist()
        for bucket, file in base_files(table).items()
    }


def base_rows(table):
    return bag(
        {name: value for name, value in row.items() if not name.startswith("_hoodie")}
        for rows in stored(table).values()
        for row in rows
    )


def tamper(table, change):
    """Rewrites each bucket's Parquet file with the rows that `change(bucket, rows)` gives."""
    for bucket, file in base_files(table).items():
        old = pyarrow.parquet.ParquetFile(file).read()
        rows = pyarrow.Table.from_pylist(change(bucket, old.to_pylist()), old.schema)
        pyarrow.parquet.write_table(rows, file)


def plant(table, earlier, *, drop, revive, alter):
    tamper(
        table,
        lambda bucket, rows: (
            [row | {"num": -1} if row["id"] == alter else row for row in rows if row["id"] != drop]
            + [row for row in earlier[bucket] if row["id"] == revive]
        ),
    )


def test_rows_planted_in_the_files_of_a_stopped_job(db, job, cli, capsys):
    orders, wide = job.table_path("orders"), job.table_path("wide")
    db.run("INSERT INTO orders VALUES (20, 9, 0, ''), (21, 1, 0, '')")
    compact(job)
    earlier = {table: stored(table) for table in (orders, wide)}
    db.run("DELETE FROM orders WHERE id >= 20")
    compact(job)

    untouched = lake.files(wide)
    assert job.verify() == hj.Verification(
        equal=True,
        tables={
            name: hj.TableComparison(name, rows, 0, 0, 0, 0, [], True, None)
            for name, rows in [("orders", 8), ("customer", 5), ("wide", 6)]
        },
        after_repair=None,
    )
    assert (lake.files(wide), job.status().state) == (untouched, "stopped")

    whole = stored(wide)
    tamper(wide, lambda bucket, rows: rows + [row for row in rows if row["id"] == 1])
    assert wrong(job.verify().tables) == {"wide": {("extra", 1)}}
    tamper(wide, lambda bucket, rows: whole[bucket])

    # The mirror's rows have no partner, so each table has three faults of its own.
    plant(orders, earlier[orders], drop=5, revive=20, alter=7)
    plant(wide, earlier[wide], drop=1, revive=21, alter=2)
    # The job has not seen this yet, which is no fault.
    db.run("UPDATE customer SET name = 'rob' WHERE id = 2")
    assert main(["verify", "job.py"]) == 1
    found = capsys.readouterr()
    assert found.out.splitlines() == [
        "orders: 8 rows, 1 missing, 1 extra, 1 different",
        "  missing   id=5",
        "  extra     id=20",
        "  different id=7 in num",
        "customer: 5 rows, equal",
        "wide: 6 rows, 1 missing, 1 extra, 1 different",
        "  missing   id=1",
        "  extra     id=21",
        "  different id=2 in num",
    ]
    assert "Resuming the job" in found.err
    assert "is wrong in orders, wide.\nFix: mend it with `verify JOB --repair`." in found.err
    assert job.status().state == "stopped"

    with job.submit() as run:
        mended = json.loads(cli.run("verify", "job.py", "--repair", "--json", "--limit=0").out)
        assert mended["equal"]
        assert mended["tables"]["wide"] == {
            **{"name": "wide", "rows": 6, "missing": 1, "extra": 1, "different": 1},
            **{"unsettled": 0, "differences": [], "compared": True, "remark": None},
        }
        db.assert_equals("SELECT * FROM orders", orders)
        db.assert_equals(INNER, wide)

        db.run("UPDATE customer SET name = 'anne' WHERE id = 1")
        db.run("INSERT INTO customer VALUES (9, 'ned', '', 9)")
        run.wait_until_caught_up(timeout=60)
        db.assert_equals(INNER, wide)


@contextmanager
def nonstop_writes(db):
    """Orders from 100 to 119 and their three customers flip among a few values, and come and go."""
    made = []

    def write(stop):
        dice = random.Random(11)
        with db.connect() as connection:
            while not stop.wait(0.002):
                order, buyer = dice.randrange(100, 120), dice.randrange(100, 103)
                statement = dice.choice(
                    [
                        f"REPLACE INTO orders VALUES ({order}, {buyer}, {dice.randrange(2)}, '')",
                        f"DELETE FROM orders WHERE id = {order}",
                        f"REPLACE INTO customer (id, name) VALUES ({buyer}, {dice.randrange(2)})",
                        f"DELETE FROM customer WHERE id = {buyer}",
                        "UPDATE orders SET num = num + 1 WHERE id = 6",
                    ]
                )
                run_all(connection, statement)
                made.append(statement)

    with in_background(write):
        yield made


def test_nonstop_writes_raise_no_alarm_and_hide_no_fault(db, new_job):
    db.run(SHOP)
    job = new_job(commit_every="1s", parallelism=2)
    job.write(db["orders"], "orders", buckets=2)
    job.write(db["customer"], "customer", buckets=1, compaction=False)
    for name, table in [("direct", db.source.__getitem__), ("mirrored", job.read)]:
        wide = table("orders").join(table("customer"), {"cid": "id"}, take="name")
        job.write(wide, name, buckets=1, compaction=False)

    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        with nonstop_writes(db) as made:
            # Order 6 is one of those that never rest.
            unlogged(
                db,
                "UPDATE customer SET name = 'di' WHERE id = 4; DELETE FROM orders WHERE id = 1;"
                "INSERT INTO orders VALUES (8, 2, 8, ''); UPDATE orders SET num = 0 WHERE id = 2",
            )
            result = job.verify(repair=True)
            of_orders = {("extra", 1), ("missing", 8), ("different", 2, "num")}
            assert wrong(result.tables) == {
                "orders": of_orders,
                "customer": {("different", 4, "name")},
                "direct": of_orders | {("different", 6, "name")},
            }
            assert result.equal
            assert len(made) > 100
        db.run("UPDATE customer SET name = 'rob' WHERE id < 3")
        run.wait_until_caught_up(timeout=60)
    for name in ("direct", "mirrored"):
        db.assert_equals(INNER, job.table_path(name))


GROUPS = """
job = hj.Job("job", warehouse="lake", database="shop", commit_every="1s", parallelism=2)
orders, customer = shop["orders"], shop["customer"]
job.write(orders, "orders", buckets=2)
job.write(customer.group_by("tag").agg(top="max(id)"), "tags", buckets=1)
wide = job.read("orders").group_by("tag").agg(ids="array_agg(id ORDER BY num DESC)", n="sum(num)")
job.write(wide, "wide", buckets=2, table_type="copy_on_write")
both = hj.union(small=orders.where("num < 5"), large=orders.where("num >= 5"))
best = both.latest(by="cid", order_by="num").drop("tag")
nested = best.join(customer.where("id <> 2"), {"cid": "id"}, "full", take="name", prefix="buyer_")
job.write(nested, "nested", buckets=1)
"""
_SPELT = "CONVERT(MIN(CAST(tag AS BINARY)) USING utf8mb4) AS tag"
_BEST = (
    "SELECT IF(num < 5, 'small', 'large') AS _shard, o.id, cid, num, name AS buyer_name FROM"
    " (SELECT *, RANK() OVER (PARTITION BY cid ORDER BY num DESC, id DESC) AS place FROM orders) o"
    " LEFT JOIN customer c ON c.id = cid AND c.id <> 2 WHERE place = 1"
)
GROUP_ORACLES = {
    "tags": f"SELECT {_SPELT}, MAX(id) AS top FROM customer GROUP BY customer.tag",
    "wide": f"SELECT {_SPELT}, GROUP_CONCAT(id ORDER BY num DESC, id) AS ids, SUM(num) AS n"
    " FROM orders GROUP BY orders.tag",
    "nested": f"{_BEST} UNION ALL SELECT NULL, NULL, NULL, NULL, name FROM customer c"
    " WHERE c.id <> 2 AND NOT EXISTS (SELECT * FROM orders WHERE cid = c.id)",
}


def test_groups_are_compared_and_their_state_is_mended(db, job_file):
    db.run(SHOP)
    db.run("INSERT INTO orders VALUES (10, 3, 0, NULL)")
    job = job_file(GROUPS)
    catch_up(job)
    assert job.verify().equal

    def assert_right():
        run.wait_until_caught_up(timeout=60)
        for name, sql in GROUP_ORACLES.items():
            assert in_table(job, name) == bag(db.query(sql)), name

    tamper(
        job.table_path("wide"),
        lambda bucket, rows: [row if row["tag"] else row | {"ids": [10, 4]} for row in rows],
    )
    with job.submit() as run:
        with nonstop_writes(db):
            # Customer 2 leaves its group for one whose row it does not change.
            unlogged(
                db,
                "DELETE FROM orders WHERE id = 2; UPDATE orders SET cid = 5 WHERE id = 7;"
                "UPDATE customer SET tag = 'a' WHERE id = 2",
            )
            result = job.verify(repair=True)
        found = wrong(result.tables)
        assert Counter(kind for kind, *_ in found.pop("nested")) == {
            "different": 1,
            "missing": 1,
            "extra": 2,
        }
        assert found == {
            "orders": {("extra", 2), ("different", 7, "cid")},
            "tags": {("extra", "B")},
            "wide": {("different", None, "ids")},
        }
        assert (result.equal, wrong(result.after_repair)) == (True, {})
        assert_right()

        # Each of these uncovers a row that only the repair put into a group, or took out of it.
        db.run("DELETE FROM orders WHERE id IN (1, 4); DELETE FROM customer WHERE id IN (1, 5)")
        assert_right()

        # With no mirror, nothing tells which row the group has lost.
        unlogged(db, "DELETE FROM customer WHERE id = 2")
        assert wrong(job.verify(repair=True).after_repair) == {"tags": {("extra", "a")}}


def test_op_ts_is_left_out_and_a_repair_keeps_that_of_right_rows(db, new_job):
    db.run(SHOP)
    job = new_job()
    orders = db.source.table("orders", metadata={"changed": "op_ts"})
    job.write(orders.group_by("cid").agg(n="sum(num)", last="max(changed)"), "sums", buckets=1)
    job.write(orders.latest(by="cid", order_by="changed"), "newest", buckets=1)
    job.write(orders, "orders", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run("UPDATE orders SET num = num + 1")
        run.wait_until_caught_up(timeout=60)
        unlogged(db, "UPDATE orders SET num = 0 WHERE id = 1")
        result = job.verify(repair=True)
    assert wrong(result.tables) == {
        "sums": {("different", 1, "n")},
        "newest": set(),
        "orders": {("different", 1, "num")},
    }
    assert wrong(result.after_repair) == {"newest": set()}
    assert result.tables["sums"].remark == "Not compared, since MySQL keeps no op_ts: last."
    assert "op_ts decides which rows it has" in result.tables["newest"].remark
    rows = hj.read_table(job.table_path("orders")).to_pylist()
    assert [row["id"] for row in rows if row["changed"] is None] == [1]


def has_read_the_binlog(db, record):
    (end,) = db.query("SHOW BINARY LOG STATUS")
    (note,) = record.glob("progress/live%3Amysql*.json")
    goal = int(end["File"].rsplit(".", 1)[1]) << 32 | end["Position"]
    return json.loads(note.read_text())["position"] >= goal


def test_a_repair_gives_way_to_a_newer_change(db, new_job, tmp_path):
    db.run(SHOP)
    # Only verify asks for checkpoints, so a patch lies unread for as long as its watcher takes.
    job = new_job(commit_every="1h", parallelism=2)
    job.write(db["orders"], "orders", buckets=2)
    record = tmp_path / "lake.hudijoin/job"
    raced = []

    def race(step, rows):
        if not raced and any(record.glob("verify/work/*/*.patch-0.0")):
            db.run(
                "UPDATE orders SET num = 200 WHERE id = 1; DELETE FROM orders WHERE id = 8;"
                "INSERT INTO orders VALUES (3, 0, 300, '')"
            )
            until(lambda: has_read_the_binlog(db, record), "the changes have passed")
            raced.append(step)

    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        unlogged(
            db,
            "UPDATE orders SET num = 100 WHERE id <= 2; DELETE FROM orders WHERE id = 3;"
            "INSERT INTO orders VALUES (8, 0, 0, '')",
        )
        result = job.verify(repair=True, watch=race)
    assert raced
    assert (len(result.tables["orders"].differences), result.equal) == (5, True)
    db.assert_equals("SELECT * FROM orders", job.table_path("orders"))
    assert not (record / "verify/work/rows").exists()


def test_a_lost_partner_whose_key_is_unknown_is_not_papered_over(db, new_job):
    db.run(SHOP)
    job = new_job()
    job.write(
        db["orders"].join(db["customer"], {"cid": "code"}, "left", take="name"), "wide", buckets=1
    )
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        unlogged(
            db, "DELETE FROM customer WHERE id = 3; UPDATE customer SET name = 'x' WHERE id = 4"
        )
        result = job.verify(repair=True)
        assert wrong(result.tables) == {
            "wide": {("different", 4, "name"), ("different", 6, "name")}
        }
        assert wrong(result.after_repair) == {"wide": {("different", 4, "name")}}
        assert not result.equal

        def again(step, rows):
            if step.startswith("Waiting for the job to catch up"):
                job.verify()

        with pytest.raises(hj.Error, match="Another verify of job job is under way"):
            job.verify(watch=again)
        with pytest.raises(hj.Error, match="has stopped, so its tables cannot be compared"):
            job.verify(watch=lambda step, rows: step.startswith("Waiting") and run.stop())
    with job.submit(refill=["wide"]) as run:
        run.wait_until_caught_up(timeout=60)
        assert job.verify().equal


def test_a_large_table_is_read_in_ranges_of_its_key(db, new_job):
    db.run("CREATE TABLE big (k VARCHAR(9), n INT, PRIMARY KEY (k, n))")
    db.fill("big", 52_000, "CONCAT(ELT(1 + n % 3, 'a', 'B', 'é'), n DIV 30), n")
    job = new_job()
    job.write(db["big"], "big", buckets=1)
    catch_up(job)
    with db.logging() as statements:
        result = job.verify()
        reads = [
            text
            for text in statements()
            if text.startswith("SELECT") and "`n`" in text and "`big`" in text
        ]
    assert (result.equal, result.tables["big"].rows) == (True, 52_000)
    assert len(reads) == 2


def test_values_of_every_type_and_awkward_keys(db, new_job):
    columns = ", ".join(f"c{i} {column}" for i, column in enumerate(VALUES))
    literals = ", ".join(literal for literal, _ in VALUES.values())
    db.run(
        f"SET sql_mode = ''; CREATE TABLE `all 表` (id INT PRIMARY KEY, {columns});"
        f"INSERT INTO `all 表` VALUES (1, {literals}); INSERT INTO `all 表` (id) VALUES (2);"
        "CREATE TABLE `keys` (t VARCHAR(9), b VARBINARY(4), d DATE, s DATETIME(3), n DECIMAL(3,1),"
        f" PRIMARY KEY (t, b, d, s, n)); INSERT INTO `keys` VALUES {', '.join(KEYS)};"
        "CREATE TABLE many (n INT PRIMARY KEY)"
    )
    db.fill("many", 60, "n")
    job = new_job()
    job.write(db["all 表"], "every_type", buckets=1)
    job.write(db["keys"], "keys", buckets=2)
    job.write(db["many"], "many", buckets=1)
    with job.submit():
        result = job.verify()
        assert result.equal
        assert [table.rows for table in result.tables.values()] == [2, 4, 60]
        unlogged(db, "UPDATE `all 表` SET id = id + 2; DELETE FROM `keys`; DELETE FROM many")
        result = job.verify(repair=True, limit=4)
    assert (result.tables["many"].extra, len(result.tables["many"].differences)) == (60, 4)
    key = {"t": "a,b", "b": "0x2c", "d": "1000-01-01", "s": "2026-01-01T00:00", "n": "0.0"}
    assert hj.Difference("extra", key, []) in result.tables["keys"].differences
    assert result.equal
    row = hj.read_table(job.table_path("every_type")).sort_by("id").to_pylist()[0]
    assert list(row.values()) == [3, *(value for _, value in VALUES.values())]


def test_what_cannot_be_verified_is_refused(db, new_job):
    db.run(SHOP)
    job = new_job()
    job.write(db["customer"], "customer", buckets=1)
    with pytest.raises(hj.Error, match="has not been submitted"):
        job.verify()
    with pytest.raises(hj.Error, match="limit=-1 is not a number of keys"):
        job.verify(limit=-1)
    with pytest.raises(hj.Error, match="repair='no' is not True or False"):
        job.verify("no")
    catch_up(job)

    db.run("ALTER TABLE customer ADD more INT")
    assert job.verify().equal
    db.run("DELETE FROM customer")
    with pytest.raises(hj.Error, match=r"(?s)behind or wrong in customer.*It gains more"):
        job.verify()

    job.write(db["orders"], "orders")
    with pytest.raises(hj.Error, match="has other tables, joins or servers"):
        job.verify()
