"""The connector mysql-cdc."""

import re
from urllib.parse import quote

from hudijoin.api.mysql import MySQL
from hudijoin.api.stream import Stream
from hudijoin.sql.options import is_utc
from hudijoin.sql.remarks import Notices, Part, Refused, at
from hudijoin.sql.table import Table

_PATTERN = re.compile(r"[*+?|^\[\](){}\\]")

_TUNING = (
    "chunk-key.even-distribution.factor.*",
    "chunk-meta.group.size",
    "connect.max-retries",
    "connect.timeout",
    "connection.pool.size",
    "debezium.max.batch.size",
    "debezium.max.queue.size",
    "debezium.min.row.count.to.stream.result*",
    "debezium.poll.interval.ms",
    "debezium.snapshot.locking.mode",
    "heartbeat.interval",
    "jdbc.properties.allowPublicKeyRetrieval",
    "jdbc.properties.autoReconnect",
    "scan.incremental.*",
    "scan.newly-added-table.enabled",
    "scan.snapshot.fetch.size",
    "server-id",
    "split-key.even-distribution.factor.*",
)

_REFUSED = {
    "scan.startup.*": "would leave rows out. A table is read whole, and then followed.",
    "debezium.*": "is for Debezium, and could change the rows.",
    "jdbc.properties.*": "is for the JDBC driver, and could change the rows.",
}


def read(table: Table, notices: Notices) -> tuple[Stream, Part]:
    """The table's stream, and its declaration."""
    options = table.options()
    options.text("connector")
    host = options.required("hostname").strip()
    if not re.fullmatch(r"[\w.-]+|\[?[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]+\]?", host):
        raise Refused(
            options.line("hostname"),
            f"The 'hostname' of table {table.name[-1]} is not a host's name or address.",
            "give the host alone, and its port in 'port'.",
        )
    host = f"[{host.strip('[]')}]" if ":" in host else host
    port = options.number("port") or 3306
    user = quote(options.required("username"), safe="")
    database, name = options.required("database-name"), options.required("table-name")
    if _PATTERN.search(database + name):
        raise Refused(
            options.line("table-name"),
            f"{table} has a pattern for its 'database-name' or 'table-name'.",
            "name one table.",
        )
    password = options.secret("password")
    options.choice("scan.startup.mode", ["initial"], "A table is read whole, and then followed.")
    required = options.flag("jdbc.properties.useSSL", default=False)
    tls = options.text("jdbc.properties.sslMode") or ("required" if required else None)
    authorities = options.text("tls-ca")
    cascades = [key.strip() for key in (options.text("accept-cascades") or "").split(",")]
    zone = options.text("server-time-zone")
    options.ignore(_TUNING, notices, "hudijoin tunes its own source, and no row depends on that.")
    options.refuse_rest(_REFUSED, _TUNING)
    with at(table.line):
        source = MySQL(
            f"mysql://{user}@{host}:{port}/{quote(database, safe='')}",
            password,
            tls=tls,
            tls_ca=authorities,
            accept_cascades=filter(None, cascades),
        )
    return source[name], table.declaration(table.key, utc=zone is not None and is_utc(zone))
