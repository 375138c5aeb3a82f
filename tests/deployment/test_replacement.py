"""Other types, keys and layouts are loaded beside the old rows, and swapped in by one commit."""

import itertools

import pytest

import hudijoin as hj
from support import lake
from support.database import assert_same_rows, assert_verified
from support.polling import catch_up
from support.servers import spark

pytestmark = pytest.mark.slow

# No test removes these rows, so each table must have them at all times.
LASTING = set(range(1, 100))

TYPES = """
job = hj.Job("job", "lake", "shop", commit_every="300ms", parallelism={tasks}, refill_rate={rate})
job.write(shop["t"], "merged", buckets=2, options={{"hoodie.compact.inline.max.delta.commits": 1}})
job.write(shop["t"], "copied", buckets=3, table_type="copy_on_write", partition_by="part")
job.write(job.read("merged"), "second", buckets=1, compaction=False)
job.write(job.read("copied").select("part"), "unconcerned", buckets=1)
"""


def reading_throughout(db, job, tables, statement):
    turns = itertools.count(200)

    def write_and_read(_=None):
        db.run(statement.format(next(turns)))
        for table in tables:
            rows = hj.read_table(job.table_path(table))
            assert set(rows["id"].to_pylist()) >= LASTING, table

    return write_and_read


def test_a_wider_column_and_then_another_key(db, cli, job_file):
    db.run("CREATE TABLE t (id INT PRIMARY KEY, n INT, part INT NOT NULL)")
    db.fill("t", 3000, "n, n, n % 2")
    job = job_file(TYPES.format(tasks=2, rate=150))
    tables = ("merged", "copied", "second")
    watch = reading_throughout(db, job, (*tables, "unconcerned"), "DELETE FROM t WHERE id = {}")

    def assert_equal(run):
        run.wait_until_caught_up(timeout=60)
        for table in tables:
            db.assert_equals("SELECT * FROM t", job.table_path(table))
        assert_verified(job)

    def read_again():
        watch()
        status = job.status()
        source = status.sources[f"{db.name}.t"]
        return source.snapshot_rows if status.history and source.phase == "snapshot" else 0

    # It is killed in the middle of the load, and goes on with another number of tasks.
    submit = cli.start("submit", "job.py").until_following()
    db.run("ALTER TABLE t MODIFY n BIGINT; UPDATE t SET n = n << 40")
    submit.until(lambda: read_again() > 400, "a part is loaded")
    submit.kill_jvm()
    assert str(hj.read_table(job.table_path("merged")).schema.field("n").type) == "int32"
    assert [lake.replacements(job.table_path(table)) for table in tables] == [[], [], []]

    job = job_file(TYPES.format(tasks=1, rate=None))
    assert {table.action for table in job.plan().tables.values()} == {"resume"}
    with job.submit() as run:
        run.wait_until_caught_up(timeout=120, watch=watch)
        assert_equal(run)
        assert [len(lake.replacements(job.table_path(table))) for table in tables] == [1, 1, 1]

        db.run("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (part, id)")
        db.run("INSERT t VALUES (1, 0, 0)")
        run.wait_until_caught_up(timeout=120, watch=watch)
        assert_equal(run)
        merged = job.table_path("merged")
        run.wait_for_compaction(timeout=60)
        assert_same_rows(lake.parquet_rows(merged), db.query("SELECT * FROM t"), "Parquet")
    assert (
        "hoodie.table.recordkey.fields=part,id"
        in (merged / ".hoodie/hoodie.properties").read_text()
    )
    for rows in spark.read(map(job.table_path, tables)):
        assert_same_rows(rows, db.query("SELECT * FROM t"), "Spark")


LAYOUTS = """
job = hj.Job("job", "lake", "shop", commit_every="300ms", parallelism={tasks}, refill_rate={rate})
for name, layout in {layouts}.items():
    job.write(shop["t"], name, **layout)
job.write(job.read("spread"), "second", buckets=1)
"""
COPIED = {"table_type": "copy_on_write", "buckets": 1}
BEFORE_AND_AFTER = {
    "spread": ({"buckets": 2}, {"buckets": 3}),
    "parted": ({"buckets": 1}, COPIED | {"partition_by": "part"}),
    "nested": (COPIED | {"partition_by": "part"}, {"partition_by": ["part", "n"]}),
}


def test_other_buckets_partitions_and_types(db, cli, job_file, new_job):
    def laid_out(side, **settings):
        layouts = {name: both[side] for name, both in BEFORE_AND_AFTER.items()}
        return job_file(LAYOUTS.format(layouts=layouts, **settings))

    db.run("CREATE TABLE t (id INT PRIMARY KEY, n INT, part INT NOT NULL)")
    db.fill("t", 3000, "n, n % 3, n % 2")
    catch_up(laid_out(0, tasks=1, rate=None))
    before = db.query("SELECT * FROM t")
    job = laid_out(1, tasks=2, rate=150)
    assert {table.action for table in job.plan().tables.values()} == {"refill"}
    paths = [job.table_path(table) for table in (*BEFORE_AND_AFTER, "second")]
    other = new_job("other", commit_every="300ms")
    other.write(other.read(path=job.table_path("parted")), "outside", buckets=1)
    catch_up(other)
    tables = (*BEFORE_AND_AFTER, "second")
    watch = reading_throughout(db, job, tables, "DELETE FROM t WHERE id = {}")

    def has_new_files():
        watch()
        return all(any(paths[at].glob(new)) for at, new in ((1, "*/*.parquet"), (2, "*.parquet")))

    submit = cli.start("submit", "job.py")
    submit.until(has_new_files, "a part is loaded")
    submit.kill_jvm()
    assert not any(map(lake.replacements, paths))
    for rows in spark.read(paths[1:3]):
        assert_same_rows(rows, before, "Spark, during the load")

    job = laid_out(1, tasks=1, rate=1000)
    assert {table.action for table in job.plan().tables.values()} == {"resume"}
    with other.submit() as reader, job.submit() as run:
        run.wait_until_caught_up(timeout=90, watch=watch)
        db.run("UPDATE t SET part = 1 - part WHERE id < 50")
        run.wait_until_caught_up(timeout=60)
        reader.wait_until_caught_up(timeout=60)
        assert_verified(job)
    for path in (*paths, other.table_path("outside")):
        db.assert_equals("SELECT * FROM t", path)
    for rows in spark.read(paths[:3]):
        assert_same_rows(rows, db.query("SELECT * FROM t"), "Spark")
    assert any(paths[0].glob("00000002-*"))
    assert "type=COPY_ON_WRITE" in (paths[1] / ".hoodie/hoodie.properties").read_text()
    assert any(paths[2].glob("part=1/n=2/*.parquet"))
    assert {table.action for table in job.plan().tables.values()} == {"resume"}


def test_a_look_up_whose_unique_index_goes_and_comes(db, new_job):
    db.run(
        "CREATE TABLE o (id INT PRIMARY KEY, code INT);"
        "CREATE TABLE c (cid INT PRIMARY KEY, code INT, UNIQUE KEY once (code))"
    )
    db.fill("o", 400, "n, n % 5")
    db.fill("c", 3, "n, n")
    job = new_job(commit_every="300ms")
    job.write(db["o"].join(db["c"], on="code", how="left"), "wide", buckets=2)
    watch = reading_throughout(db, job, ["wide"], "DELETE FROM o WHERE id = {}")
    join = "SELECT o.*, cid FROM o LEFT JOIN c USING (code)"
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        for statements, extra in {
            "ALTER TABLE c DROP KEY once; INSERT c VALUES (9, 1)": ["_key"],
            "DELETE FROM c WHERE cid = 1; ALTER TABLE c ADD UNIQUE KEY (code)": [],
        }.items():
            db.run(statements)
            run.wait_until_caught_up(timeout=120, watch=watch)
            run.wait_until_caught_up(timeout=60)
            db.assert_equals(join, job.table_path("wide"), without=extra)


@pytest.mark.kafka
def test_a_table_that_reads_a_topic_is_refilled_from_it_or_from_its_mirror(db, kafka, new_job):
    db.run("CREATE TABLE c (id INT PRIMARY KEY, name TEXT); INSERT c VALUES (0, 'a'), (1, 'b')")
    kept, mirrored = kafka.topic(partitions=2), kafka.topic()
    kept.send("999,0")

    def job_where(condition):
        job = new_job(commit_every="300ms")
        for name, topic, start in (("kept", kept, "latest"), ("mirrored", mirrored, "earliest")):
            rows = topic.stream("csv", "id INT, cid INT", start=start, rejects="bad")
            job.write(rows.join(db["c"], on={"cid": "id"}).where(condition), name, buckets=1)
        job.write(rows, "mirror", buckets=1)
        return job

    def assert_rows(job, expected):
        for table in ("kept", "mirrored"):
            rows = hj.read_table(job.table_path(table)).to_pylist()
            assert {row["id"]: row["name"] for row in rows} == expected, table

    job = job_where("id > 2")
    with job.submit() as run:
        for topic in (kept, mirrored):
            topic.send("1,0", "2,1", "3,1", "4,0", "no row", partition=0)
        run.wait_until_caught_up(timeout=60)
    mirrored.delete_before(5)

    job = job_where("id <> 3")
    assert [name for name, it in job.plan().tables.items() if it.action == "refill"] == [
        "kept",
        "mirrored",
    ]
    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert_rows(job, {1: "a", 2: "b", 4: "a"})
        db.run("TRUNCATE c; INSERT c VALUES (0, 'new')")
        for topic in (kept, mirrored):
            topic.send("5,0", partition=0)
        run.wait_until_caught_up(timeout=60)
        assert_rows(job, {1: "new", 4: "new", 5: "new"})
        assert_verified(job)
    assert len(hj.read_table(job.table_path("bad"))) == 2

    kept.delete_before(3)
    with pytest.raises(hj.Error, match=r"(?s)refill of kept must read the topic.*--rebuild kept"):
        job_where("id > 0").submit()
    assert catch_up(job).resumed
    assert_rows(job, {1: "new", 4: "new", 5: "new"})
