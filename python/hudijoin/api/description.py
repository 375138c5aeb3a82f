"""Writes the two documents that cross to Java: the job, and apart from it its secrets."""

import json
import re
from dataclasses import asdict, fields
from typing import Any

from hudijoin.api.definition import Definition, Mirror, Write
from hudijoin.api.kafka import Kafka, Rejects
from hudijoin.api.mysql import Login, MySQLTable
from hudijoin.api.stream import Group, HudiTable, Join, Operation, Select, Stream, Union
from hudijoin.errors import Error
from hudijoin.results.check import Finding

_VERSION = 1

_Ids = dict[Login | Kafka, str]


def define(job: Definition) -> str:
    """What the author wrote, with nothing looked up and no secret. JobDefinition.java reads it."""
    ids = _ids(job)
    described = {
        "version": _VERSION,
        "name": job.name,
        "state": str(job.state),
        "commitEveryMillis": job.commit_every_millis,
        "parallelism": job.parallelism,
        "options": job.options,
        "servers": [],
        "writes": [_write(write, job.database, ids) for write in job.writes],
        "estimatedRows": {},
        "refillRate": job.refill_rate,
    }
    logins = [
        login.described(ids[login])
        | {
            "tables": list(map(_table, tables)),
            "mirrors": [_mirror(it, job, ids) for it in job.mirrors if it.table.login == login],
        }
        for login, tables in job.mysql_tables().items()
    ]
    return json.dumps({"job": described, "logins": logins, "manualRefill": job.manual_refill})


def credentials(job: Definition) -> str:
    """Each password and each topic's properties, or why not. Credentials.java reads it."""
    found, withheld = {}, {}
    for owner, id in _ids(job).items():
        try:
            found[id] = (
                json.dumps(owner.reveal_properties())
                if isinstance(owner, Kafka)
                else owner.reveal_password()
            )
        except Error as error:
            withheld[id] = asdict(Finding.of(error))
    return json.dumps({"secrets": found, "withheld": withheld})


def _ids(job: Definition) -> _Ids:
    return dict([*job.logins().items(), *job.topics().items()])


def _table(table: MySQLTable) -> dict[str, Any]:
    accepted = table.accepted_cascades
    return {
        "database": table.database,
        "name": table.name,
        "shards": table.shards and asdict(table.shards),
        "acceptsAllCascades": accepted is True,
        "acceptedCascades": [] if isinstance(accepted, bool) else sorted(accepted),
        "key": table.key,
    }


def _mirror(mirror: Mirror, job: Definition, ids: _Ids) -> dict[str, Any]:
    write = _write(mirror.write, job.database, ids)
    return _fields(mirror) | {"table": _table(mirror.table), "write": write}


def _write(write: Write, database: str, ids: _Ids) -> dict[str, Any]:
    described = _fields(write)
    input = _stream(described.pop("stream"), ids)
    return described | {"database": database, "path": str(write.path), "input": input}


def _stream(stream: Stream, ids: _Ids) -> dict[str, Any]:
    match stream:
        case MySQLTable(login, database, name):
            table = {"server": ids[login], "database": database, "table": name}
            return {"kind": "mysql", **table, "metadata": dict(stream.metadata)}
        case Kafka():
            options = dict(stream.options)
            return {"kind": "kafka", **_fields(stream), "login": ids[stream], "options": options}
        case Rejects(name):
            return {"kind": "rejects", "table": name}
        case HudiTable(path):
            return {"kind": "hudi", "path": str(path)}
        case Operation():
            described = {
                name: _stream(value, ids) if isinstance(value, Stream) else value
                for name, value in _fields(stream).items()
            }
            return {"kind": type(stream).__name__.lower(), **described, **_pairs(stream, ids)}
    raise TypeError(f"Unknown stream {stream!r}")


def _pairs(stream: Operation, ids: _Ids) -> dict[str, Any]:
    """Its fields that hold pairs, which are objects in JSON."""
    match stream:
        case Join(on=on, take=take):
            return {"on": dict(on), "take": None if take is None else dict(take)}
        case Select(columns=columns) | Group(columns=columns):
            return {"columns": [{"name": name, "expression": text} for name, text in columns]}
        case Union(branches=branches):
            return {"branches": {name: _stream(branch, ids) for name, branch in branches}}
    return {}


def _fields(value: Any) -> dict[str, Any]:
    """Its public fields, under their names in Java. A topic's properties are not among them."""
    return {
        re.sub(r"_(\w)", lambda match: match[1].upper(), field.name): getattr(value, field.name)
        for field in fields(value)
        if not field.name.startswith("_")
    }
