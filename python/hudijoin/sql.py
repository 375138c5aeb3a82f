"""Turns a Flink SQL script into a Job.

The Java package `io.hudijoin.sql` reads the script. Its answer, a `ScriptJob`, is built here with
the calls that a job in Python makes, so both get the same checks.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hudijoin.api.folders import folder
from hudijoin.api.job import Job
from hudijoin.api.kafka import Kafka
from hudijoin.api.mysql import MySQL
from hudijoin.api.secret import Env
from hudijoin.api.stream import HudiTable, Stream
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
    environment = {
        "variables": {name: value for name, value in os.environ.items() if f"${{{name}}}" in text},
        "directory": str(Path.cwd()),
        "home": os.path.expanduser("~"),  # noqa: PTH111 - Path's own fails without a home
    }
    answer = jvm.call("loadScript", str(file), text, json.dumps(environment))
    settings, writes = answer["settings"], answer["writes"]
    given = {name: settings[name] for name in ("parallelism", "state", "options") if settings[name]}
    if millis := settings["commitEveryMillis"]:
        given["commit_every"] = f"{millis}ms"
    job = Job(settings["name"], answer["warehouse"], writes[0]["database"], **given)
    for write in writes:
        declared = write["declared"]
        lines = (_at(file, source["line"]) for source in declared["sources"])
        stream = _stream(write["input"], answer["logins"], lines)
        with _at(file, declared["sink"]["line"]):
            job.write(
                stream,
                write["name"],
                table_type="copy_on_write" if write["copyOnWrite"] else "merge_on_read",
                retain=f"{write['retainMillis']}ms",
                partition_by=write["partitionBy"],
                **{name: write[name] for name in ("path", "buckets", "compaction", "options")},
            )
        job._declare(write["name"], declared)
    job.notices = tuple(answer["notices"])
    return job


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


def _stream(it: _Json, logins: _Json, lines: Iterator[AbstractContextManager[None]]) -> Stream:
    """`lines` gives an error the line of each source in turn."""
    if it["kind"] == "join":
        left, right = (_stream(it[side], logins, lines) for side in ("left", "right"))
        sides = {"left": it["ttlMillis"], "right": it["rightTtlMillis"]}
        ttl = {side: f"{millis}ms" for side, millis in sides.items() if millis}
        return left.join(
            right, it["on"], it["how"], it["take"], ttl, it["onStale"], collate=it["collate"]
        )
    if it["kind"] == "select":
        named = {item["name"]: item["expression"] for item in it["columns"]}
        unnamed = [named.pop(None)] if None in named else []
        return _stream(it["input"], logins, lines).select(*unnamed, **named)
    if it["kind"] == "where":
        return _stream(it["input"], logins, lines).where(it["condition"])
    with next(lines):
        if it["kind"] == "hudi":
            return HudiTable(folder(it["path"], "path"))
        if it["kind"] == "mysql":
            return _table(it, **logins[it["server"]])
        return _topic(it, **logins[it["login"]])


def _table(it: _Json, properties: _Json, secrets: _Json) -> Stream:
    user, database = (quote(text, safe="") for text in (properties["user"], it["database"]))
    return MySQL(
        f"mysql://{user}@{properties['address']}/{database}",
        None if secrets["password"] is None else _secret("password", secrets["password"]),
        tls=properties["tls"],
        tls_ca=properties["tlsCa"],
        accept_cascades=filter(None, properties["cascades"].split(",")),
    )[it["table"]]


def _topic(it: _Json, properties: _Json, secrets: _Json) -> Stream:
    start = it["start"]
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
