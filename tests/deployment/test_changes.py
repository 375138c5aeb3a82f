"""A job that gains, loses or rebuilds a table, and a source table that gains a column."""

import itertools
import json

import pytest

import hudijoin as hj
from support import lake
from support.polling import catch_up, until
from support.workloads import shop

pytestmark = pytest.mark.slow

ORACLES = {
    "orders": "SELECT * FROM orders",
    "product": "SELECT * FROM product",
    "payment": "SELECT * FROM payment",
    "wide": shop.ORACLES["foreign"],
    "direct": shop.ORACLES["foreign"],
    "paid": shop.ORACLES["shared"],
    "narrow": "SELECT o.id, o.num, p.name FROM orders o JOIN product p ON p.id = o.product_id",
}


@pytest.fixture
def load(db):
    load = shop.Shop(db, seed=5, orders=400)
    load.change(1500)
    return load


@pytest.fixture
def job_of(db, new_job):
    def make(*tables, how="inner", **arguments):
        job = new_job(**arguments)
        orders, by_product = job.read("orders"), {"product_id": "id"}
        direct = db["orders"].join(db["product"], on=by_product)
        streams = {
            "wide": orders.join(job.read("product"), on=by_product, how=how),
            "direct": db["orders"].join(db["product"], on=by_product, ttl="100ms"),
            "narrow": direct.select("num", "name"),
            "paid": orders.join(job.read("payment"), on={"id": "order_id"}),
        }
        for name in tables:
            job.write(streams.get(name) or db[name], name, buckets=2)
        return job

    return make


def actions(job, **arguments):
    return {name: table.action for name, table in job.plan(**arguments).tables.items()}


def assert_all_equal(db, job, tables):
    for name in tables:
        db.assert_equals(ORACLES[name], job.table_path(name))


def test_tables_are_added_left_and_rebuilt_while_the_rest_keep_their_state(db, load, job_of):
    old, new = ("orders", "product", "wide"), ("payment", "paid", "direct")
    job = job_of(*old, *new, parallelism=2, commit_every="1s")
    # The load never touches these, so they retire for good.
    db.run("REPLACE product VALUES (1000, 'old', NULL)")
    db.fill("orders", 50, "1000 + n, 1000, NULL, NULL, 0")
    with job_of(*old).submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert actions(job) == dict.fromkeys(old, "resume") | dict.fromkeys(new, "backfill")
        run.wait_until_caught_up(timeout=60)
    assert not job.table_path("paid").exists()

    # Stopped before its first checkpoint, it has noted the new tables and saved nothing of them.
    job.submit().stop()
    before = {name: lake.writes(job.table_path(name)) for name in old}
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert run.resumed
        assert_all_equal(db, job, old + new)
        assert {name: lake.writes(job.table_path(name)) for name in old} == before
        until(lambda: run.status().tables["direct"].retired > 100, "orders have retired")

    # It leaves payment and paid, and wide is rebuilt along with the table that it reads.
    before = {name: lake.files(job.table_path(name)) for name in old + new}
    catch_up(job_of(*old, "direct"), rebuild="product")
    for name in ("orders", *new):
        assert lake.files(job.table_path(name)) == before[name], name
    for name in ("product", "wide"):
        assert not lake.files(job.table_path(name)).keys() & before[name].keys(), name
    assert len(list(job.table_path("orders").glob(".hoodie/.aux/hudijoin/readers/*.json"))) == 1

    changed = job_of(*old, "direct", "payment", how="left")
    assert actions(changed)["wide"] == "refill"
    with pytest.raises(hj.Error, match=r"(?s)no saved state for it.*JOB --refill payment`"):
        changed.submit()
    with pytest.raises(hj.Error, match="has no table 'wdie' to rebuild"):
        changed.submit(rebuild="wdie")

    # The retired rows of direct are repaired from a mirror that is being rebuilt.
    db.run("UPDATE product SET name = 'renamed'")
    load.change(500)
    with changed.submit(rebuild=["orders", "payment"]) as run:
        with load.busy():
            run.wait_until_caught_up(timeout=90)
        run.wait_until_caught_up(timeout=90)
        assert run.status().tables["direct"].repaired > 0
    assert_all_equal(db, job, ("orders", "product", "direct", "payment"))
    db.assert_equals(ORACLES["wide"].replace("JOIN", "LEFT JOIN"), job.table_path("wide"))


def test_a_new_column_arrives_with_the_values_written_in_between(db, load, job_of, new_job):
    tables = ("orders", "product", "wide", "narrow")
    job, reader = job_of(*tables), new_job("reader")
    reader.write(reader.read("orders").select("num"), "nums")
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        catch_up(reader)
        db.run("ALTER TABLE orders ADD note VARCHAR(9) AFTER id")
        db.run("UPDATE orders SET note = 'running', num = 1 WHERE id % 3 = 0")
        run.wait_until_caught_up(timeout=90)
        assert_all_equal(db, job, tables)
        gained = [(event.tables, event.reason) for event in run.status().history]
        assert gained == [(["orders", "wide"], "It gains note.")]
    db.run(
        "UPDATE orders SET num = 2 WHERE id % 3 = 1; ALTER TABLE orders ADD rank_ INT;"
        "UPDATE orders SET note = 'stopped', rank_ = id WHERE id % 5 = 0;"
        "DELETE FROM orders WHERE id % 7 = 0; DELETE FROM product WHERE id % 4 = 0"
    )
    planned = job.plan().tables
    assert [planned[name].action for name in tables] == ["refill", "resume", "refill", "resume"]
    assert planned["orders"].reason == "It gains rank_."

    first_writes = lake.writes(job.table_path("orders"))
    # The refill goes on in the next run.
    job.submit().stop()
    with job.submit() as run:
        run.wait_until_caught_up(timeout=90)
        assert_all_equal(db, job, tables)
    assert lake.writes(job.table_path("orders"))[: len(first_writes)] == first_writes

    db.run("UPDATE orders SET note = 'later' WHERE id % 2 = 0")
    with job.submit() as run:
        for turn in range(5):
            db.run(f"UPDATE orders SET num = -{turn} WHERE id % 11 = 0")
            run.wait_until_caught_up(timeout=60)
        run.wait_for_compaction(timeout=60)
    assert lake.compactions(job.table_path("orders"))
    assert_all_equal(db, job, tables)
    assert catch_up(reader).resumed
    db.assert_equals("SELECT id, num FROM orders", reader.table_path("nums"))


def test_a_refill_and_a_rebuild_in_the_middle_of_a_snapshot_under_writes(db, new_job):
    db.run("CREATE TABLE orders (id INT PRIMARY KEY, num INT); CREATE TABLE big LIKE orders")
    db.fill("orders", 60_000, "n, 0")
    db.fill("big", 60_000, "n, 0")
    job = new_job(commit_every="100ms")
    job.write(db["orders"], "orders")
    job.write(db["big"], "big")
    with job.submit() as run:
        until(lambda: any(table.commits for table in run.status().tables.values()), "it commits")
    assert run.status().sources[f"{db.name}.big"].phase == "snapshot"
    assert actions(job, rebuild="big") == {"orders": "refill", "big": "rebuild"}

    db.run("DELETE FROM orders WHERE id % 10 = 0")
    with job.submit(rebuild="big") as run:
        ids = itertools.count(1)

        def write(_):
            last = next(ids)
            db.run(f"DELETE FROM orders WHERE id = {last}; REPLACE orders VALUES ({last}0, 1)")

        run.wait_until_caught_up(timeout=120, watch=write)
        assert next(ids) > 2
        run.wait_until_caught_up(timeout=60)
    db.assert_equals("SELECT * FROM orders", job.table_path("orders"))
    db.assert_equals("SELECT * FROM big", job.table_path("big"))


def test_the_verb_plan(db, load, cli):
    job_file = """
job = hj.Job("job", warehouse="lake", database="shop")
job.write(shop["orders"], "orders")
job.write(job.read("orders").join(shop["product"], on={"product_id": "id"}, %s), "wide")
"""
    cli.job_file(db, job_file % 'ttl="30d"')
    page = cli.run("plan", "job.py").out
    assert page.startswith("orders is created and loaded.\n")
    for line in (
        f"from     orders, {db.name}.product",
        "key      id",
        "columns  id INT, product_id INT, region STRING COLLATE utf8mb4_bin,",
        f"join     orders inner join {db.name}.product on product_id = id",
        "ttl      a row of orders leaves the state when idle for 30 days",
        "repaired from the mirror",
    ):
        assert line in page
    assert not list(cli.folder.glob("lake*"))

    deployed = hj.Job("job", warehouse=cli.folder / "lake", database="shop")
    deployed.write(db["orders"], "orders")
    deployed.write(db["payment"], "wide")
    catch_up(deployed)
    cli.job_file(db, job_file % 'how="left"')
    refused = cli.run("plan", "job.py", "--json", status=1)
    assert "`submit JOB --refill wide`" in refused.err
    planned = json.loads(refused.out)
    assert planned["needs_rebuild"] == ["wide"]
    assert planned["tables"]["wide"]["joins"][0]["how"] == "left"
    allowed = cli.run("plan", "job.py", "--rebuild", "wide", "--refill", "orders").out
    assert "orders keeps its rows, while all of them are written again." in allowed
    assert "wide is discarded and loaded again." in allowed
