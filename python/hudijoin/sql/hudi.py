"""The connector hudi, for tables that are read and for those that are written."""

import json
from dataclasses import dataclass
from typing import Any

from hudijoin.api import arguments, folders
from hudijoin.api.folders import Folder
from hudijoin.gateway.jvm import Jvm
from hudijoin.sql import cleaning
from hudijoin.sql.options import Options
from hudijoin.sql.remarks import Notices, Refused, at
from hudijoin.sql.table import Table

_KEY = "hoodie.datasource.write.recordkey.field"
_PARTITION = "hoodie.datasource.write.partitionpath.field"
_ORDERING = (
    "precombine.field",
    "write.precombine.field",
    "ordering.fields",
    "hoodie.datasource.write.precombine.field",
)
_START = ("read.start-commit", "read.streaming.start-commit")

# Hudi's own names for options of its Flink connector.
_RENAMED = {
    "compaction.delta_commits": "hoodie.compact.inline.max.delta.commits",
    "compaction.delta_seconds": "hoodie.compact.inline.max.delta.seconds",
    "compaction.trigger.strategy": "hoodie.compact.inline.trigger.strategy",
    "archive.min_commits": "hoodie.keep.min.commits",
    "archive.max_commits": "hoodie.keep.max.commits",
}

_TUNING = (
    "*.tasks",
    "cdc.enabled",
    "changelog.enabled",
    "clean.*",
    "clustering.*",
    "compaction.max_memory",
    "compaction.target_io",
    "compaction.timeout.seconds",
    "hoodie.bucket.index.hash.field",
    "hoodie.clean*",
    "hoodie.datasource.write.hive_style_partitioning",
    "hoodie.embed.timeline.server",
    "hoodie.index.type",
    "hoodie.metadata.enable",
    "hoodie.table.name",
    "index.bootstrap.enabled",
    "index.state.ttl",
    "index.type",
    "metadata.*",
    "read.data.skipping.enabled",
    "read.rate.limit",
    "read.streaming.check-interval",
    "read.streaming.skip_*",
    "write.batch.size",
    "write.log*",
    "write.merge.max_memory",
    "write.parquet.*",
    "write.precombine",
    "write.rate.limit",
    "write.retry.*",
    "write.task.max.size",
)

_REFUSED = {
    "read.end-commit": "would leave later changes out.",
    "*payload.class": "merges versions in its own way. Here the newest replaces the row.",
    "record.merger.*": "merges versions in its own way. Here the newest replaces the row.",
}


@dataclass(frozen=True)
class Hudi:
    """What a table's options come to.

    Attributes:
        key: Empty if the table has none.
        ordering: The column that orders the versions of a key, or None.
        ordering_line: Of the option that names that column, or None for the default, `ts`.
        arguments: More of those that `Job.write` takes.
    """

    path: Folder
    key: list[str]
    ordering: str | None
    ordering_line: int | None
    arguments: dict[str, Any]


def for_reading(table: Table, notices: Notices) -> Hudi:
    hudi = for_writing(table, notices)
    options = table.options()
    if not options.flag("read.streaming.enabled", default=False):
        raise Refused(
            options.line("read.streaming.enabled"),
            f"{table} is read without streaming. Flink would read it once; hudijoin follows it.",
            "give it 'read.streaming.enabled' = 'true'.",
        )
    options.choice(_START, ["earliest"], "A table is read whole, and then followed.")
    if options.text(*_START) is None:
        text = f"{table} is read whole, as with 'read.start-commit' = 'earliest'."
        notices.append((table.line, text))
    return hudi


def for_writing(table: Table, notices: Notices) -> Hudi:
    options = table.options()
    for name in ("connector", "read.streaming.enabled", *_START):
        options.text(name)
    names = [column["name"] for column in table.stored()]
    path = _path(table, options)
    key = _columns(table, table.key, options, _KEY) or ["uuid"] * ("uuid" in names)
    partition_by = _columns(table, table.partition_by, options, _PARTITION)
    named = options.text(*_ORDERING)
    ordering = ("ts" if "ts" in names else None) if named is None else named.strip()
    ordering = None if ordering == "no_precombine" else ordering
    table.require_columns([ordering] if ordering else [], options.line(*_ORDERING))
    options.choice("write.operation", ["upsert"], "A table holds one row for each key.")
    options.choice("write.ignore.failed", ["false"], "No row is skipped.")
    options.choice("hoodie.datasource.query.type", ["snapshot"])
    options.choice(
        "index.global.enabled",
        ["true"] if partition_by else ["true", "false"],
        "A key has one row, whatever its partition.",
    )
    types = ("table.type", "hoodie.datasource.write.table.type")
    compactions = [
        options.flag(f"compaction.{step}.enabled", default=True) for step in ("async", "schedule")
    ]
    found: dict[str, Any] = {
        "table_type": options.choice(types, ["COPY_ON_WRITE", "MERGE_ON_READ"]).lower(),
        "partition_by": partition_by or None,
        "buckets": options.number("hoodie.bucket.index.num.buckets"),
        "compaction": all(compactions),
    }
    kept = cleaning.read(options)
    if kept.hours is not None:
        found["retain"] = f"{kept.hours}h"
    options.ignore(["hive_sync.*"], notices, "the table is not registered in Hive.")
    options.ignore(_TUNING, notices, "hudijoin tunes its own sink, and no row depends on that.")
    found["options"] = _hudi_options(table, options) | kept.options
    options.refuse_rest(_REFUSED, _TUNING)
    return Hudi(path, key, ordering, None if named is None else options.line(*_ORDERING), found)


def _path(table: Table, options: Options) -> Folder:
    given = options.text("path")
    with at(options.line("path")):
        path = None if given is None else folders.folder(given, "path")
        if table.warehouse is None:
            if path is None:
                raise Refused(
                    table.line,
                    f"{table} has no 'path', and is not in a Hudi catalog.",
                    "give it a 'path', put USE CATALOG before it, or name it in full, "
                    "as in lake.shop.orders.",
                )
            return path
        database = arguments.folder_name(table.name[1], "database")
        name = arguments.folder_name(table.name[2], "table name")
    placed = (table.warehouse / database / name).resolve()
    if path not in (None, placed):
        raise Refused(
            options.line("path"),
            f"{table} has a 'path', and its catalog puts it in {placed}.",
            "remove the 'path', or declare the table outside the catalog.",
        )
    return placed


def _columns(table: Table, declared: list[str], options: Options, key: str) -> list[str]:
    named = [name.strip() for name in (options.text(key) or "").split(",") if name.strip()]
    table.require_columns(named, options.line(key))
    if declared and named and set(declared) != set(named):
        raise Refused(
            options.line(key),
            f"{table} declares ({', '.join(declared)}), and has other columns in '{key}'.",
            "remove the option.",
        )
    return declared or named


def _hudi_options(table: Table, options: Options) -> dict[str, str]:
    keys = [*options.starting("hoodie."), *(key for key in options.starting("") if key in _RENAMED)]
    found = {}
    for key in keys:
        value = options.text(key) or ""
        found[_RENAMED.get(key, key)] = value.upper() if key.endswith(".strategy") else value
    if found:
        jvm = Jvm.shared()
        with at(options.line(*keys)), jvm.calling():
            jvm.entry.checkHudiOptions(table.name[-1], json.dumps(found))
    return found
