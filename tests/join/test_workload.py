"""Random changes at parallelism 2, with MySQL's own joins as the oracle."""

import pytest

import hudijoin as hj
from support import lake
from support.database import assert_same_rows
from support.servers import spark
from support.workloads import shop

pytestmark = pytest.mark.slow


def whole_shop(db, job, **write):
    """Writes every join twice, and returns each table's oracle."""
    oracles = {}
    for name in shop.TABLES:
        job.write(db[name], name, **write)
        oracles[name] = f"SELECT * FROM {name}"
    for route, table in [("mirrored", job.read), ("direct", db.source.__getitem__)]:
        for name, stream in shop.joins(table).items():
            job.write(stream, f"{name}_{route}", **write)
            oracles[f"{name}_{route}"] = shop.ORACLES[name]
    fed = job.read("foreign_mirrored").join(job.read("brand"), on={"brand_id": "id"}, how="left")
    job.write(fed, "fed", **write)
    return oracles | {"fed": shop.FED_BY_FOREIGN}


def test_50_000_changes_equal_mysql_before_and_after_compaction(db, new_job, tmp_path):
    load = shop.Shop(db, seed=9, orders=4000)
    load.change(5000)
    job = new_job(parallelism=2, commit_every="2s")
    # A small buffer, so that commits hold several log files of a bucket.
    oracles = whole_shop(
        db, job, compaction=False, options={"hoodie.write.buffer.limit.bytes": 100_000}
    )

    def compare():
        run.wait_until_caught_up(timeout=300)
        for name, sql in oracles.items():
            assert db.query(f"{sql} LIMIT 1"), f"{name} is empty, which would prove little"
            db.assert_equals(sql, job.table_path(name))

    with job.submit() as run:
        for _ in range(2):
            load.change(20_000)
            compare()
    assert not list(tmp_path.glob("lake/shop/*/*.parquet"))
    assert list(tmp_path.glob("lake/shop/*/.*.log.3_*"))

    job = new_job(parallelism=2, commit_every="2s")
    whole_shop(db, job, options={"hoodie.compact.inline.max.delta.commits": 2})
    with job.submit() as run:
        load.change(10_000)
        run.wait_until_caught_up(timeout=300)
        run.wait_for_compaction(timeout=300)
        assert all(lake.compactions(job.table_path(name)) for name in oracles)
        compare()
        load.change(2000)
        compare()
    assert load.changed_rows >= 57_000

    names = ["star_mirrored", "chain_direct", "store"]
    for name, rows in zip(names, spark.read(map(job.table_path, names)), strict=True):
        assert_same_rows(rows, db.query(oracles[name]), f"{name} in Spark")


def test_until_caught_up_under_nonstop_writes_then_idle_through_two_wide_tables(db, cli):
    load = shop.Shop(db, seed=2, orders=400)
    load.change(2000)
    cli.job_file(
        db,
        """
job = hj.Job("cron", warehouse="lake", database="shop", commit_every="1h", parallelism=2)
for name in ("orders", "product", "brand"):
    job.write(shop[name], name)
job.write(job.read("orders").join(job.read("product"), on={"product_id": "id"}), "wide")
job.write(job.read("wide").join(job.read("brand"), on={"brand_id": "id"}, how="left"), "fed")
""",
    )
    fed = cli.folder / "lake/shop/fed"

    with load.busy():
        for batch in (1, 2):
            # The load never touches these keys, so they show what was there at the start.
            key = -batch
            db.run(
                f"INSERT INTO orders (id, product_id) VALUES ({key}, {key});"
                f"INSERT INTO product VALUES ({key}, 'marker', {key});"
                f"INSERT INTO brand VALUES ({key}, 'batch {batch}')"
            )
            before = load.changed_rows
            cli.run("submit", "job.py", "--until-caught-up")
            assert load.changed_rows > before + 100
            markers = [row["brand"] for row in hj.read_table(fed).to_pylist() if row["id"] < 0]
            assert sorted(markers) == ["batch 1", "batch 2"][:batch]

    # The binlog now ends in events that the job passes over, and in a new file.
    db.run("REPLACE payment VALUES (-1, 1); FLUSH BINARY LOGS; REPLACE payment VALUES (-2, 2)")
    assert "Resuming job cron" in cli.run("submit", "job.py", "--until-caught-up").err
    db.assert_equals(shop.FED_BY_FOREIGN, fed)

    commits = lake.writes(fed)
    cli.run("submit", "job.py", "--until-caught-up")
    assert lake.writes(fed) == commits
    assert not any(lake.open_compactions(table) for table in fed.parent.iterdir())
