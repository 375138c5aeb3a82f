"""A value of each MySQL type, and keys that are easy to misspell."""

import datetime
from decimal import Decimal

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
