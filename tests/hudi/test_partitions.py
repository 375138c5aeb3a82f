"""Copy-on-write and partitioned tables: written, followed, and read by other tools."""

import random
import re

import pytest

import hudijoin as hj
from support import lake
from support.database import assert_same_rows
from support.polling import catch_up, until
from support.servers import spark

pytestmark = pytest.mark.slow

PLACES = [None, "", "a/b", "..", "北京", "%41", "x=y z", "__HIVE_DEFAULT_PARTITION__", "A", "B"]
LAYOUTS = {
    "plain": {"table_type": "copy_on_write"},
    "copied": {"table_type": "copy_on_write", "partition_by": "loc"},
    "merged": {"partition_by": ["loc", "day"]},
}
OPTIONS = {"hoodie.write.buffer.limit.bytes": 2000, "hoodie.compact.inline.max.delta.commits": 3}


def test_rows_move_between_partitions_of_both_types(db, new_job):
    db.run(
        "CREATE TABLE people (id INT PRIMARY KEY, loc VARCHAR(30), day DATE, age INT);"
        "CREATE TABLE ages (age INT PRIMARY KEY, stage VARCHAR(9));"
        "CREATE TABLE pairs (a VARCHAR(9), b INT, n INT, PRIMARY KEY (a, b));"
        "INSERT INTO pairs VALUES ('', 1, 0), ('x,y', 1, 0), ('__empty__', 1, 0), ('%2C', 1, 0)"
    )
    db.fill("ages", 3, "n, CONCAT('s', n)")
    for number in range(40):
        db.query("INSERT INTO people VALUES (%s, %s, '2024-02-29', 1)", number, PLACES[number % 10])
    job = new_job(commit_every="300ms", parallelism=2)
    for name, layout in LAYOUTS.items():
        job.write(db["people"], name, buckets=2, retain="0s", options=OPTIONS, **layout)
        job.write(job.read(name).join(db["ages"], on="age"), f"{name}_wide", buckets=1)

    def assert_exact(changes):
        db.run(f"{changes}; UPDATE pairs SET n = n + 1")
        run.wait_until_caught_up(timeout=90)
        for name in LAYOUTS:
            db.assert_equals("SELECT * FROM people", job.table_path(name))
            join = "SELECT * FROM people JOIN ages USING (age)"
            db.assert_equals(join, job.table_path(f"{name}_wide"))

    # One more for Spark: no partitions, a key of two columns, and log files over Parquet.
    job.write(db["pairs"], "pairs", buckets=1, options=OPTIONS)
    move = "UPDATE people SET loc = '{}' WHERE id = 8".format
    with job.submit() as run:
        assert_exact("DO 0")
        assert_exact(f"BEGIN; {move('B')}; {move('A')}; UPDATE people SET age = 2; COMMIT")
        assert_exact(move("B"))
        assert_exact(f"{move('A')}; UPDATE people SET day = '2024-03-01', age = 3 WHERE id % 3 = 0")
        for name in LAYOUTS:
            assert not any(lake.totals(job.table_path(f"{name}_wide"), "numDeletes"))
        assert_exact(
            "DELETE FROM people WHERE loc = 'B' OR id % 7 = 0; DELETE FROM pairs WHERE a = ''"
        )
        until(lambda: lake.compactions(job.table_path("merged")), "a compaction is done")
        assert job.verify().equal
    assert lake.compactions(job.table_path("pairs"))
    assert "Table merged keeps its last" in run.log_path.read_text()

    # NULL and the empty string share a folder.
    assert len(list(job.table_path("copied").glob("loc=*"))) == len(PLACES) - 1
    assert (job.table_path("merged") / "loc=a%2Fb/day=2024-03-01").is_dir()
    (pairs,) = spark.read([job.table_path("pairs")])
    assert_same_rows(pairs, db.query("SELECT * FROM pairs"), "pairs")
    # Spark takes a partition's value from its folder, where the empty string is NULL.
    expected = db.query("SELECT id, NULLIF(loc, '') loc, CAST(day AS CHAR) day, age FROM people")
    for name, rows in zip(LAYOUTS, spark.read(map(job.table_path, LAYOUTS)), strict=True):
        assert_same_rows([row | {"loc": row["loc"] or None} for row in rows], expected, name)

    job = new_job()
    job.write(db["people"], "plain")
    assert "It was copy-on-write" in job.plan().tables["plain"].reason


@pytest.mark.parametrize(
    ("column", "words"), [("nowhere", "none of its columns"), ("seen", "CAST.seen AS DATE")]
)
def test_a_column_that_cannot_partition(db, new_job, column, words):
    db.run("CREATE TABLE people (id INT PRIMARY KEY, seen DATETIME)")
    job = new_job()
    job.write(db["people"], "people", partition_by=column)
    with pytest.raises(hj.Error, match=words):
        job.submit()


def test_hundreds_of_partitions_in_a_small_heap(db, cli):
    db.run("CREATE TABLE people (id INT PRIMARY KEY, loc INT, note VARCHAR(200))")
    db.fill("people", 4000, "n, n % 400, REPEAT(MD5(n), 6)")
    cli.environment["HUDIJOIN_JAVA_OPTIONS"] += " -Xmx256m"
    cli.job_file(
        db,
        'job = hj.Job("job", warehouse="lake", commit_every="1h")\n'
        'job.write(shop["people"], "copied", "copy_on_write", "loc", buckets=1)\n'
        'job.write(job.read("copied"), "merged", partition_by="loc", buckets=1)\n',
    )
    cli.run("submit", "job.py", "--until-caught-up")
    for name in ("copied", "merged"):
        table = cli.folder / "lake/default" / name
        assert len(list(table.glob("loc=*"))) == 400
        db.assert_equals("SELECT * FROM people", table)


KILLED_JOB = """
job = hj.Job("job", warehouse="lake", commit_every="200ms", parallelism={tasks})
orders = hj.Kafka("{kafka}", "{topic}", "debezium-json", "id INT, customer INT, num INT", "id")
small = {{"hoodie.write.buffer.limit.bytes": 5000}}
wide = orders.join(shop["customers"], on={{"customer": "id"}})
job.write(wide, "wide", "copy_on_write", partition_by="city", buckets=2, options=small)
job.write(job.read("wide"), "follower", buckets=1)
"""


@pytest.mark.kafka
def test_a_topic_joined_to_mysql_with_a_kill_between_a_checkpoint_and_its_commit(
    db, kafka, cli, job_file
):
    db.run(
        "CREATE TABLE customers (id INT PRIMARY KEY, city VARCHAR(9));"
        "CREATE TABLE orders (id INT PRIMARY KEY, customer INT, num INT)"
    )
    db.fill("customers", 8, "n, CONCAT('c', n % 3)")
    topic, chance = kafka.topic(2), random.Random(12)
    wide = cli.folder / "lake/default/wide"

    def change():
        """The table orders is the oracle's copy of the topic."""
        for number in chance.sample(range(200), 80):
            row = {"id": number, "customer": chance.randint(1, 9), "num": chance.randrange(999)}
            if chance.random() < 0.2:
                db.query("DELETE FROM orders WHERE id = %s", number)
                topic.send({"op": "d", "before": row}, partition=number % 2)
            else:
                db.query("REPLACE INTO orders VALUES (%s, %s, %s)", *row.values())
                topic.send({"op": "u", "after": row}, partition=number % 2)
        db.run(f"UPDATE customers SET city = CONCAT('c', (id + {chance.randrange(99)}) % 4)")

    def job_of(tasks):
        return job_file(KILLED_JOB.format(tasks=tasks, kafka=kafka.address, topic=topic.name))

    def open_writes():
        return set(lake.instants(wide, "*.commit.requested")) - set(lake.instants(wide, "*.commit"))

    change()
    job_of(2)
    killed = cli.start("submit", "job.py").until_following()
    # Only a commit reads this file, and only a complete checkpoint leads to a commit.
    with lake.stalling(wide / ".hoodie/hoodie.properties") as is_committing:
        change()
        killed.until(is_committing, "a commit has begun")
        killed.kill_jvm()
    checkpointed = min(open_writes())
    change()
    log = catch_up(job_of(3)).log_path.read_text()
    assert re.search(rf"Table wide restores checkpoint .* to commit again: \[{checkpointed}", log)
    join = "SELECT o.*, city FROM orders o JOIN customers c ON c.id = o.customer"
    db.assert_equals(join, wide)
    db.assert_equals(join, wide.with_name("follower"))
