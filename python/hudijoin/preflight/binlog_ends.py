"""Asks MySQL where its binlog ends, which is what catching up and lag are measured against."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress

from hudijoin.errors import Error
from hudijoin.preflight import catalog
from hudijoin.preflight.survey import Server

_EVERY_SECONDS = 1
# A server blocks a host that fails to connect too often.
_RETRY_SECONDS = 5

End = dict[str, str | int]


def now(servers: list[Server]) -> list[End]:
    ends = []
    for server in servers:
        with catalog.connect(server.login) as connection:
            ends.append(_end(server, connection))
    return ends


def follow(servers: list[Server], until: threading.Event) -> Iterator[tuple[int, list[End]]]:
    """Gives a time in milliseconds, and ends that were read after it, about once a second."""
    each = [_ends(server) for server in servers]
    while not until.is_set():
        yield time.time_ns() // 1_000_000, [end for end in map(next, each) if end]
        until.wait(_EVERY_SECONDS)


def _ends(server: Server) -> Iterator[End | None]:
    """Over one connection for as long as that lasts. None while the server does not answer."""
    while True:
        with suppress(Error), catalog.connect(server.login) as connection:
            while True:
                yield _end(server, connection)
        yield from [None] * (_RETRY_SECONDS // _EVERY_SECONDS)


def _end(server: Server, connection: catalog.Catalog) -> End:
    file, offset = connection.binlog_end()
    return {"server": server.id, "file": file, "offset": offset}
