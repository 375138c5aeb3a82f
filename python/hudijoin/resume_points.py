"""Asks MySQL whether it still has the binlog from where a job would resume."""

import json
import re

from hudijoin import catalog
from hudijoin.definition import Definition
from hudijoin.errors import Error
from hudijoin.preflight import Server

_START_OVER = "start the job over with `submit --rebuild`, which discards its tables and its state."


def require_available(job: Definition, server: Server) -> None:
    """Goes by what Bookmark.java posts. A run asks the same of its saved state as it starts."""
    for file in sorted(job.state.glob("progress/*%3Abinlog.json")):
        place = json.loads(file.read_text())
        if place["serverUuid"] == server.uuid:
            with catalog.connect(server.login) as connection:
                _require(connection, place["file"], place["offset"], place["gtids"])


def _require(server: catalog.Catalog, file: str, offset: int, gtids: str | None) -> None:
    if gtids and server.settings.get("gtid_mode") == "ON":
        # A job that began without GTIDs has not seen the first of them.
        read = re.sub(r"([0-9a-f]{12}):(\d+)", r"\1:1-\2:\2", gtids)
        purged = not server.is_subset(server.gtids("purged"), read)
        foreign = not server.is_subset(gtids, server.gtids("executed"))
    else:
        purged = file not in server.binlog_files()
        foreign = _order(file, offset) > _order(*server.binlog_end())
    where = f"The job had read up to {file}:{offset}."
    if foreign:
        raise Error(
            f"MySQL at {server.login} lacks changes that the job has read, as after a reset or a "
            f"restore. {where}",
            _START_OVER,
        )
    if purged:
        raise Error(
            f"MySQL at {server.login} has purged binlog that the job has not read. {where}",
            f"{_START_OVER} Keep the binlog for longer than the job may be down.",
        )


def _order(file: str, offset: int) -> tuple[int, int]:
    return int(file.rpartition(".")[2]), offset
