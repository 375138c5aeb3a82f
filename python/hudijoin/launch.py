"""What is asked of one run, and is no part of the job. Launch.java reads it."""

import json
import re

from hudijoin.definition import Definition
from hudijoin.errors import Error

_HIGHEST_PORT = 65535


def launch(job: Definition, rebuild: bool, metrics: int | str | None) -> str:
    return json.dumps(
        {
            "rebuild": _tables(job, rebuild),
            "metrics": None if metrics is None else _address(metrics),
        }
    )


def _tables(job: Definition, rebuild: bool) -> list[str]:
    if not isinstance(rebuild, bool):
        raise Error(f"rebuild={rebuild!r} is not True or False.", "give one of them.")
    return [write.name for write in job.writes if rebuild]


def _address(metrics: int | str) -> dict[str, str | int]:
    match = re.fullmatch(r"(?:(?:\[([\w:.%]+)\]|([\w.-]+)):)?([0-9]{1,5})", str(metrics))
    if not match or int(match[3]) > _HIGHEST_PORT:
        raise Error(
            f"metrics={metrics!r} is not an address.",
            'give a port, as in 9249, or a host and a port, as in "0.0.0.0:9249".',
        )
    return {"host": match[1] or match[2] or "127.0.0.1", "port": int(match[3])}
