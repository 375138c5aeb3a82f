"""Records as producers write them. One job reads them all, each topic with a table of rejects."""

from datetime import date, datetime, timezone
from decimal import Decimal

import pytest

import hudijoin as hj
from support.polling import catch_up

pytestmark = [pytest.mark.kafka, pytest.mark.slow]

PEOPLE = "id INT, name STRING, age INT"
TYPED = (
    "id INT, price DECIMAL(6, 2), born DATE, seen TIMESTAMP(3), at_utc TIMESTAMP_LTZ, ok BOOLEAN"
)
SEEN = datetime(2024, 2, 29, 12, 30, 1, 500000, timezone.utc)
UNAVAILABLE = "__debezium_unavailable_value"
NOTES = "id INT, version INT, body STRING"
MILLIS = 1709209801500
RIGHT = (Decimal("12.34"), date(2024, 2, 29), SEEN, SEEN, True)
TEXTS = {
    "price": "12.34",
    "born": "2024-02-29",
    "seen": "2024-02-29 12:30:01.5",
    "at_utc": "2024-02-29T20:30:01.5+08:00",
    "ok": "1",
}
ENCODED = TEXTS | {"price": "BNI=", "born": 19782, "seen": MILLIS}
SCHEMA = {
    "fields": [
        {
            "field": "after",
            "fields": [
                {"field": "price", "name": "connect.data.Decimal", "parameters": {"scale": "3"}},
                {"field": "seen", "name": "io.debezium.time.MicroTimestamp"},
            ],
        }
    ]
}


def event(op, before=None, after=None):
    return {"before": before, "after": after, "op": op, "source": {"table": "t"}}


def canal(kind, data=None, old=None, table="people"):
    return {"type": kind, "data": data, "old": old, "database": "shop", "table": table}


def note(op, version, body, id=1):
    return event(op, after={"id": id, "version": version, "body": body})


# For each: the arguments, records that give rows, those rows, and bad records with their causes.
# A pair is a record's key and its value.
CASES = {
    "csv": (
        {"format": "csv", "schema": PEOPLE},
        [
            "1,plain,30",
            "2,crlf,30\r\n",
            '3,"a ""b"", c\r\nd","30"\n',
            "\ufeff4,张三 😀, 30 ",
            "5,,",
            "6, spaced ,3e1",
            ("8", "8,gone,1"),
            ("8", None),
        ],
        [
            (1, "plain", 30),
            (2, "crlf", 30),
            (3, 'a "b", c\r\nd', 30),
            (4, "张三 😀", 30),
            (5, "", None),
            (6, " spaced ", 30),
        ],
        [
            ("id,name,age", "'id' in the column id"),
            ("7;semicolons;30", "is not CSV"),
            ("7,too,many,30", "is not CSV"),
            ("7,a,1\n8,b,2", "several lines"),
            ("7,a,1\r8,b,2", "several lines"),
            ('7,"open,1', "is not CSV"),
            ("7,José,30".encode("cp1252"), "UTF-8"),
            ("7,wide,30".encode("utf-16"), "UTF-8"),
            ("7,half,1.5", "'1.5' in the column age"),
            ("7,big,2147483648", "in the column age"),
            (",keyless,1", "no value in the key column id"),
            ("", "is empty"),
            (None, "tombstone"),
        ],
    ),
    "tabs": (
        {
            "format": "csv",
            "schema": PEOPLE,
            "options": {"field-delimiter": "\\t", "null-literal": "\\N"},
        },
        ["1\ta,b\t\\N", "2\t\\N\t3", "3\tend\t"],
        [(1, "a,b", None), (2, None, 3), (3, "end", None)],
        [],
    ),
    "json": (
        {"format": "json", "schema": TYPED},
        [
            TEXTS | {"id": 1, "unused": [1]},
            '\ufeff{"id": "2", "price": 12.335, "ok": false}\r\n',
            [{"id": 3}, {"id": 4, "born": None}],
        ],
        [
            (1, *RIGHT),
            (2, Decimal("12.34"), None, None, None, False),
            (3, *[None] * 5),
            (4, *[None] * 5),
        ],
        [
            ('{"id": 5}\n{"id": 6}', "several JSON values"),
            ('{"id": 5, "id": 6}', "Duplicate field"),
            ('{"id": 5', "is not JSON"),
            ("5", "is not JSON"),
            ({"id": 5, "price": 10000}, "in the column price"),
            ('{"id": 5, "price": 1e999999999}', "in the column price"),
            ({"id": 5, "ok": "yes"}, "'yes' in the column ok"),
            ({"id": 5, "born": "2023-02-29"}, "in the column born"),
            ([{"id": 5}, {"id": None}], "no value in the key"),
        ],
    ),
    "debezium": (
        {"format": "debezium-json", "schema": TYPED},
        [
            event("r", after=ENCODED | {"id": 1}),
            event("c", after={"id": 2}),
            event("u", after=TEXTS | {"id": 2}),
            {
                "schema": SCHEMA,
                "payload": event(
                    "c", after=ENCODED | {"id": 9, "price": "MDQ=", "seen": MILLIS * 1000}
                ),
            },
            event("c", after={"id": 3}),
            event("d", before={"id": 3}),
            None,
            {"ddl": "ALTER TABLE t ADD c INT"},
            event("c", after={"id": 4}),
            event("u", {"id": 4}, ENCODED | {"id": 5}),
            ('{"id": 7}', event("c", after={"id": 7})),
            ('{"id": 7}', None),
        ],
        [(1, *RIGHT), (2, *RIGHT), (5, *RIGHT), (9, *RIGHT)],
        [
            (event("t"), "truncate"),
            (event("d"), "no before image"),
            ({"id": 6}, "no Debezium change event"),
            (event("c", after={"id": 6, "price": "1234"}), "decimal.handling.mode"),
            (event("c", after={"id": 6, "at_utc": MILLIS}), "milliseconds or microseconds"),
            (event("c", after={"id": 6, "seen": MILLIS * 1000}), "in the column seen"),
        ],
    ),
    "canal": (
        {"format": "canal-json", "schema": PEOPLE, "options": {"table.include": "people"}},
        [
            canal("INSERT", [{"id": str(n), "name": "a", "age": "1"} for n in (1, 2, 3)]),
            canal("ALTER") | {"isDdl": True, "sql": "ALTER TABLE people ADD c INT"},
            canal(
                "UPDATE",
                [{"id": "1", "name": None, "age": "1"}, {"id": "7", "name": "a", "age": "1"}],
                [{"name": "a"}, {"id": "2"}],
            ),
            canal("DELETE", [{"id": "3", "name": "a", "age": "1"}]),
            canal("INSERT", [{"id": "8"}], table="other"),
        ],
        [(1, None, 1), (7, "a", 1)],
        [
            (canal("TRUNCATE"), "TRUNCATE"),
            (canal("RENAME"), "RENAME"),
            (canal("XAROLLBACK", table=""), "XAROLLBACK"),
            (canal("ALTER") | {"sql": "ALTER TABLE people TRUNCATE PARTITION a"}, "PARTITION a"),
            ({"id": 1}, "no Canal message"),
        ],
    ),
    "ordered": (
        {"format": "debezium-json", "schema": "id INT, version INT", "order_by": "version"},
        [
            event("c", after={"id": 1, "version": 2}),
            event("d", before={"id": 1, "version": 1}),
            event("d", before={"id": 2, "version": 5}),
            event("c", after={"id": 2, "version": 4}),
            event("c", after={"id": 3, "version": 10}),
            event("u", after={"id": 3, "version": 9}),
            event("c", after={"id": 4, "version": 1}),
            event("d", before={"id": 4, "version": 1}),
            event("c", after={"id": 6, "version": 7}),
            event("d", before={"id": 6}),
        ],
        [(1, 2), (3, 10)],
        [(event("c", after={"id": 5}), "no value in the order_by column version")],
    ),
    "toasted": (
        {"format": "debezium-json", "schema": NOTES, "only": "version > 1 AND body = 'a'"},
        [
            note("c", 1, "a"),
            note("u", 2, UNAVAILABLE),
            note("u", 3, "b"),
            note("u", 4, UNAVAILABLE),
        ],
        [(1, 2, "a")],
        [(note("u", 2, UNAVAILABLE, id=2), "placeholder in the column body")],
    ),
}


@pytest.fixture(scope="module")
def done(kafka, tmp_path_factory):
    job = hj.Job("formats", warehouse=tmp_path_factory.mktemp("formats") / "lake")
    for name, (arguments, records, _, bad) in CASES.items():
        topic = kafka.topic(name=name)
        topic.send(*(record for record, _ in bad), *records)
        job.write(topic.stream(**arguments, rejects=f"{name}_bad"), name, buckets=1)
    return job, catch_up(job).status()


@pytest.mark.parametrize("name", CASES)
def test_rows_and_rejects(done, name):
    job, status = done
    _, records, rows, bad = CASES[name]
    rejects = hj.read_table(job.table_path(f"{name}_bad")).sort_by("kafka_offset").to_pylist()
    causes = {row["kafka_offset"]: row["cause"] for row in rejects}
    assert list(causes) == list(range(len(bad))), causes
    for cause, (_, words) in zip(causes.values(), bad, strict=True):
        assert words in cause
    table = hj.read_table(job.table_path(name)).sort_by("id").to_pylist()
    assert [tuple(row.values()) for row in table] == rows
    assert (status.topics[name].records, status.topics[name].rejected) == (
        len(records) + len(bad),
        len(bad),
    )


def test_verify_agrees(done):
    tables = done[0].verify().tables.values()
    assert [(table.equal, table.remark) for table in tables] == [(True, None)] * 2 * len(CASES)


def test_what_gives_no_row_is_counted(done):
    topics = done[1].topics
    assert (topics["debezium"].skipped, topics["canal"].skipped, topics["ordered"].late) == (
        2,
        2,
        3,
    )
