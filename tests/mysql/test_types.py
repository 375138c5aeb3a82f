"""Each type and character set gives what MySQL holds, through the snapshot and the binlog alike."""

import base64
import datetime
import itertools
import json
import random
import struct
import uuid
from decimal import Decimal

import pytest

import hudijoin as hj
from support import lake
from support.polling import catch_up
from support.servers import spark
from support.shared_job import ALONE, CAUGHT_UP, SharedJob
from support.stops import assert_held, assert_stops_once

pytestmark = pytest.mark.slow
shared = SharedJob()

UTC = datetime.timezone.utc
AFTER = 1000
ROWS = 40

_random = random.Random(7)
_doubles = [
    struct.unpack("d", struct.pack("Q", _random.randrange(0x7FF << 52)))[0] for _ in range(300)
] + [_random.randrange(1, 9999) * 10.0**power for power in range(-22, 22)]


def text(*values):
    return [f"'{value}'" for value in values]


def integers(bits):
    return [-(2 ** (bits - 1)), -1, 0, 2 ** (bits - 1) - 1]


def fractions(whole):
    return text(*(f"{whole}.{_random.randrange(10**6):06}" for _ in range(ROWS - 12)))


TIMES = text(
    *("838:59:59", "-838:59:59", "00:00:00", "-00:00:01", "-00:01:00", "-01:00:00", "-00:30:00"),
    *("-00:00:00.5", "-00:00:00.000001", "-23:59:59.99", "24:00:00.01", "-12:00:01.5"),
) + fractions("-00:59:59")
DATETIMES = text(
    *("0000-00-00", "0001-01-01", "0069-01-01", "1000-03-01 02:30:00", "1582-10-10 12:00:00"),
    *("1969-12-31 23:59:59.4", "2026-03-08 02:30:00", "9999-12-31 23:59:59"),
) + fractions("2026-01-02 03:04:05")
TIMESTAMPS = text(
    "0000-00-00", "1970-01-01 00:00:01", "2026-11-01 05:30:00", "2038-01-19 03:14:07"
) + fractions("2026-03-08 07:00:00")
STRINGS = [*text("", "a  ", " ", "名😀", "it''s", r"\\ \0 \n"), "REPEAT('é', 60)"]
BYTES = ["x''", "x'00'", "x'20'", "x'61002000'", "x'ff80'"]
JSONS = [
    *text("null", "true", '""', "{}", "[]", "-1", "1.0", "-0.0", "18446744073709551615"),
    *text('{"b": [1, 2.5, {"": null}], "aa": -32769, "名": 65536, "c": -9223372036854775808}'),
    *text(json.dumps([*_doubles, 5e-324, 2e23, 1e15, 1e14, 1e-15, 1e-16, 1234567890123456.5])),
    "JSON_ARRAY(CONVERT(x'0001080a1e1f222f5c7ff09f9880' USING utf8mb4))",
    "JSON_ARRAY(1.50, 0.00, -12345678901234567890.123456789012, CAST(7 AS UNSIGNED))",
    "JSON_ARRAY(DATE'2026-01-02', TIME'-100:02:03.04', TIMESTAMP'2026-01-02 03:04:05.000006')",
    "JSON_ARRAY(x'00ff', CAST(REPEAT('a', 200) AS BINARY))",
    "JSON_OBJECT('a', REPEAT('x', 70000), 'b', CAST(4000000000 AS UNSIGNED), 'c', -70000, 'd', 1)",
]
SHAPES = {
    "POINT": "POINT(1 2)",
    "LINESTRING": "LINESTRING(0 0, 1 1)",
    "POLYGON": "POLYGON((0 0, 1 0, 1 1, 0 0))",
    "MULTIPOINT": "MULTIPOINT(0 0, 1 1)",
    "MULTILINESTRING": "MULTILINESTRING((0 0, 1 1))",
    "MULTIPOLYGON": "MULTIPOLYGON(((0 0, 1 0, 1 1, 0 0)))",
    "GEOMETRYCOLLECTION": "GEOMETRYCOLLECTION(POINT(1 2))",
    "GEOMETRY": "POINT(3 4)",
}
WIDTHS = {"TINYINT": 8, "SMALLINT": 16, "MEDIUMINT": 24, "INT": 32, "BIGINT": 64}

TYPES = {
    **{name: integers(bits) for name, bits in WIDTHS.items()},
    **{f"{name} UNSIGNED": [0, 2 ** (bits - 1), 2**bits - 1] for name, bits in WIDTHS.items()},
    "BOOLEAN": [0, 1, 7, -128],
    "INT(6) ZEROFILL": [12, 4294967295],
    "BIGINT ZEROFILL": [12],
    "INT DEFAULT 100": ["NULL", "DEFAULT"],
    "DECIMAL(1)": [0, -9],
    "DECIMAL(38,10)": ["-" + "9" * 28 + ".0000000001", 0, "0.5"],
    "DECIMAL(30,30)": ["0." + "0" * 29 + "1", "-0.1"],
    "DECIMAL(6,2) ZEROFILL": ["1.5"],
    "DECIMAL(65,30)": ["-" + "9" * 35 + "." + "9" * 30, 0, "0.1"],
    "DECIMAL(50,2) ZEROFILL": ["1.5"],
    "FLOAT": [16777215, "0.1", "1.17549435e-38", "-3.4028234e38", "1e-45"],
    "FLOAT(7,2) ZEROFILL": ["0.1", "12345.67"],
    "FLOAT(30)": ["0.1"],
    "DOUBLE": [repr(each) for each in (0.1 + 0.2, 5e-324, -1.7976931348623157e308, *_doubles[:30])],
    "DOUBLE(20,3)": ["0.1", "1234567890123.456"],
    "BIT(1)": [0, 1],
    "BIT(8)": [0, 128],
    "BIT(17)": [0, 258, 2**17 - 1],
    "BIT(64)": [1, 2**64 - 1],
    **dict.fromkeys(("CHAR(60)", "CHAR(255)", "VARCHAR(60)", "VARCHAR(999)", "NCHAR(60)"), STRINGS),
    **dict.fromkeys(("TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT"), STRINGS),
    "CHAR(0)": ["''"],
    "CHAR(60) CHARACTER SET utf16": STRINGS,
    **dict.fromkeys(("BINARY(5)", "VARBINARY(5)", "VARBINARY(300)", "TINYBLOB", "BLOB"), BYTES),
    **dict.fromkeys(("MEDIUMBLOB", "LONGBLOB"), (*BYTES, "REPEAT(x'fe01', 150000)")),
    r"ENUM('a', 'b,c', 'it''s', 'x\\y', '名', '😀', 'why?', '', ' (')": [*range(1, 10), "'none'"],
    f"ENUM({', '.join(text(*range(300, 0, -1)))})": [1, 256, 300],
    "ENUM('é', 'ü') CHARACTER SET latin1": [1, 2],
    "SET('b', 'a', '😀')": [0, 1, 3, 7],
    f"SET({', '.join(text(*(f's{i}' for i in range(64))))})": ["'s63'", "'s0,s31,s32,s63'"],
    "JSON": JSONS,
    **{name: [f"ST_GeomFromText('{shape}', 0)"] for name, shape in SHAPES.items()},
    "YEAR": [0, 1901, 2155],
    "DATE": [literal[:11] + "'" for literal in DATETIMES[:8]],
    "DATE NOT NULL": text("0000-00-00", "2026-01-02"),
    **{f"TIME({digits})": TIMES for digits in range(7)},
    **{f"DATETIME({digits})": DATETIMES for digits in range(7)},
    **{f"TIMESTAMP({digits}) NULL": TIMESTAMPS for digits in range(7)},
}

# Where Java's tables and MySQL's are known to part, and then a sample of the rest.
CHARACTERS = "\\~¢£¥¬·‐—―‖‘‾€−∥①〜・－～￠😀𠀀" + "".join(map(chr, range(32, 0xD7FF, 97)))  # noqa: RUF001


def expected(kind, value):
    """What the table must hold for a value as PyMySQL gives it."""
    if value is None or (str(value).startswith("0000-00-00") and kind.startswith(("DATE", "TIME"))):
        return None
    if kind == "BIT(1)":
        return value == b"\x01"
    if kind.startswith(("DECIMAL(65", "DECIMAL(50")):
        return format(value, "f")
    if isinstance(value, datetime.timedelta):
        return value // datetime.timedelta(microseconds=1)
    return value.replace(tzinfo=UTC) if isinstance(value, datetime.datetime) else value


def as_spark_prints(value):
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime.datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return value.isoformat() if isinstance(value, datetime.date) else value


class Table:
    """Has each row twice: once from before the job's start, and once from after."""

    def __init__(self, db, name, columns):
        self._db, self._name, self._columns = db, name, columns
        definitions = ", ".join(f"c{i} {kind}" for i, kind in enumerate(columns))
        db.run(f"CREATE TABLE {name} (id INT PRIMARY KEY, {definitions})")
        self.insert(0)

    def insert(self, first):
        for row in range(max(map(len, self._columns.values()))):
            values = (
                each[row] if row < len(each) else "DEFAULT" for each in self._columns.values()
            )
            self._db.run(
                f"INSERT {self._name} VALUES ({first + row}, {', '.join(map(str, values))})"
            )

    def assert_equal(self, path):
        # MySQL prints a FLOAT with six digits, and a DOUBLE whole.
        selected = ", ".join(
            f"c{i} * 1e0 AS c{i}" if kind.startswith(("FLOAT", "DOUBLE")) else f"c{i}"
            for i, kind in enumerate(self._columns)
        )
        wanted = self._db.query(f"SELECT id, {selected} FROM {self._name} ORDER BY id")
        found = hj.read_table(path).sort_by("id").to_pylist()
        assert wanted[-1]["id"] >= AFTER
        differences = [
            (kind[:40], want["id"], str(have[f"c{i}"])[:99], str(want[f"c{i}"])[:99])
            for have, want in zip(found, wanted, strict=True)
            for i, kind in enumerate(self._columns)
            if have[f"c{i}"] != expected(kind, want[f"c{i}"])
        ]
        assert differences == []
        return found


def character_sets(db):
    columns = {}
    for row in db.query("SHOW CHARACTER SET WHERE Charset <> 'binary'"):
        name = row["Charset"]
        sample = f"CONVERT(_utf8mb4 x'{CHARACTERS.encode().hex()}' USING {name})"
        every_byte = f"x'{bytes(range(256)).hex()}'"
        columns[f"TEXT CHARACTER SET {name}"] = [every_byte if row["Maxlen"] == 1 else sample]
    return columns


@shared.test("5.7", "8.0", "8.4")
def test_every_type_and_character_set(db, part, version):
    db.run("SET sql_mode = ''")
    tables = {"types": Table(db, "types", TYPES), "texts": Table(db, "texts", character_sets(db))}
    for name in tables:
        part.write(db[name], name, options={"hoodie.compact.inline.max.delta.commits": 1})
    defaults = {
        "sql_mode": "ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH,NO_ZERO_DATE",
        "sql_select_limit": 3,
    }
    with db.setting(**defaults):
        run = yield CAUGHT_UP
        assert run.status().sources[f"{db.name}.types"].snapshot_rows == ROWS
        for table in tables.values():
            table.insert(AFTER)
        yield CAUGHT_UP
        run.wait_for_compaction(timeout=60)
        rows = {name: table.assert_equal(part.path(name)) for name, table in tables.items()}
        assert lake.compactions(part.path("types"))
        # So that verify meets these defaults too.
        yield ALONE

    if version == "8.4":
        (read,) = spark.read([part.path("types")])
        for have, want in zip(sorted(read, key=lambda row: row["id"]), rows["types"], strict=True):
            for column, value in want.items():
                if isinstance(value, float):
                    assert float(have[column]) == pytest.approx(value, rel=1e-7, abs=1e-45)
                else:
                    assert have[column] == as_spark_prints(value), (column, want["id"])


GTID_MODES = ["OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON"]
LOGGING = [
    {
        "binlog_row_metadata": metadata,
        "binlog_checksum": checksum,
        "binlog_rows_query_log_events": int((metadata == "FULL") != (checksum == "NONE")),
        "binlog_transaction_compression": compression,
    }
    for metadata, checksum, compression in [
        ("MINIMAL", "CRC32", 1),
        ("FULL", "CRC32", 0),
        ("FULL", "NONE", 1),
        ("MINIMAL", "NONE", 0),
        ("FULL", "CRC32", 1),
    ]
]


def test_every_type_under_every_setting_of_the_binlog(db_on, new_job):
    db = db_on("8.0")
    db.run(
        "SET sql_mode = '';"
        "CREATE TABLE unread (a ENUM('x'), b ENUM('y') COLLATE utf8mb4_bin);"
        "CREATE TABLE log (id INT PRIMARY KEY AUTO_INCREMENT)"
    )
    table = Table(db, "types", TYPES)
    job = new_job()
    job.write(db["types"], "types", buckets=1)
    job.write(db["log"], "log", buckets=1)
    firsts = itertools.count(AFTER, AFTER)

    def write(settings):
        first = next(firsts)
        with db.setting(**settings):
            for name in ("binlog_rows_query_log_events", "binlog_transaction_compression"):
                db.run(f"SET {name} = DEFAULT")
            db.run("BEGIN; INSERT unread VALUES ('x', 'y')")
            table.insert(first)
            db.run(f"UPDATE types SET id = id + 100 WHERE id >= {first} AND id % 2")
            db.run(f"COMMIT; DELETE FROM types WHERE id = {first + 20}")

    def change_mode(mode):
        db.run(f"SET GLOBAL gtid_mode = {mode}; INSERT log VALUES ()")
        if "PERMISSIVE" in mode:
            for gtid in (f"{uuid.uuid4()}:1", "ANONYMOUS", "AUTOMATIC"):
                db.run(f"SET gtid_next = '{gtid}'; INSERT log VALUES ()")

    def assert_equal():
        table.assert_equal(job.table_path("types"))
        db.assert_equals("SELECT * FROM log", job.table_path("log"))

    try:
        for mode in GTID_MODES:
            change_mode(mode)
        # It begins with GTIDs, and keeps one connection through every mode and back.
        with job.submit() as run:
            run.wait_until_caught_up(timeout=60)
            connections = db.binlog_connections()
            for settings in LOGGING:
                write(settings)
            for mode in [*GTID_MODES[2::-1], *GTID_MODES[1:3]]:
                run.wait_until_caught_up(timeout=60)
                change_mode(mode)
                write(LOGGING[GTID_MODES.index(mode)])
            run.wait_until_caught_up(timeout=60)
            assert db.binlog_connections() == connections
        assert_equal()

        # MySQL sends no transaction without a GTID while the mode is ON.
        change_mode("ON_PERMISSIVE")
        change_mode("ON")
        with job.submit() as run:
            assert_stops_once(
                run, "(?s)withholds transactions.*set gtid_mode to ON_PERMISSIVE", "source_setting"
            )
        change_mode("ON_PERMISSIVE")
        change_mode("OFF_PERMISSIVE")
        write(LOGGING[2])
        with db.setting(**LOGGING[2]):
            catch_up(job)
        assert_equal()
    finally:
        now = GTID_MODES.index(db.query("SELECT @@gtid_mode AS mode")[0]["mode"])
        for mode in GTID_MODES[now::-1]:
            db.run(f"SET GLOBAL gtid_mode = {mode}")
        db.run("RESET MASTER")


@shared.test()
def test_columns_that_a_star_does_not_show_and_definitions_of_mysql_8(db, part):
    db.run(
        "SET sql_generate_invisible_primary_key = 1;"
        "CREATE TABLE t (a INT DEFAULT (1 + 2) CHECK (a > 0), secret INT INVISIBLE DEFAULT 5,"
        " twice INT AS (a * 2), thrice INT AS (a * 3) STORED, tags JSON DEFAULT (JSON_ARRAY(1)),"
        " spot POINT SRID 0, INDEX ((a + 1)), INDEX ((CAST(tags AS UNSIGNED ARRAY))),"
        " INDEX ((CAST(tags->'$.names' AS CHAR(9) ARRAY))) INVISIBLE) COMMENT 'CHARSET = x';"
        "INSERT t (a) VALUES (1), (2)"
    )
    part.write(db["t"], "t")
    yield CAUGHT_UP
    db.run(
        "INSERT t (a, secret, tags) VALUES (3, 6, '[4, 5]'); UPDATE t SET a = 9 WHERE a = 1;"
        "ALTER TABLE t ADD later DATE; UPDATE t SET a = 8, later = NOW() WHERE a = 2;"
        "DELETE FROM t WHERE a = 9"
    )
    yield CAUGHT_UP
    part.assert_equals("SELECT my_row_id, a, secret, twice, thrice, tags, spot, later FROM t", "t")
    assert isinstance(hj.read_table(part.path("t"))["my_row_id"][0].as_py(), Decimal)


@shared.test()
def test_a_date_that_does_not_exist_is_named_if_the_job_reads_it(db, part):
    db.run("SET sql_mode = ''; CREATE TABLE t (id INT PRIMARY KEY, day DATE, unread DATE)")
    db.run("INSERT t VALUES (6, NULL, '2026-00-10')")
    part.write(db["t"].select("day"), "t")
    yield CAUGHT_UP
    db.run("INSERT t VALUES (7, NULL, '2026-00-10')")
    yield CAUGHT_UP
    part.assert_equals("SELECT id, day FROM t", "t")
    run = yield ALONE
    db.run("UPDATE t SET day = unread WHERE id = 7")
    held = assert_held(run, r"day of .*\.t is 2026-00-10 in the row \(id=7\)")
    assert list(held.tables) == [part.name("t")]
