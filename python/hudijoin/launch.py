"""What is asked of one run, and is no part of the job. Launch.java reads it."""

import json
import re
from collections.abc import Sequence

from hudijoin.definition import Definition
from hudijoin.errors import Error

_HIGHEST_PORT = 65535

# Every table, none, or some by name.
Rebuild = bool | str | Sequence[str]


def launch(job: Definition, rebuild: Rebuild, metrics: int | str | None = None) -> str:
    return json.dumps(
        {
            "rebuild": _tables(job, rebuild),
            "metrics": None if metrics is None else _address(metrics),
        }
    )


def _tables(job: Definition, rebuild: Rebuild) -> list[str]:
    written = [write.name for write in job.writes]
    if isinstance(rebuild, bool):
        return written if rebuild else []
    names = list(rebuild) if isinstance(rebuild, list | tuple | set) else [rebuild]
    for name in names:
        if name not in written:
            raise Error(
                f"Job {job.name} has no table {name!r} to rebuild.",
                f"name one of {', '.join(written)}, or rebuild them all.",
            )
    return [name for name in written if name in names]


def _address(metrics: int | str) -> dict[str, str | int]:
    match = re.fullmatch(r"(?:(?:\[([\w:.%]+)\]|([\w.-]+)):)?([0-9]{1,5})", str(metrics))
    if not match or int(match[3]) > _HIGHEST_PORT:
        raise Error(
            f"metrics={metrics!r} is not an address.",
            'give a port, as in 9249, or a host and a port, as in "0.0.0.0:9249".',
        )
    return {"host": match[1] or match[2] or "127.0.0.1", "port": int(match[3])}
