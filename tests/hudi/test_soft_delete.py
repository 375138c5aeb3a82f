"""A deleted row stays with its last values, whatever the job or its source goes through."""

import pytest

import hudijoin as hj
from support import lake
from support.database import assert_same_rows, assert_verified
from support.polling import until
from support.servers import spark

pytestmark = pytest.mark.slow

JOB = """
job = hj.Job("job", "lake", "shop", commit_every="300ms", parallelism={tasks})
rows = shop["t"].select("*", pair="ARRAY[id, part]")
often = {{"hoodie.compact.inline.max.delta.commits": 2}}
job.write(rows, "merged", buckets=2, soft_delete="gone", options=often)
job.write(rows, "copied", soft_delete="gone", table_type="copy_on_write", partition_by="part")
job.write(shop["t"], "late", buckets=1, soft_delete={late!r})
for name in ("merged", "copied", "late"):
    job.write(job.read(name).select("id", "name", "part"), "of_" + name, buckets=1)
names = job.read("late").group_by("name").agg(rows_="count(*)")
job.write(names, "names", buckets=2, soft_delete="gone")
"""
NAMES = "ELT(1 + n % 5, NULL, '', '__null__', '__empty__', 'a')"
ALL = "SELECT *, FALSE gone FROM t UNION SELECT *, TRUE FROM {} WHERE id NOT IN (SELECT id FROM t)"


def without_pairs(rows):
    for row in rows:
        assert row.pop("pair") == [row["id"], row["part"]]
    return rows


def test_deleted_rows_outlast_kills_refills_and_replacements(db, cli, job_file):
    db.run("CREATE TABLE t (id INT PRIMARY KEY, n INT, name VARCHAR(9), part INT)")
    db.fill("t", 500, f"n, n, {NAMES}, NULLIF(n % 3, 0)")
    db.run("CREATE TABLE ever LIKE t; CREATE TABLE lately LIKE t")

    def delete(condition, logged=True):
        for table in ("ever", "lately"):
            db.run(f"REPLACE {table} SELECT * FROM t WHERE {condition}")
        db.run(
            f"SET sql_log_bin = {logged:d}; DELETE FROM t WHERE {condition}; SET sql_log_bin = 1"
        )

    def alter(how):
        for table in ("ever", "lately", "t"):
            db.run(f"ALTER TABLE {table} {how}")

    def assert_equal(run):
        run.wait_until_caught_up(timeout=120)
        run.wait_until_caught_up(timeout=60)
        for table in ("merged", "copied"):
            rows = without_pairs(hj.read_table(job.table_path(table)).to_pylist())
            assert_same_rows(rows, db.query(ALL.format("ever")), table)
        db.assert_equals(ALL.format("lately"), job.table_path("late"))
        for table in ("of_merged", "of_copied", "of_late"):
            db.assert_equals("SELECT id, name, part FROM t", job.table_path(table))

    job = job_file(JOB.format(tasks=2, late=None))
    submit = cli.start("submit", "job.py").until_following()
    db.run("UPDATE t SET n = -n, part = 7 WHERE id < 20; INSERT t VALUES (600, 0, 'a', 1)")
    delete("id < 10 OR id = 600")
    db.run("INSERT t VALUES (5, 55, 'a', 2)")
    late = job.table_path("late")
    submit.until(lambda: 7 in hj.read_table(late)["part"].to_pylist(), "it has some changes")
    delete("id BETWEEN 30 AND 39")
    submit.kill_jvm()

    delete("id BETWEEN 40 AND 49")
    job = job_file(JOB.format(tasks=1, late=None))
    with job.submit() as run:
        run.wait_until_caught_up(timeout=120)

    # A table that is given soft_delete keeps the rows that it has at that time.
    db.run("TRUNCATE lately")
    delete("id BETWEEN 50 AND 59")
    job = job_file(JOB.format(tasks=2, late="gone"))
    assert [name for name, it in job.plan().tables.items() if it.action != "resume"] == ["late"]
    with job.submit() as run:
        assert_equal(run)

        delete("name IS NULL OR name = '__empty__'")
        delete("id BETWEEN 60 AND 69", logged=False)
        alter("ADD extra INT")
        assert_equal(run)
        assert not lake.replacements(job.table_path("merged"))
        names = hj.read_table(job.table_path("names")).to_pylist()
        assert {row["name"]: row["gone"] for row in names} == {
            None: True,
            "": False,
            "__null__": False,
            "__empty__": True,
            "a": False,
        }

        delete("id BETWEEN 70 AND 79", logged=False)
        alter("MODIFY n BIGINT")
        db.run("INSERT t VALUES (6, 1 << 40, NULL, 1, 1)")
        assert_equal(run)
        assert lake.replacements(job.table_path("merged"))

        delete("id BETWEEN 80 AND 89", logged=False)
        assert not job.verify(repair=True).tables["merged"].equal
        assert_equal(run)
        assert_verified(job)
        for rows in spark.read(map(job.table_path, ("merged", "copied"))):
            assert_same_rows(without_pairs(rows), db.query(ALL.format("ever")), "Spark")

        db.run("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, n)")
        until(lambda: run.status().tables["merged"].paused, "it is paused")
        assert "would lose its deleted rows" in str(run.status().tables["merged"].paused)
    db.assert_equals(ALL.format("lately"), job.table_path("late"))
