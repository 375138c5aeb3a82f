"""Tables that match a pattern, read as one."""

import re

import pytest

import hudijoin as hj
from support.shared_job import ALONE, CAUGHT_UP, STOPPED, SharedJob
from support.stops import assert_paused

shared = SharedJob(parallelism=2)

ORDERS = "(id INT PRIMARY KEY, cid INT, note VARCHAR(9))"


@pytest.mark.slow
@shared.test("5.7", "8.4")
def test_shards_in_two_databases_that_reuse_ids_and_come_later(db, part, version):
    east = f"{db.name}_east"
    shards = [f"{db.name}.orders_1", f"{db.name}.orders_22", f"{east}.orders_1"]
    db.run(
        f"CREATE DATABASE {east}; GRANT SELECT ON {east}.* TO {db.name};"
        "CREATE TABLE customer (id INT PRIMARY KEY, name TEXT); INSERT customer VALUES (1, 'ann');"
        "CREATE TABLE orders_333 (other INT); CREATE VIEW orders_4 AS SELECT 1"
    )

    def add(shard, definition=ORDERS):
        db.run(f"CREATE TABLE {shard} {definition}")
        db.run(f"INSERT {shard} (id, cid, note) VALUES (1, 1, 'é'), (2, 2, NULL), (3, 1, '')")

    for shard in shards:
        add(shard)
    orders = db.source.shards(r"orders_\d{1,2}", databases=rf"{db.name}(_\w+)?")
    part.write(orders, "orders", buckets=2)
    part.write(part.read("orders").join(db["customer"], on={"cid": "id"}), "wide")

    def assert_equal():
        union = " UNION ALL ".join(
            f"SELECT '{shard}' AS _shard, id, cid, note FROM {shard}" for shard in shards
        )
        part.assert_equals(union, "orders")
        part.assert_equals(
            f"SELECT o.*, name FROM ({union}) o JOIN customer c ON c.id = cid", "wide"
        )

    yield CAUGHT_UP
    assert_equal()
    shards.append(f"{east}.orders_5")
    add(shards[-1], f"LIKE {shards[0]}")
    db.run("DELETE FROM orders_1 WHERE id = 1; UPDATE orders_22 SET cid = 1")
    yield CAUGHT_UP
    assert_equal()

    yield STOPPED
    shards.append(f"{db.name}.orders_0")
    add(shards[-1])
    run = yield CAUGHT_UP
    assert run.resumed
    assert_equal()

    if version == "8.4":
        yield ALONE
        db.run(f"SET sql_log_bin = 0; DELETE FROM {east}.orders_5 WHERE id = 2")
        (lost,) = part.job.verify(repair=True).tables[part.name("orders")].differences
        assert (lost.kind, lost.key) == ("extra", {"_shard": f"{east}.orders_5", "id": 2})
        assert_equal()

        db.run_apart("CREATE TABLE orders_6 (id BIGINT PRIMARY KEY, cid INT, note VARCHAR(9))")
        assert_paused(run, "orders_6 differ in id.*alter them to agree")


@pytest.mark.slow
@shared.test()
def test_shards_that_are_made_and_changed_while_the_job_is_stopped(db, part):
    shape = "(id INT PRIMARY KEY, payer VARCHAR(9), payee VARCHAR(9))"
    db.run(f"CREATE TABLE template {shape}; CREATE TABLE pay_1 LIKE template")
    db.run("INSERT pay_1 VALUES (1, 'ann', 'bob')")
    part.write(db.source.shards(r"pay_\d").select("payer", "payee"), "pay")
    yield CAUGHT_UP
    db.run("CREATE TABLE later LIKE template; INSERT later VALUES (9, 'not', 'read')")
    db.run("CREATE TABLE gone LIKE template; DROP TABLE gone")
    yield CAUGHT_UP

    yield STOPPED
    db.run(
        "CREATE TABLE pay_2 LIKE template; INSERT pay_2 VALUES (2, 'cat', 'dan');"
        "CREATE TABLE pay_3 LIKE later; INSERT pay_3 VALUES (3, 'eve', 'fay');"
        f"CREATE TABLE pay_4 {shape}; INSERT pay_4 VALUES (4, 'gé', 'hal')"
    )
    shards = [f"pay_{number}" for number in range(1, 5)]
    for table in ("template", "later", *shards):
        db.run(f"ALTER TABLE {table} MODIFY payer VARCHAR(9) AFTER payee")
    db.run("ALTER DATABASE CHARACTER SET latin1; INSERT pay_2 VALUES (5, 'ivy', 'jon')")
    run = yield CAUGHT_UP
    assert run.resumed
    union = (
        f"SELECT '{db.name}.{each}' AS _shard, id, payer, payee FROM {each}" for each in shards
    )
    part.assert_equals(" UNION ALL ".join(union), "pay")


@pytest.mark.slow
@shared.test()
def test_a_pattern_leaves_shadow_tables_out(db, part):
    db.run(f"CREATE TABLE orders {ORDERS}; CREATE TABLE _orders_gho (id INT)")
    db.run("INSERT orders VALUES (1, 1, 'a'); INSERT _orders_gho VALUES (1)")
    part.write(db.source.shards(".*orders.*"), "orders")
    yield CAUGHT_UP
    part.assert_equals(f"SELECT '{db.name}.orders' AS _shard, o.* FROM orders o", "orders")


def test_patterns_that_match_nothing_or_tables_that_differ_or_are_none(db, new_job):
    db.run("CREATE TABLE t_0 (id INT PRIMARY KEY); CREATE TABLE t_6 (id BIGINT PRIMARY KEY)")
    job = new_job()
    job.write(db.source.shards("orders_%"), "orders")
    job.write(db.source.shards(r"t_\d"), "t")
    found = "\n".join(problem.found for problem in job.check().problems)
    assert "has no table like" in found
    assert re.search(r"The shards .*t_0 and .*t_6 differ in id\.", found)
    for pattern in ("orders_(", "", r"(?i)orders", r"(a)\1"):
        with pytest.raises(hj.Error, match="give a regular expression"):
            db.source.shards(pattern)
