"""What a job needs of a MySQL server."""

import re

from hudijoin.errors import Error
from hudijoin.preflight.catalog import Catalog
from hudijoin.results.findings import Findings

_OLDEST = (5, 7)
_UNTESTED = (9,)
_HOUR = 3600
_DAY = 24 * _HOUR
# A slow snapshot, so that the warning comes early.
_ROWS_A_SECOND = 20_000

# Amazon RDS and Aurora purge the binlog by a setting of their own, and give its files this name.
_RDS_RETENTION = "binlog retention hours"
_RDS_MOST_HOURS = 168
_RDS_BINLOG = "mysql-bin-changelog"

# A server that lacks one of these variables cannot have it wrong.
_NEEDED_SETTINGS = {
    "binlog_format": "ROW",
    "binlog_row_image": "FULL",
    "binlog_row_value_options": "",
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
    if tag := re.search(r":([a-z_]\w*)", server.executed_gtids()):
        findings.refuse(
            f"MySQL at {server.login} has the GTID tag {tag[1]}, which Flink CDC cannot read.",
            "read from a server whose gtid_executed has no tags.",
        )


def _retention(server: Catalog, rows: int, findings: Findings) -> None:
    needed = _DAY + rows // _ROWS_A_SECOND
    days = needed // _DAY + 2
    rds = server.rds_configuration()
    if _RDS_RETENTION in rds:
        # NULL means that a file goes as soon as it can.
        kept = int(rds[_RDS_RETENTION] or 0) * _HOUR
        hours = min(days * _DAY // _HOUR, _RDS_MOST_HOURS)
        fix = f"run CALL mysql.rds_set_configuration('{_RDS_RETENTION}', {hours})."
    elif server.settings["log_bin_basename"].endswith(_RDS_BINLOG):
        findings.warn(
            f"MySQL at {server.login} is on Amazon RDS or Aurora, which purge the binlog at once "
            f"unless told otherwise. The user {server.login.user} may not ask how long it is kept.",
            f"run GRANT EXECUTE ON PROCEDURE mysql.rds_show_configuration TO {server.account()}.",
        )
        return
    else:
        kept = int(server.settings.get("binlog_expire_logs_seconds", 0)) or int(
            float(server.settings.get("expire_logs_days", 0)) * _DAY
        )
        if not kept or server.settings.get("binlog_expire_logs_auto_purge") == "OFF":
            return
        setting = (
            f"binlog_expire_logs_seconds = {days * _DAY}"
            if "binlog_expire_logs_seconds" in server.settings
            else f"expire_logs_days = {days}"
        )
        fix = f"run SET GLOBAL {setting}, and put the same in my.cnf."
    if kept < needed:
        how_long = f"for {kept / _HOUR:.3g} hours" if kept else "no longer than it must"
        findings.warn(
            f"MySQL at {server.login} keeps its binlog {how_long}. If the snapshot or a stop "
            "lasts longer, the job must start over.",
            fix,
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
