"""State TTL: rows retire, go stale and are repaired from the mirrors."""

import re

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
        job.write(db[name], name, buckets=8)
    oracles = {}
    direct = db.source.__getitem__
    for name, table, ttl in [
        ("left", direct, "200ms"),
        ("both", direct, BOTH),
        ("both_mirrored", job.read, BOTH),
    ]:
        foreign = table("orders").join(table("customer"), {"cid": "id"}, take="name", ttl=ttl)
        shared = table("orders").join(table("payment"), "id", "left", ttl=ttl)
        job.write(foreign, f"foreign_{name}", buckets=1)
        job.write(shared, f"shared_{name}", buckets=1)
        oracles |= {f"foreign_{name}": FOREIGN, f"shared_{name}": SHARED}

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

        page = web.text(f"{run.metrics_url}/flink")
        for what in ("waiting", "retired", "stale", "repaired"):
            values = [float(v) for v in re.findall(rf"operator_{what}\{{.*\}} (\S+)", page)]
            assert len(values) == len(oracles)
            assert what in ("waiting", "stale") or min(values) >= 3
    # By a foreign key any bucket can have such orders, and by their own key only a few.
    read = re.findall(r"reads (\d) of the 8 buckets of \S+/(\w+)", run.log_path.read_text())
    assert {int(count) > 3 for count, table in read if table == "orders"} == {False, True}
    assert {int(count) > 3 for count, table in read if table != "orders"} == {False}


def test_a_join_that_was_added_later_repairs_from_a_mirror_with_another_source(
    db, new_job, orders, tmp_path
):
    job = new_job(commit_every="300ms")
    job.write(orders, "orders", buckets=1)
    catch_up(job)
    job.write(
        orders.join(db["customer"], {"cid": "id"}, take="name", ttl="200ms"), "wide", buckets=1
    )
    with job.submit() as run:
        until(lambda: run.status().tables["wide"].retired == 5, "all orders have retired")
        db.run("UPDATE orders SET cid = 2 WHERE id = 11; UPDATE customer SET name = UPPER(name)")
        run.wait_until_caught_up(timeout=90)
        db.assert_equals(FOREIGN, job.table_path("wide"))
        assert run.status().tables["wide"].repaired >= 3
    repair = f"The TTL repair from {re.escape(str(tmp_path))}.* "
    for step in ("scans the mirrors for [1-9]", "has finished [1-9]"):
        assert re.search(repair + step, run.log_path.read_text())


def test_without_a_mirror_stale_rows_are_counted(db, new_job, orders):
    def submit(parallelism):
        job = new_job(commit_every="300ms", parallelism=parallelism)
        wide = orders.join(
            db["customer"], {"cid": "id"}, take="name", ttl="200ms", on_stale="report"
        )
        job.write(wide, "wide", buckets=2)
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
foreign = shop["orders"].join(shop["product"], on={{"product_id": "id"}}, ttl="100ms")
both = dict(left="100ms", right="100ms")
shared = job.read("orders").join(job.read("payment"), on={{"id": "order_id"}}, ttl=both)
job.write(foreign, "foreign", buckets=2)
job.write(shared, "shared", buckets=2)
"""


def test_repair_races_updates_deletes_and_a_kill(db, cli, job_file):
    load = shop.Shop(db, seed=4, orders=2000)
    load.change(4000)
    job = job_file(RACING.format(tasks=2))

    def repaired():
        tables = job.status().tables
        return [tables[name].repaired for name in ("foreign", "shared")]

    def is_repairing():
        # A few changes at a time, so that most rows have time to retire.
        load.change(1)
        return min(repaired()) > 20

    killed = cli.start("submit", "job.py").until_following()
    killed.until(is_repairing, "both joins have had repairs")
    killed.kill_jvm()
    before = repaired()
    load.change(200)
    db.run("UPDATE product SET name = 'last'; DELETE FROM payment WHERE order_id % 3 = 0")

    job = job_file(RACING.format(tasks=1))
    assert catch_up(job).resumed
    assert all(now > then for now, then in zip(repaired(), before, strict=True))
    for name in ("foreign", "shared"):
        db.assert_equals(shop.ORACLES[name], job.table_path(name))


def test_state_is_at_most_a_fifth_where_95_percent_of_rows_are_idle(db, new_job):
    db.run(SCHEMA)
    db.fill("orders", 30_000, "n, 1 + n % 100, SHA2(n, 256)")
    db.fill("customer", 100, "n, MD5(n), 0")

    def submit(name, ttl):
        job = new_job(name, commit_every="500ms", options={"web.refresh-interval": "50ms"})
        if ttl:
            job.write(db["orders"], "orders", buckets=1, compaction=False)
        wide = db["orders"].join(db["customer"], {"cid": "id"}, take="name", ttl=ttl)
        job.write(wide, name, buckets=1, compaction=False)
        return job.submit()

    def size_after_work():
        db.run("UPDATE orders SET cid = 1 + cid % 100 WHERE id % 20 = 0")
        run.wait_until_caught_up(timeout=120)
        return web.checkpoint_size(run.web_url)

    with submit("kept", None) as run:
        whole = min(size_after_work() for _ in range(2))
    with submit("retired", "5s") as run:
        assert size_after_work() > whole / 2
        # RocksDB frees the space as it compacts, within a few checkpoints.
        until(lambda: size_after_work() <= whole / 5, "the state is down to a fifth")
        assert run.status().tables["retired"].retired >= 25_000
    db.assert_equals(FOREIGN, new_job().table_path("retired"))


def compaction_styles(record):
    """As RocksDB wrote them in its files of options, for each state of the last savepoint."""
    saved = max(record.glob("savepoints/*"), key=lambda folder: folder.stat().st_mtime)
    text = b"".join(file.read_bytes() for file in saved.iterdir())
    return set(re.findall(rb"compaction_style=kCompactionStyle(\w+)", text))


def test_state_that_was_merged_by_size_resumes_by_levels(db, new_job, tmp_path):
    db.run(SCHEMA)
    db.fill("orders", 2000, "n, 1 + n % 100, SHA2(n, 256)")
    db.fill("customer", 100, "n, MD5(n), 0")

    def work(checkpoints, options):
        job = new_job(commit_every="200ms", options=options)
        ttl = {"ttl": "1d", "on_stale": "report"}
        wide = db["orders"].join(db["customer"], {"cid": "id"}, take="name", **ttl)
        job.write(wide, "wide", buckets=1, compaction=False)
        with job.submit() as run:
            for part in range(checkpoints):
                db.run(f"UPDATE orders SET cid = 1 + cid % 100 WHERE id % 20 = {part}")
                run.wait_until_caught_up(timeout=60)
            # Most of these rows can reach the wide table only from the join's state.
            db.run("UPDATE customer SET name = MD5(name)")
            run.wait_until_caught_up(timeout=60)
        db.assert_equals(FOREIGN, job.table_path("wide"))
        return run.resumed, compaction_styles(tmp_path / "lake.hudijoin/job")

    # Each run makes more files than RocksDB leaves unmerged.
    by_size = {"state.backend.rocksdb.compaction.style": "UNIVERSAL"}
    assert work(9, by_size) == (False, {b"Universal"})
    assert work(4, {}) == (True, {b"Level"})
