"""The snapshot cuts a table into chunks by any kind of key, and reads each row once."""

import pytest

import hudijoin as hj
from support import lake
from support.database import assert_verified
from support.judge import judging
from support.polling import until

pytestmark = pytest.mark.slow

KEYS = {
    "k VARCHAR(20)": "CONCAT(ELT(1 + n % 4, 'a', 'B', 'é''', 'Z\\\\'), MD5(n) % 7, '-', n)",
    "k CHAR(9) CHARACTER SET latin1": "CONCAT(ELT(1 + n % 3, 'é', 'X', '?'), n)",
    "k VARCHAR(9) CHARACTER SET gbk": "CONCAT('名', n)",
    "k BINARY(16)": "UNHEX(MD5(n))",
    "k VARBINARY(9)": "UNHEX(LEFT(MD5(n), 8 + n % 3 * 2))",
    "k BIGINT": "IF(n % 2, n, -n * n * n * 1000000007)",
    "k BIGINT UNSIGNED": "18446744073709551615 - n",
    "k DECIMAL(50,20)": "n / 7 - 3",
    "k FLOAT": "n / 10 - 3",
    "k DOUBLE": "POW(-1.7e0, n)",
    "k BIT(64)": "18446744073709551615 - n * n",
    "k YEAR": "1901 + n",
    "k DATE": "'1000-01-01' + INTERVAL n * 9999 DAY",
    "k DATETIME(6)": "'1969-12-31 23:59:59.99995' + INTERVAL n MICROSECOND",
    "k TIMESTAMP(3) DEFAULT 0": "'2026-03-08' + INTERVAL n * 1000001000 MICROSECOND",
    "k TIME(6)": "SEC_TO_TIME((n - 50) * 9999.5)",
    "k ENUM('z', 'a', 'm'), j INT": "1 + n % 3, n",
    "k SET('z', 'a'), j BIT(1), i TINYINT": "n % 4, n % 2, n",
    "k INT, j VARCHAR(9)": "7, CONCAT(ELT(1 + n % 2, 'a', 'B'), n)",
    "k TEXT": "CONCAT(n, REPEAT('x', 30))",
}
# Flink CDC cuts dense integers itself, asks for the bounds of sparse ones, and passes on the rest.
IN_A_JOB = ["k BIGINT UNSIGNED", "k BIGINT", "k FLOAT", "k SET('z', 'a'), j BIT(1), i TINYINT"]


def create(db, table, columns):
    """With 100 rows, in 4 chunks. Returns the names in its key."""
    names = [each.split()[0] for each in columns.split(", ") if each[0] in "kji"]
    key = "k(5)" if columns == "k TEXT" else ", ".join(names)
    db.run(f"SET sql_mode = ''; CREATE TABLE {table} ({columns}, n INT, PRIMARY KEY ({key}))")
    db.fill_in_chunks(table, 100, f"{KEYS[columns]}, n", rows=30)
    return names


@pytest.mark.parametrize("version", ["5.7", "8.4"])
def test_the_bounds_of_every_kind_of_key(db_on, version):
    db = db_on(version)
    with judging(db) as judge:
        for number, columns in enumerate(KEYS):
            key = create(db, f"t{number}", columns)
            chunks = judge.chunks(f"t{number}", [*key, "n"])
            assert [len(chunk) for chunk in chunks] == [30, 30, 30, 10], columns
            assert sorted(n for chunk in chunks for n in chunk) == list(range(1, 101)), columns


def test_a_job_reads_by_those_bounds_and_then_finds_each_row_by_its_key(db, new_job):
    job = new_job()
    tables = {f"t{number}": columns for number, columns in enumerate(IN_A_JOB)}
    for table, columns in tables.items():
        create(db, table, columns)
        job.write(db[table].select("n"), table, buckets=1)

    with db.logging() as statements, job.submit() as run:
        run.wait_until_caught_up(timeout=90)
        assert {source.snapshot_rows for source in run.status().sources.values()} == {100}
        chunks = [each for each in statements() if "`n` FROM" in each]
        for table, columns in tables.items():
            assert sum(f".`{table}` " in each for each in chunks) == 4, columns
            db.run(f"DELETE FROM {table} WHERE n % 3 = 0; UPDATE {table} SET n = -n")
        run.wait_until_caught_up(timeout=60)
        assert_verified(job)
    for table, columns in tables.items():
        found = hj.read_table(job.table_path(table))["n"].to_pylist()
        assert sorted(found) == [-n for n in range(100, 0, -1) if n % 3], columns


def test_a_load_writes_each_wide_row_about_once_and_commits_when_it_is_read(db, new_job):
    rows = 100_000
    db.run(
        "CREATE TABLE a (id INT PRIMARY KEY, z_id INT); CREATE TABLE z (id INT PRIMARY KEY, n INT)"
    )
    db.fill("a", rows, "n, 1 + n % 10")
    db.fill("z", 10, "n, n")
    db.run("ANALYZE TABLE a, z")
    job = new_job(commit_every="1h", parallelism=1)
    wide = db["a"].join(db["z"], on={"z_id": "id"}, how="left")
    # So that the writer folds nothing.
    job.write(wide, "wide", options={"hoodie.write.buffer.limit.bytes": 2_000_000})
    path = job.table_path("wide")
    with job.submit():
        until(lambda: lake.writes(path) and hj.read_table(path).num_rows == rows, "it is committed")
    assert sum(lake.totals(path, "numWrites")) < 1.3 * rows
