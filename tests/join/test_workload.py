"""Random changes, with MySQL's own joins as the oracle.

These are also the small forms of scripts/shapes-run and scripts/hot-key.
"""

import pytest

import hudijoin as hj
from support import lake
from support.polling import catch_up
from support.workloads import shapes, shop
from support.workloads.costs import hot_key

pytestmark = pytest.mark.slow


def every_shape(db, job, **write):
    """Writes each shape direct, and some through mirrors. Returns each table's oracle."""
    tables = {name: (db[name], f"SELECT * FROM {name}") for name in shapes.TABLES}
    for name, stream in shapes.joins(db.source.__getitem__).items():
        tables[name] = stream, shapes.ORACLES[name]
    for name in ("snowflake", "full_join"):
        tables[f"{name}_mirrored"] = shapes.joins(job.read)[name], shapes.ORACLES[name]
    for name in ("foreign", "shared"):
        tables[name] = shop.joins(job.read)[name], shop.ORACLES[name]
    fed = job.read("foreign").join(job.read("brand"), on={"brand_id": "id"}, how="left")
    tables["fed"] = fed, shop.FED_BY_FOREIGN
    for name, (stream, _) in tables.items():
        job.write(stream, name, buckets=2, **write)
    return {name: sql for name, (_, sql) in tables.items()}


def test_every_shape_equals_mysql_through_compaction_and_a_change_of_parallelism(db, new_job):
    load = shapes.ShopWithCities(db, seed=3, orders=600)
    load.change(3000)
    job = new_job(commit_every="5s")
    # A small buffer, so that commits hold several log files of a bucket.
    small = {"hoodie.write.buffer.limit.bytes": 20_000}
    oracles = every_shape(db, job, compaction=False, options=small)
    with job.submit() as run:
        load.change(6000)
        run.wait_until_caught_up(timeout=300)
    shapes.compare(db, job, oracles)
    assert not any(lake.compactions(job.table_path(name)) for name in oracles)
    assert list(job.table_path("orders").glob(".*.log.2_*"))

    job = new_job(commit_every="5s", parallelism=2)
    every_shape(db, job, options={"hoodie.compact.inline.max.delta.commits": 2})
    with job.submit() as run:
        load.change(8000)
        run.wait_until_caught_up(timeout=300)
        run.wait_for_compaction(timeout=300)
        assert all(lake.compactions(job.table_path(name)) for name in oracles)
        load.change(1000)
        run.wait_until_caught_up(timeout=300)
    assert run.resumed
    shapes.compare(db, job, oracles)

    log, fed = run.log_path.read_text(), job.table_path("fed")
    assert "Table fed restores checkpoint" in log
    assert f"Table fed has committed the write {lake.writes(fed)[-1]}" in log
    assert f"Table fed starts the compaction {lake.compactions(fed)[0]}" in log
    assert f"Table fed has completed the compaction {lake.compactions(fed)[0]}" in log


def test_checkpoints_complete_while_a_hot_key_is_rewritten(db, cli):
    # More rows than a barrier waits for, by their number or by the time.
    sizes = [rows for rows, _ in hot_key.rename(db, cli, 120_000, every="100ms")]
    assert sum(sizes) == 120_000
    *parts, last = [extra for _, extra in lake.extras(cli.folder / "lake/default/wide")][
        -len(sizes) :
    ]
    assert {extra["hudijoin.reason"] for extra in parts} == {"fan_out"}
    assert last["hudijoin.whole"] == "true"


CRON = """
job = hj.Job("cron", warehouse="lake", database="shop", commit_every="1h", parallelism=2)
for name in ("orders", "product", "brand"):
    job.write(shop[name], name, buckets=2)
wide = job.read("orders").join(job.read("product"), on={"product_id": "id"})
job.write(wide, "wide", buckets=2)
fed = job.read("wide").join(job.read("brand"), on={"brand_id": "id"}, how="left")
job.write(fed, "fed", buckets=2)
"""


def test_until_caught_up_under_nonstop_writes_then_idle_through_two_wide_tables(db, cli, job_file):
    load = shop.Shop(db, seed=2, orders=400)
    load.change(2000)
    job = job_file(CRON)
    fed = job.table_path("fed")
    runs = [lambda: catch_up(job), lambda: cli.run("submit", "job.py", "--until-caught-up")]

    with load.busy():
        for batch, run in enumerate(runs, 1):
            # The load never touches these keys, so they show what was there at the start.
            key = -batch
            db.run(
                f"INSERT INTO orders (id, product_id) VALUES ({key}, {key});"
                f"INSERT INTO product VALUES ({key}, 'marker', {key});"
                f"INSERT INTO brand VALUES ({key}, 'batch {batch}')"
            )
            before = load.changed_rows
            run()
            assert load.changed_rows > before + 100
            markers = [row["brand"] for row in hj.read_table(fed).to_pylist() if row["id"] < 0]
            assert sorted(markers) == ["batch 1", "batch 2"][:batch]

    # The binlog now ends in events that the job passes over, and in a new file.
    db.run("REPLACE payment VALUES (-1, 1); FLUSH BINARY LOGS; REPLACE payment VALUES (-2, 2)")
    assert catch_up(job).resumed
    db.assert_equals(shop.FED_BY_FOREIGN, fed)

    commits = lake.writes(fed)
    cli.run("submit", "job.py", "--until-caught-up")
    assert lake.writes(fed) == commits
    # Only an idle run can end with none, since a run's last commit may plan one.
    assert not any(lake.open_compactions(table) for table in fed.parent.iterdir())
