"""Names that Hudi's readers cannot take, and the limits on rows, columns and joins."""

import hashlib

import pytest

import hudijoin as hj
from support.shared_job import CAUGHT_UP, SharedJob
from support.stops import assert_held

shared = SharedJob()


@pytest.mark.slow
def test_a_row_near_the_limit_arrives_and_one_past_it_is_named(db_on, new_job):
    # It has no TLS, which the tests' JVM decrypts slowly.
    db = db_on("8.0")
    db.run("CREATE TABLE t (id INT PRIMARY KEY, a LONGBLOB, b LONGBLOB)")
    job = new_job()
    job.write(db["t"], "t", buckets=1)

    def insert(key, mebibytes):
        half = f"REPEAT(RANDOM_BYTES(1024), {mebibytes * 512})"
        db.run(f"INSERT t VALUES ({key}, {half}, {half})")

    insert(1, 63)
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        insert(2, 63)
        run.wait_until_caught_up(timeout=60)
        insert(3, 65)
        assert_held(run, r"row \(id=3\) of .*\.t has 68,\d+,\d+ bytes, .* limit is 64 MiB")
    rows = hj.read_table(job.table_path("t")).sort_by("id").to_pylist()
    assert [
        {part: hashlib.md5(row[part]).hexdigest() for part in "ab"} for row in rows
    ] == db.query("SELECT MD5(a) AS a, MD5(b) AS b FROM t WHERE id < 3 ORDER BY id")
    db.run("SET sql_log_bin = 0; DROP TABLE t")


@pytest.mark.slow
@shared.test()
def test_2000_columns_and_one_more(db, part, new_job):
    for table, count in (("a", 1000), ("b", 999), ("c", 1)):
        columns = ", ".join(f"{table}{i} INT DEFAULT {i}" for i in range(count))
        db.run(
            f"CREATE TABLE {table} (id INT PRIMARY KEY, {columns}); INSERT {table} (id) VALUE (1)"
        )
    job, wide = new_job("wider"), db["a"].join(db["b"], on="id")
    job.write(wide.join(db["c"], on="id"), "wider")
    (problem,) = job.check().problems
    assert problem.found == "Table wider would have 2,001 columns, and the limit is 2,000."
    part.write(wide, "wide")
    yield CAUGHT_UP
    part.assert_equals("SELECT * FROM a JOIN b USING (id)", "wide")


@pytest.mark.slow
@shared.test()
def test_a_join_of_61_tables(db, part, new_job):
    db.run("CREATE TABLE t0 (id INT PRIMARY KEY, k INT); INSERT t0 VALUES (1, 1), (2, 2)")
    wide, joins = db["t0"], ""
    for i in range(1, 61):
        db.run(f"CREATE TABLE t{i} (k INT PRIMARY KEY, v{i} INT); INSERT t{i} VALUES (1, {i})")
        wide, joins = wide.join(db[f"t{i}"], on="k"), f"{joins} JOIN t{i} USING (k)"
    part.write(wide, "wide")
    yield CAUGHT_UP
    part.assert_equals(f"SELECT * FROM t0 {joins}", "wide")
    with pytest.raises(hj.Error, match="joins more than 61 tables"):
        new_job().write(wide.join(db["t0"], on="id", take=[]), "wider")


def test_streams_that_a_loop_has_built_are_refused_at_once(new_job):
    job = new_job()
    deep = doubled = job.read("orders")
    for _ in range(5000):
        deep, doubled = deep.where("id > 0"), doubled.join(doubled, on="id")
    for stream in (deep, doubled):
        with pytest.raises(hj.Error, match="more than 300 calls"):
            job.write(stream, "wide")


@pytest.mark.slow
@shared.test()
def test_names_in_chinese_with_spaces_or_that_are_keywords(db, part, new_job):
    db.run(
        "CREATE TABLE `订单 '; --` (`编号` INT PRIMARY KEY, `unit price` INT, `select` TEXT,"
        " `a``b?` TEXT); INSERT `订单 '; --` VALUES (1, 2, '北京', 'x')"
    )
    orders = db["订单 '; --"]
    unspelt = new_job("unspelt")
    unspelt.write(orders.select("编号", "select"), "orders")
    (problem,) = unspelt.check().problems
    assert 'new_name="编号"' in problem.fix
    part.write(orders.select("select", id="编号", price="unit price", ab="a`b?"), "orders")
    yield CAUGHT_UP
    db.run("INSERT `订单 '; --` VALUES (2, 3, '上海', 'y')")
    yield CAUGHT_UP
    part.assert_equals(
        "SELECT `编号` AS id, `unit price` AS price, `select`, `a``b?` AS ab FROM `订单 '; --`",
        "orders",
    )
