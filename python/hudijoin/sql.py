"""Turns a Flink SQL script into a Job.

The Java package `io.hudijoin.sql` reads the script. Its answer is built here with the calls that a
job in Python makes, and the values that it leaves to `_RULES` are checked here, so both kinds of
job are held to the same rules.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hudijoin.api import arguments
from hudijoin.api.catalog import require_thrift
from hudijoin.api.folders import Folder, folder
from hudijoin.api.job import Job
from hudijoin.api.kafka import Kafka
from hudijoin.api.mysql import MySQL, pattern
from hudijoin.api.secret import Env
from hudijoin.api.stream import HudiTable, Stream, Union, require_text
from hudijoin.errors import Error
from hudijoin.gateway import jvm

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_VARIABLE = re.compile(r"\$\$\{|\$\{(\w+)\}")

_Json = dict[str, Any]


def load(file: str | os.PathLike[str]) -> Job:
    """The job of a script. It starts the JVM, whose parser reads it, and connects to nothing.

    >>> job = hudijoin.sql.load("orders.sql")
    """
    file = Path(file)
    text = _read(file)
    variables = {name: value for name, value in os.environ.items() if f"${{{name}}}" in text}
    answer = jvm.call("loadScript", str(file), text, json.dumps({"variables": variables}))
    for check in answer["checks"]:
        with _at(file, check["line"]):
            _RULES[check["rule"]](*check["arguments"])
    return _job(file, answer["job"])


def _job(file: Path, it: _Json) -> Job:
    given = it["arguments"]
    job = Job(given.pop("name", None) or _name(file), **given)
    inserts: dict[Folder, int] = {}
    for write in it["writes"]:
        declared, path = write["declared"], folder(write["arguments"]["path"], "path")
        if path in inserts:
            with _at(file, declared["line"]):
                raise Error(
                    f"The INSERT on line {inserts[path]} writes the same table, and a table is "
                    "kept equal to one query.",
                    "give each its own table.",
                )
        inserts[path] = declared["line"]
        stream = _stream(file, write["input"], it["logins"])
        with _at(file, declared["sink"]["line"]):
            job.write(stream, write["name"], **write["arguments"])
        job._declare(write["name"], declared, write["catalog"])
    job.notices = tuple(it["notices"])
    return job


def _name(file: Path) -> str:
    try:
        return arguments.folder_name(file.stem, "job name")
    except Error:
        raise Error(
            f"A job is named after its script, and '{file.stem}' cannot be a job's name.",
            "add SET 'pipeline.name' = 'orders', or rename the file.",
            cause="invalid_job",
        ) from None


def _require_placed(table: str, path: str, in_catalog: str) -> None:
    placed = folder(in_catalog, "path")
    if folder(path, "path") != placed:
        raise Error(
            f"Table {table} has a 'path', and its catalog puts it in {placed}.",
            "remove the 'path', or declare the table outside the catalog.",
        )


def _refuse(found: str, fix: str) -> None:
    raise Error(found, fix)


_RULES: dict[str, Callable[..., object]] = {
    "commit_every": arguments.commit_every,
    "folder": folder,
    "folder_name": arguments.folder_name,
    "metastore": require_thrift,
    "parallelism": arguments.parallelism,
    "refill_rate": arguments.refill_rate,
    "pattern": pattern,
    "placed": _require_placed,
    "refuse": _refuse,
    "text": require_text,
}


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Error(f"{file} cannot be read: {error.strerror}.", "check the path.") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        fix = "save it as UTF-8, with or without a byte-order mark."
        raise Error(f"{file}, line {line}: The file is not in UTF-8.", fix) from None


@contextmanager
def _at(file: Path, line: int) -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise Error(f"{file}, line {line}: {error}", cause="invalid_job") from None


def _stream(file: Path, it: _Json, logins: _Json) -> Stream:
    if it["kind"] == "join":
        left, right = (_stream(file, it[side], logins) for side in ("left", "right"))
        sides = {"left": it["ttlMillis"], "right": it["rightTtlMillis"]}
        ttl = {side: f"{millis}ms" for side, millis in sides.items() if millis}
        return left.join(
            right, it["on"], it["how"], it["take"], ttl, it["onStale"], collate=it["collate"]
        )
    if it["kind"] == "union":
        branches = it["branches"].items()
        return Union(it["column"], tuple((k, _stream(file, v, logins)) for k, v in branches))
    if "input" in it:
        return _step(_stream(file, it["input"], logins), it)
    if it["kind"] == "hudi":
        return HudiTable(folder(it["path"], "path"))
    source, id = (_table, it["server"]) if it["kind"] == "mysql" else (_topic, it["login"])
    with _at(file, logins[id]["line"]):
        return source(it, logins[id])


def _step(rows: Stream, it: _Json) -> Stream:
    if it["kind"] == "where":
        return rows.where(it["condition"])
    if it["kind"] == "latest":
        return rows.latest(it["by"], it["orderBy"], it["descending"], collate=it["collate"])
    named = {item["name"]: item["expression"] for item in it["columns"]}
    if it["kind"] == "group":
        return rows.group_by(*it["by"], collate=it["collate"]).agg(**named)
    unnamed = [named.pop(None)] if None in named else []
    return rows.select(*unnamed, **named)


def _table(it: _Json, login: _Json) -> Stream:
    properties, secrets, given = login["properties"], login["secrets"], login["arguments"]
    user, database = (quote(text, safe="") for text in (properties["user"], it["database"]))
    db = MySQL(
        f"mysql://{user}@{properties['address']}/{database}",
        None if secrets["password"] is None else _secret("password", secrets["password"]),
        tls=properties["tls"],
        tls_ca=properties["tlsCa"],
        accept_cascades=filter(None, properties["cascades"].split(",")),
    )
    return db.shards(**given) if "tables" in given else db.table(it["table"], **given)


def _topic(it: _Json, login: _Json) -> Stream:
    start, properties, secrets = it["start"], login["properties"], login["secrets"]
    return Kafka(
        order_by=it["orderBy"],
        start=_EPOCH + timedelta(milliseconds=int(start)) if start.isdecimal() else start,
        properties=properties | {k: _secret(f"properties.{k}", v) for k, v in secrets.items()},
        **{name: it[name] for name in it.keys() - {"kind", "login", "orderBy", "start"}},
    )


def _secret(option: str, text: str) -> Env:
    whole = _VARIABLE.fullmatch(text)
    return Env(whole[1]) if whole and whole[1] else _Template(option, text)


@dataclass(frozen=True)
class _Template(Env):
    """A secret that is text, or has text around its variables. Its name is that of its option."""

    text: str = field(repr=False, compare=False)

    def reveal(self) -> str:
        try:
            return _VARIABLE.sub(lambda it: os.environ[it[1]] if it[1] else "${", self.text)
        except KeyError as unset:
            found = f"The environment variable {unset.args[0]} is not set."
            raise Error(found, "export it, then try again.") from None
