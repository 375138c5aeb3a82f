"""Tables that match a pattern, read as one."""

import re

import pytest

import hudijoin as hj
from support.database import assert_verified
from support.polling import catch_up
from support.stops import assert_stops_once

ORDERS = "(id INT PRIMARY KEY, cid INT, note VARCHAR(9))"


@pytest.mark.slow
@pytest.mark.parametrize("version", ["5.7", "8.4"])
def test_shards_in_two_databases_that_reuse_ids_and_come_later(db_on, new_job, version):
    db = db_on(version)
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
    job = new_job(parallelism=2)
    orders = db.source.shards(r"orders_\d{1,2}", databases=rf"{db.name}(_\w+)?")
    job.write(orders, "orders", buckets=2)
    job.write(job.read("orders").join(db["customer"], on={"cid": "id"}), "wide", buckets=2)

    def assert_equal():
        union = " UNION ALL ".join(
            f"SELECT '{shard}' AS _shard, id, cid, note FROM {shard}" for shard in shards
        )
        db.assert_equals(union, job.table_path("orders"))
        db.assert_equals(
            f"SELECT o.*, name FROM ({union}) o JOIN customer c ON c.id = cid",
            job.table_path("wide"),
        )

    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert_equal()
        shards.append(f"{east}.orders_5")
        add(shards[-1], f"LIKE {shards[0]}")
        db.run("DELETE FROM orders_1 WHERE id = 1; UPDATE orders_22 SET cid = 1")
        run.wait_until_caught_up(timeout=60)
        assert_equal()

    shards.append(f"{db.name}.orders_0")
    add(shards[-1])
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert run.resumed
        assert_equal()
        assert_verified(job)

        db.run(
            f"SET sql_log_bin = 0; DELETE FROM {east}.orders_5 WHERE id = 2; SET sql_log_bin = 1"
        )
        (lost,) = job.verify(repair=True).tables["orders"].differences
        assert (lost.kind, lost.key) == ("extra", {"_shard": f"{east}.orders_5", "id": 2})
        assert_equal()

        db.run("CREATE TABLE orders_6 (id BIGINT PRIMARY KEY, cid INT, note VARCHAR(9))")
        assert_stops_once(run, "(?s)orders_6 has the column id.*the same columns")
    (problem,) = job.check().problems
    assert re.fullmatch(r"The shards .*orders_0 and .*orders_6 differ in id\.", problem.found)


@pytest.mark.slow
def test_shards_that_are_made_and_changed_while_the_job_is_stopped(db, new_job):
    shape = "(id INT PRIMARY KEY, payer VARCHAR(9), payee VARCHAR(9))"
    db.run(f"CREATE TABLE template {shape}; CREATE TABLE pay_1 LIKE template")
    db.run("INSERT pay_1 VALUES (1, 'ann', 'bob')")
    job = new_job()
    job.write(db.source.shards(r"pay_\d").select("payer", "payee"), "pay", buckets=1)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        db.run("CREATE TABLE later LIKE template; INSERT later VALUES (9, 'not', 'read')")
        db.run("CREATE TABLE gone LIKE template; DROP TABLE gone")
        run.wait_until_caught_up(timeout=60)

    db.run(
        "CREATE TABLE pay_2 LIKE template; INSERT pay_2 VALUES (2, 'cat', 'dan');"
        "CREATE TABLE pay_3 LIKE later; INSERT pay_3 VALUES (3, 'eve', 'fay');"
        f"CREATE TABLE pay_4 {shape}; INSERT pay_4 VALUES (4, 'gé', 'hal')"
    )
    shards = [f"pay_{number}" for number in range(1, 5)]
    for table in ("template", "later", *shards):
        db.run(f"ALTER TABLE {table} MODIFY payer VARCHAR(9) AFTER payee")
    db.run("ALTER DATABASE CHARACTER SET latin1; INSERT pay_2 VALUES (5, 'ivy', 'jon')")
    assert catch_up(job).resumed
    union = (
        f"SELECT '{db.name}.{each}' AS _shard, id, payer, payee FROM {each}" for each in shards
    )
    db.assert_equals(" UNION ALL ".join(union), job.table_path("pay"))


@pytest.mark.slow
def test_a_pattern_leaves_shadow_tables_out(db, new_job):
    db.run(f"CREATE TABLE orders {ORDERS}; CREATE TABLE _orders_gho (id INT)")
    db.run("INSERT orders VALUES (1, 1, 'a'); INSERT _orders_gho VALUES (1)")
    job = new_job()
    job.write(db.source.shards(".*orders.*"), "orders", buckets=1)
    catch_up(job)
    db.assert_equals(
        f"SELECT '{db.name}.orders' AS _shard, o.* FROM orders o", job.table_path("orders")
    )


def test_patterns_that_match_nothing_or_are_none(db, new_job):
    job = new_job()
    job.write(db.source.shards("orders_%"), "orders")
    assert "has no table like" in job.check().problems[0].found
    for pattern in ("orders_(", "", r"(?i)orders", r"(a)\1"):
        with pytest.raises(hj.Error, match="give a regular expression"):
            db.source.shards(pattern)
