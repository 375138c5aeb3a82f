"""What is asked of one run, and is no part of the job. Launch.java reads it."""

import json
import re
from collections.abc import Sequence

from hudijoin.errors import Error
from hudijoin.gateway import java

_HIGHEST_PORT = 65535
_PORTS = {"http": 80, "https": 443, None: 8081}

# Every table, none, or some by name.
Tables = bool | str | Sequence[str]


def launch(
    rebuild: Tables = False,
    refill: Tables = False,
    metrics: int | str | None = None,
    target: str | None = None,
) -> str:
    if target is not None and metrics is not None:
        raise Error(
            "A job on a cluster serves no metrics of its own.",
            "leave metrics out, and set a reporter up in the cluster's config.yaml.",
        )
    reload = {
        "rebuild": None if rebuild is True else _names(rebuild),
        "refill": _names(refill),
        "refillAll": refill is True,
    }
    address = None if metrics is None else _address(metrics)
    cluster = None if target is None else {"url": _url(target), "jars": list(map(str, java.jars()))}
    return json.dumps({"reload": reload, "metrics": address, "cluster": cluster})


def _url(target: str) -> str:
    # The message does not repeat it, since it may hold a password.
    match = re.fullmatch(r"(?:(https?)://)?([\w.-]+|\[[\w:]+\])(?::([0-9]{1,5}))?/?", str(target))
    if not match or int(match[3] or 0) > _HIGHEST_PORT:
        raise Error(
            "The target is not the address of a Flink cluster.",
            "give that of its web UI, with no login or path, as in http://flink:8081.",
        )
    return f"{match[1] or 'http'}://{match[2]}:{match[3] or _PORTS[match[1]]}"


def _names(asked: Tables) -> list[str]:
    if isinstance(asked, bool):
        return []
    return list(map(str, asked if isinstance(asked, list | tuple | set) else [asked]))


def _address(metrics: int | str) -> dict[str, str | int]:
    match = re.fullmatch(r"(?:(?:\[([\w:.%]+)\]|([\w.-]+)):)?([0-9]{1,5})", str(metrics))
    if not match or int(match[3]) > _HIGHEST_PORT:
        raise Error(
            f"metrics={metrics!r} is not an address.",
            'give a port, as in 9249, or a host and a port, as in "0.0.0.0:9249".',
        )
    return {"host": match[1] or match[2] or "127.0.0.1", "port": int(match[3])}
