"""Values and keys are the same through the snapshot, the binlog, a mirror's logs and Parquet."""

import json

import pytest

import hudijoin as hj
from support import lake
from support.database import PASSWORD
from support.values import KEYS, VALUES


@pytest.mark.slow
def test_types_and_keys_in_a_warehouse_with_an_awkward_name(db, tmp_path):
    columns = ", ".join(f"c{i} {column}" for i, column in enumerate(VALUES))
    literals = ", ".join(literal for literal, _ in VALUES.values())
    db.run(
        f"SET sql_mode = ''; CREATE TABLE `all-types 表` (id INT PRIMARY KEY, {columns});"
        f"INSERT INTO `all-types 表` VALUES (1, {literals});"
        "CREATE TABLE `keys` (t VARCHAR(9), b VARBINARY(4), d DATE, s DATETIME(3), n DECIMAL(3,1),"
        " PRIMARY KEY (t, b, d, s, n));"
        f"INSERT INTO `keys` VALUES {', '.join(KEYS)}"
    )
    warehouse = tmp_path / "my lake 100%20 #1 湖"
    job = hj.Job("my job", warehouse=warehouse, database="店")
    job.write(
        db["all-types 表"],
        "表 1",
        buckets=1,
        options={"hoodie.compact.inline.max.delta.commits": 1},
    )
    job.write(job.read("表 1"), "from_logs", buckets=1)
    job.write(db["keys"], "keys")
    job.write(job.read("keys"), "keys_again")
    assert job.table_path("表 1") == warehouse / "店/表 1"

    def assert_whole(path):
        rows = hj.read_table(path).sort_by("id").to_pylist()
        expected = {column: value for column, (_, value) in VALUES.items()}
        assert [row.pop("id") for row in rows] == [1, 2]
        for row in rows:
            assert dict(zip(VALUES, row.values(), strict=True)) == expected

    with job.submit() as run:
        run.wait_until_caught_up(timeout=60)
        assert len(hj.read_table(job.table_path("keys_again"))) == len(KEYS)
        db.run(f"INSERT INTO `all-types 表` VALUES (2, {literals}); DELETE FROM `keys`")
        run.wait_until_caught_up(timeout=60)
        run.wait_for_compaction(timeout=60)
    assert lake.compactions(job.table_path("表 1"))
    assert_whole(job.table_path("表 1"))
    assert_whole(job.table_path("from_logs"))
    assert len(hj.read_table(job.table_path("keys_again"))) == 0

    other = hj.Job("other", warehouse=warehouse, database="店")
    other.write(other.read("表 1"), "from_parquet", buckets=1)
    with other.submit() as run:
        run.wait_until_caught_up(timeout=60)
    assert_whole(other.table_path("from_parquet"))

    stored = [run.log_path, *(path for path in tmp_path.rglob("*") if path.is_file())]
    for secret in (PASSWORD.encode(), json.dumps(PASSWORD)[1:-1].encode(), b"s3cret"):
        assert not [path for path in stored if secret in path.read_bytes()]
