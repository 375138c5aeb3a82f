"""SET and RESET."""

import json
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from hudijoin.api import arguments
from hudijoin.api.job import Job
from hudijoin.gateway.jvm import Jvm
from hudijoin.sql import variables
from hudijoin.sql.options import Options, is_utc, matches, millis
from hudijoin.sql.remarks import Notices, Part, Refused, at

_TTL = "table.exec.state.ttl"
_ZONE = "table.local-time-zone"
_PER_INSERT = (_TTL, _ZONE, "hudijoin.collate", "hudijoin.on-stale")

_ARGUMENTS = {
    "pipeline.name": "name",
    "execution.checkpointing.interval": "commit_every",
    "parallelism.default": "parallelism",
    "table.exec.resource.default-parallelism": "parallelism",
    "hudijoin.state": "state",
}

# The only value with which the rows are those of Flink.
_ONLY = {
    "execution.runtime-mode": ("streaming", "`submit --until-caught-up` runs a job to an end."),
    "table.sql-dialect": ("default", ""),
    "table.exec.legacy-cast-behaviour": ("disabled", ""),
    "table.exec.sink.not-null-enforcer": ("error", "No row is dropped."),
    "table.exec.sink.type-length-enforcer": ("ignore", "Text is never cut or padded."),
}

_IGNORED = (
    "sql-client.*",
    "table.dml-sync",
    "table.dynamic-table-options.enabled",
    "table.exec.mini-batch.*",
    "table.exec.sink.keyed-shuffle",
    "table.exec.sink.upsert-materialize",
    "table.exec.source.*",
    "table.optimizer.*",
    "execution.checkpointing.dir",
    "execution.checkpointing.externalized-checkpoint-retention",
    "execution.checkpointing.max-concurrent-checkpoints",
    "execution.checkpointing.mode",
    "execution.checkpointing.savepoint-dir",
    "execution.checkpointing.storage",
    "execution.checkpointing.unaligned*",
    "execution.target",
    "pipeline.classpaths",
    "pipeline.jars",
    "pipeline.max-parallelism",
    "pipeline.object-reuse",
    "state.backend",
    "state.backend.incremental",
    "state.backend.type",
    "state.checkpoint*",
    "state.savepoints.dir",
    "taskmanager.numberOfTaskSlots",
    "yarn.*",
)


@dataclass(frozen=True)
class InsertSettings:
    """Those that hold for the INSERTs that follow them.

    Attributes:
        zone: The session's time zone, or None if it is not set.
    """

    ttl: timedelta
    zone: str | None
    collate: str | None
    on_stale: str

    def in_utc(self) -> bool:
        return self.zone is not None and is_utc(self.zone)


class Settings:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._set: dict[str, Part] = {}

    def set(self, statement: Part) -> None:
        key, line = statement["key"].strip(), statement["line"]
        key = "restart-strategy.type" if key == "restart-strategy" else key
        statement = statement | {"key": key}
        if variables.is_secret(key):
            raise Refused(
                line,
                f"SET '{key}' would be stored in the job's record, which holds no secret.",
                "remove it. A connector's password goes in its WITH clause.",
            )
        if key in _ONLY:
            value, why = _ONLY[key]
            Options("The script", line, [statement]).choice(key, [value], why)
        elif matches(key, _IGNORED):
            self._notices.append((line, f"SET '{key}' is ignored: it changes no row here."))
        elif key not in _PER_INSERT and key in self._set:
            earlier = self._set[key]
            if earlier["value"] != statement["value"]:
                text = f"SET '{key}' gives way to line {line}, since the script is one job."
                self._notices.append((earlier["line"], text))
            self._set[key] = statement
        else:
            self._set[key] = statement

    def reset(self, statement: Part) -> None:
        if statement["key"] is None:
            self._set.clear()
        self._set.pop(statement["key"], None)

    def for_insert(self) -> InsertSettings:
        options = Options("The script", 1, self._set.values())
        with at(options.line(_TTL)):
            ttl = timedelta(milliseconds=millis(options.text(_TTL) or "0", _TTL))
        return InsertSettings(
            ttl,
            options.text(_ZONE),
            options.text("hudijoin.collate"),
            options.choice("hudijoin.on-stale", ["repair", "report"]),
        )

    def job_arguments(self) -> dict[str, Any]:
        """The arguments of Job. Each is checked by itself, so that an error has its line."""
        options = Options("The script", 1, self._set.values())
        found: dict[str, Any] = {"options": {}}
        for key, statement in self._set.items():
            with at(statement["line"]):
                if key in _ARGUMENTS:
                    found[_ARGUMENTS[key]] = _argument(options, key)
                    Job("job", **{name: found[name] for name in found if name != "name"})
                elif key not in _PER_INSERT:
                    found["options"][key] = options.text(key)
                    _check_flink_option(key, found["options"][key])
        return found


def _argument(options: Options, key: str) -> object:
    value = options.text(key) or ""
    if _ARGUMENTS[key] == "commit_every":
        return f"{millis(value, key)}ms"
    if _ARGUMENTS[key] == "parallelism":
        return options.number(key)
    return arguments.folder_name(value, "job name") if _ARGUMENTS[key] == "name" else value


def _check_flink_option(key: str, value: str) -> None:
    jvm = Jvm.shared()
    with jvm.calling():
        jvm.entry.checkFlinkOptions(json.dumps({key: value}))
