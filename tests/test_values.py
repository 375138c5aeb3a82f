"""Values and keys are the same through the snapshot, the binlog, a mirror's logs and Parquet."""

import datetime
import json
from decimal import Decimal

import hudijoin as hj
from support import lake
from support.database import PASSWORD

UTC = datetime.timezone.utc

# Column type: the literal, and the value that the table must hold.
VALUES = {
    "TINYINT(1)": ("7", 7),
    "TINYINT UNSIGNED": ("255", 255),
    "SMALLINT": ("-32768", -32768),
    "MEDIUMINT UNSIGNED": ("16777215", 16777215),
    "INT DEFAULT 100": ("NULL", None),
    "INT UNSIGNED": ("4294967295", 4294967295),
    "BIGINT": ("-9223372036854775808", -(2**63)),
    "BIGINT UNSIGNED": ("18446744073709551615", Decimal(2**64 - 1)),
    "DECIMAL(38,10)": ("-" + "9" * 28 + ".0000000001", Decimal("-" + "9" * 28 + ".0000000001")),
    "DECIMAL(4,2) UNSIGNED": ("1.5", Decimal("1.50")),
    "DECIMAL(50,2)": ("1" * 48, "1" * 48 + ".00"),
    "FLOAT": ("16777215", 16777215.0),
    "FLOAT(7,2)": ("0.1", 0.10000000149011612),
    "DOUBLE": ("0.1e0 + 0.2e0", 0.1 + 0.2),
    "BIT(1)": ("1", True),
    "BIT(17)": ("258", b"\x00\x01\x02"),
    "CHAR(5)": ("'a  '", "a"),
    "VARCHAR(20)": ("'名 😀 '", "名 😀 "),
    "VARCHAR(20) CHARACTER SET latin1": ("'é€'", "é€"),
    "MEDIUMTEXT": ("REPEAT('é', 150000)", "é" * 150_000),
    "ENUM('a','b,c')": ("'b,c'", "b,c"),
    "ENUM('a','it''s')": ("'it''s'", "it's"),
    "SET('a','b')": ("'b,a'", "a,b"),
    "JSON": ("""'{"b":[1,2.5],"a":null}'""", '{"a": null, "b": [1, 2.5]}'),
    "BINARY(3)": ("x'61'", b"a\x00\x00"),
    "BLOB": ("x'00ff'", b"\x00\xff"),
    "YEAR": ("2155", 2155),
    "DATE": ("'1000-01-01'", datetime.date(1000, 1, 1)),
    "DATE NULL": ("'0000-00-00'", None),
    "DATETIME": ("'1000-03-01 02:30:00'", datetime.datetime(1000, 3, 1, 2, 30, tzinfo=UTC)),
    "DATETIME(6)": (
        "'1969-12-31 23:59:59.999999'",
        datetime.datetime(1969, 12, 31, 23, 59, 59, 999999, UTC),
    ),
    "TIMESTAMP(6) NULL": (
        "'2026-03-29 01:30:00.000001'",
        datetime.datetime(2026, 3, 29, 1, 30, 0, 1, UTC),
    ),
    "TIME": ("'838:59:59'", 3_020_399_000_000),
    "TIME(6)": ("'-00:30:00.000001'", -1_800_000_001),
    "TIME(3)": ("'-12:00:01.5'", -43_201_500_000),
}

KEYS = [
    "('', x'', '2026-01-01', '1969-01-01 00:00:00.5', -1.5)",
    "('a,b', x'2c', '1000-01-01', '2026-01-01', 0)",
    "('a:1,b:2', x'00', '2026-01-01', '2026-01-01', 0)",
    "('__empty__', x'', '2026-01-01', '1969-01-01 00:00:00.5', -1.5)",
]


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
    job.write(db["all-types 表"], "表 1", options={"hoodie.compact.inline.max.delta.commits": 2})
    job.write(job.read("表 1"), "from_logs")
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
    other.write(other.read("表 1"), "from_parquet")
    with other.submit() as run:
        run.wait_until_caught_up(timeout=60)
    assert_whole(other.table_path("from_parquet"))

    stored = [run.log_path, *(path for path in tmp_path.rglob("*") if path.is_file())]
    for secret in (PASSWORD.encode(), json.dumps(PASSWORD)[1:-1].encode(), b"s3cret"):
        assert not [path for path in stored if secret in path.read_bytes()]
