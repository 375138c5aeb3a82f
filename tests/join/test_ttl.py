"""State TTL: rows retire, go stale and are repaired from the mirrors."""

import re
import signal

import pytest

import hudijoin as hj
from support import web
from support.polling import catch_up, until
from support.workloads import shop

pytestmark = pytest.mark.slow

SCHEMA = (
    "CREATE TABLE orders (id INT PRIMARY KEY, cid INT, note TEXT);"
    "CREATE TABLE customer (id INT PRIMARY KEY, name TEXT, unused INT);"
    "CREATE TABLE payment (id INT PRIMARY KEY, paid INT)"
)
FOREIGN = "SELECT o.*, c.name FROM orders o JOIN customer c ON c.id = o.cid"
SHARED = "SELECT o.*, p.paid FROM orders o LEFT JOIN payment p USING (id)"
BOTH = {"left": "200ms", "right": "200ms"}


@pytest.fixture
def orders(db):
    db.run(
        f"{SCHEMA};"
        "INSERT INTO orders (id, cid) VALUES (10, 1), (11, 1), (12, 2), (13, 3), (14, 4);"
        "INSERT INTO customer VALUES (1, 'ann', 0), (2, 'bob', 0), (3, 'cy', 0), (9, 'idle', 0);"
        "INSERT INTO payment VALUES (10, 5), (12, 6), (15, 7)"
    )
    return db["orders"]


@pytest.mark.usefixtures("orders")
def test_late_changes_on_either_side_are_repaired(db, new_job):
    job = new_job(commit_every="300ms")
    for name in ("orders", "customer", "payment"):
        job.write(db[name], name, buckets=1)
    oracles = {}
    for route, table in [("direct", db.source.__getitem__), ("mirrored", job.read)]:
        for sides, ttl in [("left", "200ms"), ("both", BOTH)]:
            foreign = table("orders").join(table("customer"), {"cid": "id"}, take="name", ttl=ttl)
            shared = table("orders").join(table("payment"), "id", "left", ttl=ttl)
            job.write(foreign, f"foreign_{route}_{sides}", buckets=1)
            job.write(shared, f"shared_{route}_{sides}", buckets=1)
            oracles |= {f"foreign_{route}_{sides}": FOREIGN, f"shared_{route}_{sides}": SHARED}

    def counts(what):
        tables = run.status().tables
        return {name: getattr(tables[name], what) for name in oracles}

    def change(statements):
        db.run(statements)
        run.wait_until_caught_up(timeout=90)
        for name, sql in oracles.items():
            db.assert_equals(sql, job.table_path(name))

    with job.submit(metrics=0) as run:
        # Five orders, and on both sides four customers or three payments.
        everything = {name: 5 + ("both" in name) * (3 + ("foreign" in name)) for name in oracles}
        until(lambda: counts("retired") == everything, "all that can retire has retired")
        assert set(counts("repaired").values()) == {0}

        change(
            "UPDATE customer SET name = 'anne' WHERE id = 1; DELETE FROM customer WHERE id = 2;"
            "INSERT INTO customer VALUES (4, 'dee', 0); INSERT INTO payment VALUES (11, 1);"
            "UPDATE payment SET paid = 2 WHERE id = 10; DELETE FROM payment WHERE id = 12"
        )
        assert run.status().tables["orders"].commits == 1
        assert set(counts("stale").values()) == {0}
        assert min(counts("repaired").values()) >= 3

        # Customer 9 and payment 15 have been idle since the start, and so has order 13.
        change("INSERT INTO orders VALUES (15, 9, 'new'); DELETE FROM orders WHERE id = 13")
        change("UPDATE orders SET cid = 3, note = 'moved' WHERE id = 10")

        page = web.text(run.metrics_url)
        for what in ("waiting", "retired", "stale", "repaired"):
            values = [float(v) for v in re.findall(rf"operator_{what}\{{.*\}} (\S+)", page)]
            assert len(values) == len(oracles)
            assert what in ("waiting", "stale") or min(values) >= 3


def test_a_join_that_was_added_later_repairs_from_a_mirror_with_another_source(db, new_job, orders):
    job = new_job(commit_every="300ms")
    job.write(orders, "orders", buckets=1)
    catch_up(job)
    job.write(orders.join(db["customer"], {"cid": "id"}, take="name", ttl="200ms"), "wide")
    with job.submit() as run:
        until(lambda: run.status().tables["wide"].retired == 5, "all orders have retired")
        db.run("UPDATE orders SET cid = 2 WHERE id = 11; UPDATE customer SET name = UPPER(name)")
        run.wait_until_caught_up(timeout=90)
        db.assert_equals(FOREIGN, job.table_path("wide"))
        assert run.status().tables["wide"].repaired >= 3


def test_without_a_mirror_stale_rows_are_counted(db, new_job, orders):
    def submit(parallelism):
        job = new_job(commit_every="300ms", parallelism=parallelism)
        wide = orders.join(
            db["customer"], {"cid": "id"}, take="name", ttl="200ms", on_stale="report"
        )
        job.write(wide, "wide")
        return job.submit(), job.table_path("wide")

    run, path = submit(2)
    with run:
        until(lambda: run.status().tables["wide"].retired == 5, "all orders have retired")
    run, path = submit(1)
    with run:
        db.run("UPDATE customer SET unused = 1; DELETE FROM orders WHERE id = 13")
        run.wait_until_caught_up(timeout=60)
        db.assert_equals(FOREIGN, path)
        assert run.status().tables["wide"].stale == 0

        db.run("UPDATE customer SET name = 'anne' WHERE id = 1")
        run.wait_until_caught_up(timeout=60)
        assert run.status().tables["wide"].stale == 2
        assert set(hj.read_table(path)["name"].to_pylist()) == {"ann", "bob"}


RACING = """
job = hj.Job("job", warehouse="lake", database="shop", commit_every="300ms", parallelism={tasks})
for name in ("orders", "product", "payment"):
    job.write(shop[name], name, buckets=2)
for route, table in [("direct", shop.__getitem__), ("mirrored", job.read)]:
    orders, product, payment = map(table, ["orders", "product", "payment"])
    foreign = orders.join(product, on={{"product_id": "id"}}, ttl="100ms")
    shared = orders.join(payment, on={{"id": "order_id"}}, ttl=dict(left="100ms", right="100ms"))
    job.write(foreign, "foreign_" + route, buckets=2)
    job.write(shared, "shared_" + route, buckets=2)
"""


def test_repair_races_updates_deletes_and_kills(db, cli, new_job):
    load = shop.Shop(db, seed=4, orders=4000)
    load.change(8000)
    names = [f"{key}_{route}" for key in ("foreign", "shared") for route in ("direct", "mirrored")]
    repaired = dict.fromkeys(names, 0)
    observer = new_job()
    observer.write(db["orders"], "orders")

    def is_repairing():
        # A few changes at a time, so that most rows have time to retire.
        load.change(1)
        tables = observer.status().tables
        return all(tables[name].repaired > repaired[name] + 20 for name in names) and tables

    for tasks in (2, 1):
        cli.job_file(db, RACING.format(tasks=tasks))
        job = cli.start("submit", "job.py").until_following()
        tables = job.until(is_repairing, "every table has had repairs")
        repaired = {name: tables[name].repaired for name in names}
        job.kill_jvm()
        load.change(200)

    db.run("UPDATE product SET name = 'last'; DELETE FROM payment WHERE order_id % 3 = 0")
    cli.job_file(db, RACING.format(tasks=2))
    job = cli.start("submit", "job.py").until_following()
    job.process.send_signal(signal.SIGTERM)
    job.ends_with(0)
    for name in names:
        db.assert_equals(shop.ORACLES[name.split("_")[0]], cli.folder / "lake/shop" / name)


def test_state_is_at_most_a_fifth_where_95_percent_of_rows_are_idle(db, new_job):
    db.run(SCHEMA)
    db.fill("orders", 60_000, "n, 1 + n % 100, SHA2(n, 256)")
    db.fill("customer", 100, "n, MD5(n), 0")

    def submit(name, ttl):
        job = new_job(name, commit_every="500ms", options={"web.refresh-interval": "50ms"})
        job.write(db["orders"], f"{name}_orders", buckets=1, compaction=False)
        wide = db["orders"].join(db["customer"], {"cid": "id"}, take="name", ttl=ttl)
        job.write(wide, name, buckets=1, compaction=False)
        return job.submit()

    def size_after_work():
        db.run("UPDATE orders SET cid = 1 + cid % 100 WHERE id % 20 = 0")
        run.wait_until_caught_up(timeout=120)
        return web.checkpoint_size(run.web_url)

    with submit("kept", None) as run:
        whole = min(size_after_work() for _ in range(3))
    with submit("retired", "5s") as run:
        assert size_after_work() > whole / 2
        # RocksDB frees the space as it compacts, within a few checkpoints.
        until(lambda: size_after_work() <= whole / 5, "the state is down to a fifth")
        assert run.status().tables["retired"].retired >= 50_000
    db.assert_equals(FOREIGN, new_job().table_path("retired"))


def test_state_that_was_merged_by_size_resumes_by_levels(db, new_job):
    db.run(SCHEMA)
    db.fill("orders", 2000, "n, 1 + n % 100, SHA2(n, 256)")
    db.fill("customer", 100, "n, MD5(n), 0")
    for options in ({"state.backend.rocksdb.compaction.style": "UNIVERSAL"}, {}):
        job = new_job(commit_every="200ms", options=options)
        ttl = {"ttl": "1d", "on_stale": "report"}
        job.write(db["orders"].join(db["customer"], {"cid": "id"}, take="name", **ttl), "wide")
        with job.submit() as run:
            # More checkpoints than RocksDB leaves unmerged.
            for part in range(10):
                db.run(f"UPDATE orders SET cid = 1 + cid % 100 WHERE id % 20 = {part}")
                run.wait_until_caught_up(timeout=60)
            db.run("UPDATE customer SET name = MD5(name)")
            run.wait_until_caught_up(timeout=60)
        db.assert_equals(FOREIGN, job.table_path("wide"))
