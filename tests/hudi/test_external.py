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


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_write_is_followed_and_a_restore_stops_by_name(db, new_job, tmp_path, name):
    db.run("CREATE TABLE ages (age INT PRIMARY KEY, stage VARCHAR(9))")
    db.fill("ages", 9, "n, CONCAT('s', n)")
    path = tmp_path / name
    create(name, path, KINDS[name])
    spark.sql(f"INSERT INTO {name} SELECT id, 1, 5, CONCAT('p', id % 3) FROM range(12)")
    job = new_job(commit_every="500ms", parallelism=2)
    job.write(job.read(path=path).join(db["ages"], on="age"), "wide", buckets=1)

    def assert_follows(*statements):
        for statement in statements:
            spark.sql(statement)
        rows = spark.sql(f"SELECT * FROM {name}")
        assert_same_rows(hj.read_table(path).to_pylist(), rows, name)
        run.wait_until_caught_up(timeout=60)
        joined = [row | {"stage": f"s{row['age']}"} for row in rows]
        assert_same_rows(hj.read_table(job.table_path("wide")).to_pylist(), joined, statements)
        return {row["id"]: row["age"] for row in rows}

    with job.submit() as run:
        ages = assert_follows(
            f"INSERT INTO {name} VALUES (0, 2, 4, 'p0'), (1, 2, 6, 'p1')",
            f"DELETE FROM {name} WHERE id = 3",
        )
        assert (ages[0], ages[1], 3 in ages) == (1, 2, False)
        assert 2 not in assert_follows(
            f"INSERT OVERWRITE {name} PARTITION (loc = 'p2') VALUES (5, 3, 1), (20, 3, 1)"
        )
        assert 1 not in assert_follows(f"ALTER TABLE {name} DROP PARTITION (loc = 'p1')")
    (saved,) = spark.sql(f"CALL show_commits(table => '{name}', limit => 1)")
    spark.sql(f"CALL create_savepoint(table => '{name}', commit_time => '{saved['commit_time']}')")
    assert spark.sql(f"CALL run_clustering(table => '{name}', order => 'age')")
    with job.submit() as run:
        assert 6 not in assert_follows(f"REFRESH TABLE {name}", f"DELETE FROM {name} WHERE id = 6")
        assert job.verify().equal

    spark.sql(
        f"CALL rollback_to_savepoint(table => '{name}', instant_time => '{saved['commit_time']}')"
    )
    with pytest.raises(hj.Error, match=r"A restore or a rollback has taken .*\n.*--rebuild"):
        catch_up(job)
    with job.submit(rebuild=True) as run:
        assert 6 in assert_follows(f"REFRESH TABLE {name}")


def test_types_and_a_key_in_two_partitions(new_job, tmp_path):
    path = tmp_path / "typed"
    columns = "id STRING, price DECIMAL(9, 2), born DATE, ts TIMESTAMP, raw BINARY, loc STRING"
    create("typed", path, KINDS["copied"], columns)
    values = "'a', 1.25, DATE '2024-02-29', TIMESTAMP '2024-02-29 01:02:03.000004Z', X'00FF'"
    spark.sql(f"INSERT INTO typed VALUES ({values}, 'here')")
    job = new_job(commit_every="500ms")
    job.write(job.read(path=path), "copy", buckets=1)
    catch_up(job)
    when = datetime(2024, 2, 29, 1, 2, 3, 4, timezone.utc)
    for table in (path, job.table_path("copy")):
        (row,) = hj.read_table(table).to_pylist()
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
    with pytest.raises(hj.Error, match=r"loc=p/.* has been cleaned or deleted"):
        catch_up(job)
