"""What a job needs of a MySQL server."""

import re

from hudijoin.catalog import Catalog
from hudijoin.errors import Error
from hudijoin.findings import Findings

_OLDEST = (5, 7)
_UNTESTED = (9,)
_HOUR = 3600
_DAY = 24 * _HOUR
# A slow snapshot, so that the warning comes early.
_ROWS_A_SECOND = 20_000

# A server that lacks one of these variables cannot have it wrong.
_NEEDED_SETTINGS = {
    "binlog_format": "ROW",
    "binlog_row_image": "FULL",
    "binlog_row_value_options": "",
    "binlog_transaction_compression": "OFF",
}


def require_supported(server: Catalog) -> None:
    if server.version < _OLDEST or "MariaDB" in server.settings["version"]:
        raise Error(
            f"The server at {server.login} is version {server.settings['version']}.",
            "read from MySQL 5.7 or later. MariaDB's binlog cannot be read.",
        )


def examine(server: Catalog, databases: set[str], rows: int, findings: Findings) -> None:
    """`databases` are those that the job reads, with about so many `rows`."""
    _version(server, findings)
    if server.settings["log_bin"] != "ON":
        findings.refuse(
            f"MySQL at {server.login} has its binlog off, and changes are read from it.",
            "add log-bin, server-id=1 and binlog-format=ROW to [mysqld] in my.cnf, "
            "remove skip-log-bin, and restart MySQL.",
        )
        return
    for name, needed in _NEEDED_SETTINGS.items():
        if (found := server.settings.get(name, needed)) != needed:
            findings.refuse(
                f"MySQL at {server.login} has {name}={found}; '{needed}' is needed.",
                f"run SET GLOBAL {name} = '{needed}', put the same in my.cnf, "
                "and have the applications reconnect.",
            )
    _gtids(server, findings)
    _retention(server, rows, findings)
    with findings.noting():
        server.require_binlog_stream()
    with findings.noting():
        _filters(server, databases, findings)
        _replica(server, findings)


def _version(server: Catalog, findings: Findings) -> None:
    if server.version >= _UNTESTED:
        findings.warn(
            f"MySQL at {server.login} is version {server.settings['version']}, and hudijoin is "
            "tested on 5.7, 8.0 and 8.4.",
            "use one of those, or run `hudijoin verify` often.",
        )


def _gtids(server: Catalog, findings: Findings) -> None:
    mode = server.settings["gtid_mode"]
    turn_on = "set gtid-mode=ON and enforce-gtid-consistency=ON."
    if mode == "OFF":
        findings.warn(
            f"MySQL at {server.login} has GTIDs off. A row whose commit is held up just as the "
            "snapshot starts can then be missed, and a reset of the binlog can go unnoticed.",
            turn_on,
        )
    elif mode != "ON":
        findings.refuse(
            f"MySQL at {server.login} has gtid_mode={mode}, so only some changes have a GTID.",
            f"finish the change: {turn_on}",
        )
    if tag := re.search(r":([a-z_]\w*)", server.executed_gtids()):
        findings.refuse(
            f"MySQL at {server.login} has the GTID tag {tag[1]}, which Flink CDC cannot read.",
            "read from a server whose gtid_executed has no tags.",
        )


def _retention(server: Catalog, rows: int, findings: Findings) -> None:
    kept = int(server.settings.get("binlog_expire_logs_seconds", 0)) or (
        float(server.settings.get("expire_logs_days", 0)) * _DAY
    )
    needed = _DAY + rows // _ROWS_A_SECOND
    if 0 < kept < needed and server.settings.get("binlog_expire_logs_auto_purge") != "OFF":
        days = needed // _DAY + 2
        setting = (
            f"binlog_expire_logs_seconds = {days * _DAY}"
            if "binlog_expire_logs_seconds" in server.settings
            else f"expire_logs_days = {days}"
        )
        findings.warn(
            f"MySQL at {server.login} keeps its binlog for {kept / _HOUR:.3g} hours. If the "
            "snapshot or a stop lasts longer, the job must start over.",
            f"run SET GLOBAL {setting}, and put the same in my.cnf.",
        )


def _filters(server: Catalog, databases: set[str], findings: Findings) -> None:
    only, ignored = (
        set(filter(None, (names.lower() if server.caseless else names).split(",")))
        for names in server.binlog_status()[2:4]
    )
    for database in sorted(databases):
        name = database.lower() if server.caseless else database
        if name not in only if only else name in ignored:
            findings.refuse(
                f"MySQL at {server.login} leaves the database {database} out of its binlog.",
                f"add binlog-do-db={database} to my.cnf, and restart MySQL."
                if only
                else f"remove binlog-ignore-db={database} from my.cnf, and restart MySQL.",
            )
    if only or ignored:
        findings.warn(
            f"MySQL at {server.login} filters its binlog, which then lacks any TRUNCATE or other "
            "DDL of a session whose current database is filtered out.",
            "remove binlog-do-db and binlog-ignore-db, or run DDL from the table's own database.",
        )


def _replica(server: Catalog, findings: Findings) -> None:
    name = (
        "log_replica_updates" if "log_replica_updates" in server.settings else "log_slave_updates"
    )
    if server.settings[name] != "ON" and server.is_replica():
        findings.refuse(
            f"MySQL at {server.login} is a replica that does not log the changes it applies.",
            f"add {name}=ON to my.cnf and restart MySQL, or read from its source.",
        )
