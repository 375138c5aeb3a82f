"""The connector kafka."""

from datetime import datetime, timedelta, timezone

from hudijoin.kafka import Kafka
from hudijoin.secret import Env
from hudijoin.sql import variables
from hudijoin.sql.options import Options
from hudijoin.sql.relation import quoted
from hudijoin.sql.remarks import Notices, Refused, at
from hudijoin.sql.table import Table
from hudijoin.stream import Stream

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
    "key.*": "reads a record's key. Columns come from its value alone.",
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
    form = _format(options)
    if options.starting("topic-pattern") or ";" in options.required("topic"):
        line = options.line("topic-pattern", "topic")
        raise Refused(line, f"{table} names many topics.", "name one, in 'topic'.")
    topic = options.required("topic").strip()
    servers = options.required("properties.bootstrap.servers")
    group = options.text("properties.group.id")
    start = _start(options, group)
    if named := options.text("hudijoin.order-by"):
        table.require_columns([named], options.line("hudijoin.order-by"))
    rejects = options.text("hudijoin.rejects")
    options.choice("value.fields-include", ["ALL"])
    options.choice(
        (f"{form}.ignore-parse-errors", f"value.{form}.ignore-parse-errors"),
        ["false"],
        "No record is dropped unseen: 'hudijoin.rejects' names a table for the bad ones.",
    )
    format_options = {
        key.removeprefix(prefix): options.text(key)
        for prefix in (f"{form}.", f"value.{form}.")
        for key in options.starting(prefix)
    }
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


def _format(options: Options) -> str:
    options.required(*_FORMAT)
    return options.choice(_FORMAT, ["csv", "json", "debezium-json", "canal-json"])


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
