"""Tables that Spark writes, as inputs. Spark's own reading is the oracle."""

from datetime import date, datetime, timezone
from decimal import Decimal

import pytest

import hudijoin as hj
from support.database import assert_same_rows
from support.polling import catch_up
from support.servers import spark

pytestmark = pytest.mark.slow

KINDS = {
    "copied": "type = 'cow'",
    "old": "type = 'mor', 'hoodie.write.table.version' = '6', 'hoodie.compact.inline' = 'false'",
}


def create(name, path, kind, columns="id INT, age INT, ts BIGINT, loc STRING"):
    spark.sql(
        f"CREATE TABLE {name} ({columns}) USING hudi PARTITIONED BY (loc) LOCATION '{path}' "
        f"TBLPROPERTIES ({kind}, primaryKey = 'id', preCombineField = 'ts', "
        "'hoodie.metadata.enable' = 'false', 'hoodie.spark.sql.insert.into.operation' = 'upsert')"
    )


def test_each_kind_of_write_is_followed_and_a_restore_stops_by_name(db, new_job, tmp_path):
    db.run("CREATE TABLE ages (age INT PRIMARY KEY, stage VARCHAR(9))")
    db.fill("ages", 9, "n, CONCAT('s', n)")
    job = new_job(commit_every="500ms", parallelism=2)
    for name, kind in KINDS.items():
        create(name, tmp_path / name, kind)
        spark.sql(f"INSERT INTO {name} SELECT id, 1, 5, CONCAT('p', id % 3) FROM range(12)")
        wide = job.read(path=tmp_path / name).join(db["ages"], on="age")
        job.write(wide, f"{name}_wide", buckets=1)

    def assert_follows(name, *statements):
        for statement in statements:
            spark.sql(statement.format(name))
        rows = spark.sql(f"SELECT * FROM {name}")
        assert_same_rows(hj.read_table(tmp_path / name).to_pylist(), rows, name)
        run.wait_until_caught_up(timeout=60)
        joined = [row | {"stage": f"s{row['age']}"} for row in rows]
        wide = hj.read_table(job.table_path(f"{name}_wide"))
        assert_same_rows(wide.to_pylist(), joined, statements)
        return {row["id"]: row["age"] for row in rows}

    upsert = "INSERT INTO {} VALUES (0, 2, 4, 'p0'), (1, 2, 6, 'p1')"
    with job.submit() as run:
        # Before version 8, a write can append to a log file that has been read.
        ages = assert_follows("old", upsert)
        assert (ages[0], ages[1]) == (1, 2)
        assert 3 not in assert_follows("old", "DELETE FROM {} WHERE id = 3")
        overwrite = "INSERT OVERWRITE {} PARTITION (loc = 'p2') VALUES (5, 3, 1), (20, 3, 1)"
        assert 2 not in assert_follows("old", overwrite)
        ages = assert_follows("copied", upsert, "ALTER TABLE {} DROP PARTITION (loc = 'p2')")
        assert (ages[0], ages[1], 2 in ages) == (1, 2, False)
    (saved,) = spark.sql("CALL show_commits(table => 'copied', limit => 1)")
    spark.sql(f"CALL create_savepoint(table => 'copied', commit_time => '{saved['commit_time']}')")
    assert spark.sql("CALL run_clustering(table => 'old', order => 'age')")
    with job.submit() as run:
        assert_follows("old", "REFRESH TABLE {}")
        assert 6 not in assert_follows("copied", "DELETE FROM {} WHERE id = 6")
        assert job.verify().equal

    spark.sql(
        f"CALL rollback_to_savepoint(table => 'copied', instant_time => '{saved['commit_time']}')"
    )
    with job.submit() as run:
        assert 6 in assert_follows("copied", "REFRESH TABLE {}")
    assert "A restore or a rollback has taken" in run.status().history[0].reason


def test_types_and_a_key_in_two_partitions(new_job, tmp_path):
    path = tmp_path / "typed"
    columns = "id STRING, price DECIMAL(9, 2), born DATE, ts TIMESTAMP, raw BINARY"
    create("typed", path, KINDS["copied"], f"{columns}, few ARRAY<INT>, loc STRING")
    values = "'a', 1.25, DATE '2024-02-29', TIMESTAMP '2024-02-29 01:02:03.000004Z', X'00FF'"
    values += ", ARRAY(1, 2)"
    spark.sql(f"INSERT INTO typed VALUES ({values}, 'here')")
    job = new_job(commit_every="500ms")
    job.write(job.read(path=path), "copy", buckets=1)
    catch_up(job)
    when = datetime(2024, 2, 29, 1, 2, 3, 4, timezone.utc)
    for table in (path, job.table_path("copy")):
        (row,) = hj.read_table(table).to_pylist()
        assert row.pop("few") == [1, 2]
        assert [*row.values()] == ["a", Decimal("1.25"), date(2024, 2, 29), when, b"\0\xff", "here"]

    spark.sql(f"INSERT INTO typed VALUES ({values}, 'there')")
    with pytest.raises(hj.Error, match="holds the key a twice"):
        catch_up(job)


def test_files_that_were_cleaned_before_the_job_had_compared_them(new_job, tmp_path):
    path = tmp_path / "cleaned"
    eager = "'hoodie.clean.policy' = 'KEEP_LATEST_FILE_VERSIONS'"
    create("cleaned", path, f"type = 'cow', {eager}, 'hoodie.clean.fileversions.retained' = '1'")
    spark.sql("INSERT INTO cleaned VALUES (1, 1, 1, 'p'), (2, 1, 1, 'p')")
    job = new_job(commit_every="500ms")
    job.write(job.read(path=path), "copy", buckets=1)
    catch_up(job)
    spark.sql("DELETE FROM cleaned WHERE id = 1")
    assert "has been cleaned or deleted" in catch_up(job).status().history[0].reason
    assert hj.read_table(job.table_path("copy"))["id"].to_pylist() == [2]
