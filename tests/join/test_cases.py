"""Faults that other streaming joins have had. One job serves them all."""

import pytest

import hudijoin as hj
from support import lake
from support.database import Database

pytestmark = pytest.mark.slow

ARMS = [f"t{number}" for number in range(9)]
ROUTES = ("direct", "mirrored")
KEEP_ALL = {"hoodie.keep.min.commits": 900, "hoodie.keep.max.commits": 999}


class Rig:
    def __init__(self, db, job, run):
        self.db, self.job, self._run = db, job, run

    def do(self, statements):
        self.db.run(statements)
        self._run.wait_until_caught_up(timeout=90)

    def order(self, number):
        """Its wide rows, which both routes must agree on."""
        direct, mirrored = (
            [(row["name"], row["phone"]) for row in self.rows(name) if row["id"] == number]
            for name in ROUTES
        )
        assert direct == mirrored
        return direct

    def rows(self, name):
        return hj.read_table(self.job.table_path(name)).to_pylist()

    def total(self, what, names=ROUTES):
        return [sum(lake.totals(self.job.table_path(name), what)) for name in names]


@pytest.fixture(scope="module")
def rig(server, tmp_path_factory):
    with Database(server, "cases") as db:
        db.run(
            "CREATE TABLE orders (id INT PRIMARY KEY, cid INT);"
            "CREATE TABLE customer (id INT PRIMARY KEY, name TEXT, phone INT, unused INT);"
            "CREATE TABLE fact (id INT PRIMARY KEY, ref INT, num INT);"
            "CREATE TABLE other (id INT PRIMARY KEY, ref INT)"
        )
        lake_folder = tmp_path_factory.mktemp("cases") / "lake"
        job = hj.Job("cases", warehouse=lake_folder, commit_every="300ms", parallelism=2)
        for name in ("orders", "customer"):
            job.write(db[name], name, buckets=2)
        for name, table in zip(ROUTES, (db.source.__getitem__, job.read), strict=True):
            wide = table("orders").join(table("customer"), {"cid": "id"}, take=["name", "phone"])
            job.write(wide, name, buckets=2, compaction=False, options=KEEP_ALL)
        wide = db["fact"]
        for arm in ARMS:
            db.run(f"CREATE TABLE {arm} (id INT PRIMARY KEY, {arm} INT)")
            db.run(f"INSERT INTO {arm} VALUES (1, 10), (2, 20)")
            wide = wide.join(db[arm], on={"ref": "id"})
        job.write(wide, "ten", buckets=1, compaction=False)
        job.write(db["fact"].join(db["other"], "ref", "full", {"other": "id"}), "full", buckets=1)
        with job.submit() as run:
            yield Rig(db, job, run)


def test_a_deleted_order_loses_its_wide_row(rig):
    rig.do("INSERT INTO customer VALUES (1, 'ann', 5, 0); INSERT INTO orders VALUES (10, 1)")
    assert rig.order(10) == [("ann", 5)]
    deletes = rig.total("numDeletes")
    rig.do("DELETE FROM orders WHERE id = 10")
    assert rig.order(10) == []
    assert rig.total("numDeletes") == [count + 1 for count in deletes]


def test_an_order_that_flips_between_customers_is_in_every_commit(rig):
    rig.do(
        "INSERT INTO customer VALUES (2, 'b', 2, 0), (3, 'c', 3, 0);"
        "INSERT INTO orders VALUES (20, 2)"
    )
    deletes = rig.total("numDeletes")
    for flip in range(1, 42):
        change = rig.do if flip % 20 == 1 else rig.db.run
        change(
            "UPDATE orders SET cid = 5 - cid WHERE id = 20;"
            f"UPDATE customer SET name = CONCAT(id, '-', {flip}) WHERE id IN (2, 3)"
        )
        if flip % 4 == 1:
            assert [row["id"] for row in rig.rows("direct")].count(20) == 1
    assert rig.order(20) == [("3-41", 3)]
    assert rig.total("numDeletes") == deletes


def test_a_foreign_key_that_goes_null_then_back_then_null(rig):
    rig.do("INSERT INTO customer VALUES (4, 'dan', 4, 0); INSERT INTO orders VALUES (30, NULL)")
    assert rig.order(30) == []
    rig.do("UPDATE orders SET cid = 4 WHERE id = 30")
    assert rig.order(30) == [("dan", 4)]
    rig.do("UPDATE orders SET cid = NULL WHERE id = 30")
    assert rig.order(30) == []


def test_an_unused_column_writes_nothing_and_a_null_reaches_the_wide_row(rig):
    rig.do("INSERT INTO customer VALUES (5, 'eve', 5, 0); INSERT INTO orders VALUES (40, 5)")
    writes = rig.total("numWrites")
    rig.do("UPDATE customer SET unused = 1 WHERE id = 5")
    assert rig.total("numWrites") == writes
    rig.do("UPDATE customer SET phone = NULL WHERE id = 5")
    assert rig.order(40) == [("eve", None)]
    assert rig.total("numWrites") == [count + 1 for count in writes]


def test_an_update_in_a_ten_table_join_is_one_write(rig):
    rig.do("INSERT INTO fact VALUES (1, 1, 0)")
    rig.do("UPDATE fact SET ref = 2, num = 7 WHERE id = 1")
    assert rig.rows("ten") == [{"id": 1, "ref": 2, "num": 7} | dict.fromkeys(ARMS, 20)]
    assert list(lake.totals(rig.job.table_path("ten"), "numWrites")) == [1, 1]
    assert rig.total("numDeletes", ["ten"]) == [0]


def test_null_keys_on_both_sides_of_a_full_join_are_two_rows(rig):
    rig.do("INSERT INTO fact VALUES (9, NULL, 0); INSERT INTO other VALUES (9, NULL)")
    rows = {row["_key"]: (row["id"], row["other"]) for row in rig.rows("full") if not row["ref"]}
    assert sorted(rows.values(), key=str) == [(9, None), (None, 9)]
