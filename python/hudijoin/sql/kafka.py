"""The connectors kafka and upsert-kafka."""

from datetime import datetime, timedelta, timezone

from hudijoin.api.kafka import Kafka
from hudijoin.api.secret import Env
from hudijoin.api.stream import Stream
from hudijoin.sql import variables
from hudijoin.sql.options import Options
from hudijoin.sql.relation import quoted
from hudijoin.sql.remarks import Notices, Refused, at
from hudijoin.sql.table import Table

CONNECTORS = ("kafka", "upsert-kafka")

_FORMAT = ("format", "value.format")
_STARTS = {"group-offsets": "group", "earliest-offset": "earliest", "latest-offset": "latest"}
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)

_TUNING = (
    "scan.parallelism",
    "scan.topic-partition-discovery.interval",
    "scan.watermark.*",
    "sink.*",
)

_REFUSED = {
    "key.*": "does not go with the 'key.format' that the table has, or lacks.",
    "scan.bounded.*": "ends the topic. `submit --until-caught-up` runs a job to an end.",
}


def only_appends(table: Table) -> bool:
    """Whether Flink takes each of the table's records for one more row, and never for an update."""
    return (
        table.connector() == "kafka"
        and not table.key
        and not _format(table.options()).endswith("-json")
    )


def read(
    table: Table, key: list[str], order_by: str | None, only: str | None, notices: Notices
) -> Stream:
    options = table.options()
    options.text("connector")
    upserts = table.connector() == "upsert-kafka"
    if upserts and not table.key:
        raise Refused(
            table.line,
            f"{table} has the connector upsert-kafka, and no key.",
            "add PRIMARY KEY (...) NOT ENFORCED, with the columns of the record's key.",
        )
    form = _format(options, upserts=upserts)
    if options.starting("topic-pattern") or ";" in options.required("topic"):
        line = options.line("topic-pattern", "topic")
        raise Refused(line, f"{table} names many topics.", "name one, in 'topic'.")
    topic = options.required("topic").strip()
    servers = options.required("properties.bootstrap.servers")
    group = options.text("properties.group.id")
    start = _first_offset(options) if upserts else _start(options, group)
    if named := options.text("hudijoin.order-by"):
        table.require_columns([named], options.line("hudijoin.order-by"))
    rejects = options.text("hudijoin.rejects")
    format_options = _format_options(options, f"{form}.", f"value.{form}.")
    format_options |= _key_options(table, options, upserts=upserts)
    properties: dict[str, str | Env] = {
        key.removeprefix("properties."): (
            options.secret(key) if variables.is_secret(key) else options.text(key)
        )
        or ""
        for key in options.starting("properties.")
    }
    options.ignore(_TUNING, notices, "hudijoin tunes its own source, and no row depends on that.")
    options.refuse_rest(_REFUSED, _TUNING)
    with at(table.line):
        return Kafka(
            servers,
            topic,
            format=form,
            schema=", ".join(f"{quoted(each['name'])} {each['type']}" for each in table.stored()),
            key=key,
            order_by=named or order_by,
            group=group,
            start=start,
            properties=properties,
            options=format_options,
            rejects=rejects,
            only=only,
        )


def _format(options: Options, *, upserts: bool = False) -> str:
    options.required(*_FORMAT)
    logs = [] if upserts else ["debezium-json", "canal-json"]
    return options.choice(_FORMAT, ["csv", "json", *logs])


def _format_options(options: Options, *prefixes: str) -> dict[str, str | None]:
    options.choice(
        tuple(f"{prefix}ignore-parse-errors" for prefix in prefixes),
        ["false"],
        "No record is dropped unseen: 'hudijoin.rejects' names a table for the bad ones.",
    )
    return {
        key.removeprefix(prefix): options.text(key)
        for prefix in prefixes
        for key in options.starting(prefix)
    }


def _key_options(table: Table, options: Options, *, upserts: bool) -> dict[str, str | None]:
    """What the record's key holds, under the names that a script gives it."""
    if not upserts and options.text("key.format") is None:
        options.choice("value.fields-include", ["ALL"], "The table has no 'key.format'.")
        return {}
    options.required("key.format")
    form = options.choice("key.format", ["csv", "json", "raw"])
    given = _format_options(options, f"key.{form}.")
    found = {f"key.{form}.{name}": value for name, value in given.items()} | {"key.format": form}
    if not upserts:
        fields = [name.strip() for name in options.required("key.fields").split(";")]
        table.require_columns(fields, options.line("key.fields"))
        found["key.fields"] = ";".join(fields)
    if options.choice("value.fields-include", ["ALL", "EXCEPT_KEY"]) == "EXCEPT_KEY":
        found["value.fields-include"] = "EXCEPT_KEY"
    if prefix := options.text("key.fields-prefix"):
        if "value.fields-include" not in found:
            raise Refused(
                options.line("key.fields-prefix"),
                f"{table} has a 'key.fields-prefix', and its key columns are in the value too.",
                "add 'value.fields-include' = 'EXCEPT_KEY'.",
            )
        found["key.fields-prefix"] = prefix
    return found


def _first_offset(options: Options) -> str:
    why = "upsert-kafka reads a topic from its beginning."
    return _STARTS[options.choice("scan.startup.mode", ["earliest-offset"], why)]


def _start(options: Options, group: str | None) -> str | datetime:
    mode = options.choice("scan.startup.mode", [*_STARTS, "timestamp"])
    if mode == "timestamp":
        options.required("scan.startup.timestamp-millis")
        try:
            return _EPOCH + timedelta(
                milliseconds=options.number("scan.startup.timestamp-millis") or 0
            )
        except OverflowError:
            raise Refused(
                options.line("scan.startup.timestamp-millis"),
                "The option 'scan.startup.timestamp-millis' is after the year 9999.",
                "give milliseconds since 1970.",
            ) from None
    if mode == "group-offsets" and not group:
        raise Refused(
            options.line("scan.startup.mode"),
            f"{options.owner} starts at the offsets of its group, and names no group.",
            "add 'properties.group.id', or 'scan.startup.mode' = 'earliest-offset'.",
        )
    return _STARTS[mode]
