"""What a release stored opens whole in this one. `scripts/stored-state` makes the archives."""

import re
import shutil

import duckdb
import pytest

import hudijoin as hj
from support import lake
from support.database import assert_same_rows
from support.polling import catch_up
from support.workloads import stored_sources, stored_state

pytestmark = pytest.mark.slow

ARCHIVES = ["format-1"]

CODES = "product p ON o.code COLLATE NOACCENT.NOCASE = p.code"
QUERIES = {
    "star": f"SELECT o.*, name, paid FROM orders o LEFT JOIN {CODES}"
    " LEFT JOIN payment y ON y.id = o.id",
    "pair": "SELECT o.* REPLACE (coalesce(o.code, p.code) AS code), name"
    f" FROM orders o FULL JOIN {CODES}",
    "retiring": f"SELECT o.*, name FROM orders o JOIN {CODES}",
}


def rows_and_join(job, table):
    sql = duckdb.connect()
    for name in ("orders", "product", "payment"):
        sql.register(name, hj.read_table(job.table_path("star").with_name(name)))
    joined = sql.sql(QUERIES[table]).to_arrow_table()
    rows = hj.read_table(job.table_path(table)).select(joined.column_names)
    return rows.to_pylist(), joined.to_pylist()


@pytest.mark.parametrize("archive", ARCHIVES)
def test_a_stored_job_resumes_and_takes_the_changes_that_it_had_not_read(archive):
    with stored_state.folder() as folder:
        shutil.unpack_archive(stored_state.ARCHIVES / f"{archive}.zip", folder)
        job = stored_state.job()
        for table in QUERIES:
            with pytest.raises(AssertionError, match="too many"):
                assert_same_rows(*rows_and_join(job, table), table)
        assert {table.action for table in job.plan().tables.values()} == {"resume"}

        assert catch_up(job).resumed

        for table in QUERIES:
            assert_same_rows(*rows_and_join(job, table), table)


# Each needs the saved state: retired orders, a pair's other side, a row's old partition, and the
# rows of the ledger before and after the place that its snapshot had reached.
LATER = """
UPDATE product SET name = 'renamed' WHERE id = 1; UPDATE product SET code = 'e11' WHERE id = 2;
UPDATE customer SET name = 'later' WHERE id = 2; DELETE FROM customer WHERE id = 3;
UPDATE offer SET price = 0 WHERE id = 1; DELETE FROM offer WHERE id = 2;
INSERT INTO offer VALUES (20, 'e5', 20), (21, 'none', 21);
UPDATE orders SET region = 'eu' WHERE id = 5; DELETE FROM orders WHERE id = 8;
DELETE FROM ledger WHERE id IN (1, 900); UPDATE ledger SET amount = -1 WHERE id IN (2, 901);
UPDATE city SET name = 'later' WHERE id = 1; UPDATE country SET id = 7 WHERE id = 1
"""
HARMLESS = """
ALTER TABLE orders MODIFY region CHAR(2) AFTER id; ALTER TABLE ledger MODIFY amount INT FIRST;
ALTER TABLE product ADD region INT FIRST
"""
OFFERS = "SELECT o.id, coalesce(o.code, f.code) AS code, price FROM orders o {} JOIN offer f"
ORACLES = {
    **{name: f"SELECT * FROM {name}" for name in ("orders", "country", "city", "ledger")},
    "by_code": "SELECT o.*, name FROM orders o LEFT JOIN product USING (code)",
    "retiring": "SELECT o.*, name FROM orders o JOIN customer c ON c.id = customer_id",
}
PAIR = " UNION ALL ".join(
    [
        OFFERS.format("LEFT") + " ON f.code = o.code",
        OFFERS.format("RIGHT") + " ON f.code = o.code WHERE o.id IS NULL",
    ]
)


@pytest.mark.parametrize("archive", ARCHIVES)
def test_a_stored_job_goes_on_in_its_snapshot_its_binlog_and_its_topic(archive, kafka):
    with stored_state.folder() as folder, stored_sources.restored(archive, kafka) as (db, topic):
        job = stored_sources.job(db, topic)
        path = job.table_path
        loaded = set(hj.read_table(path("ledger"))["id"].to_pylist())
        (compaction,) = lake.open_compactions(path("orders"))
        db.run(LATER)
        db.run(HARMLESS)
        assert {table.action for table in job.plan().tables.values()} == {"resume"}

        topic.send("1,late,4", "2,newer,6", "4,new,1")
        with db.logging() as statements, job.submit() as run:
            run.wait_until_caught_up(timeout=120)
            run.wait_for_compaction(timeout=60)
            status = run.status()
            # It is read once, since the saved job had no state for its foreign key.
            sent = [text for text in statements() if "`city`" not in text]
            db.assert_equals("SELECT * FROM city", path("city"))
            db.run("UPDATE country SET id = 8 WHERE id = 2")
            run.wait_until_caught_up(timeout=60)

        assert run.resumed
        for table, sql in ORACLES.items():
            db.assert_equals(sql, path(table))
        pair = hj.read_table(path("pair")).select(["id", "code", "price"])
        assert_same_rows(pair.to_pylist(), db.query(PAIR), "pair")
        people = {row["id"]: row["name"] for row in hj.read_table(path("people")).to_pylist()}
        assert people == {1: "ann", 2: "newer", 3: "cy", 4: "new"}
        assert (status.topics[topic.name].records, status.topics[topic.name].late) == (7, 2)
        assert status.tables["retiring"].stale == 0
        assert not list(folder.glob("*/*/stale/*/0*"))
        assert compaction in lake.compactions(path("orders"))

        chunks = [text for text in sent if re.match(r"SELECT `.* FROM `stored_shop`", text)]
        starts = [re.search(r"`ledger` WHERE \(`id` >= (\d+)", chunk) for chunk in chunks]
        assert chunks
        assert all(starts), chunks
        assert loaded.isdisjoint(int(start[1]) for start in starts)
