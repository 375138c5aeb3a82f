"""Asks a MySQL server what a job needs to know: its settings, its tables and its position."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pymysql
from pymysql.constants import ER

from hudijoin.errors import Error, suggest
from hudijoin.mysql import Login, MySQLTable

_TIMEOUT_SECONDS = 5

# A server that lacks one of these variables cannot have it wrong.
_NEEDED_SETTINGS = {
    "binlog_format": "ROW",
    "binlog_row_image": "FULL",
    "binlog_row_value_options": "",
    "binlog_transaction_compression": "OFF",
}


@dataclass(frozen=True)
class Column:
    name: str
    data_type: str
    unsigned: bool
    precision: int
    scale: int
    collation: str | None


@dataclass(frozen=True)
class Table:
    database: str
    name: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    uniques: tuple[tuple[str, ...], ...]
    estimated_rows: int


class Catalog:
    """One connection. Names go into its queries as values only."""

    def __init__(self, login: Login, connection: pymysql.Connection[Any]) -> None:
        self._login = login
        self._connection = connection

    def uuid(self) -> str:
        return str(self._query("SELECT @@server_uuid")[0][0])

    def setting_problems(self) -> list[Error]:
        settings = dict(
            self._query(
                "SHOW GLOBAL VARIABLES WHERE Variable_name IN %s", ["log_bin", *_NEEDED_SETTINGS]
            )
        )
        if settings["log_bin"] != "ON":
            return [
                Error(
                    f"MySQL at {self._login} has its binlog off, and changes are read from it.",
                    "add log-bin, server-id=1 and binlog-format=ROW to [mysqld] in my.cnf, "
                    "remove skip-log-bin, and restart MySQL.",
                )
            ]
        self.binlog_end()
        return [
            Error(
                f"MySQL at {self._login} has {name}={settings[name]}; '{needed}' is needed.",
                f"run SET GLOBAL {name} = '{needed}', put the same in my.cnf, "
                "and have the applications reconnect.",
            )
            for name, needed in _NEEDED_SETTINGS.items()
            if settings.get(name, needed) != needed
        ]

    def binlog_end(self) -> tuple[str, int]:
        version = self._query("SELECT VERSION()")[0][0]
        renamed = tuple(map(int, version.split(".")[:2])) >= (8, 2) and "MariaDB" not in version
        row = self._query("SHOW BINARY LOG STATUS" if renamed else "SHOW MASTER STATUS")[0]
        return row[0], row[1]

    def table(self, table: MySQLTable) -> Table:
        listed = self._query(
            "SELECT TABLE_NAME, TABLE_TYPE, TABLE_ROWS FROM information_schema.TABLES "
            "WHERE TABLE_SCHEMA = %s",
            table.database,
        )
        found = {name: (kind, rows) for name, kind, rows in listed}
        if table.name not in found:
            raise Error(
                f"MySQL at {self._login} has no table {table} that {self._login.user} may read."
                + suggest(table.name, found),
                f"check the name, or run GRANT SELECT ON {_quoted(table.database)}."
                f"{_quoted(table.name)} TO {self._account()}.",
            )
        kind, rows = found[table.name]
        if kind != "BASE TABLE":
            raise Error(
                f"{table} is a view, and the binlog holds changes of tables only.",
                "read the tables behind it, and join them in the job.",
            )
        key, *uniques = self._keys(table)
        columns = self._columns(table)
        return Table(table.database, table.name, columns, key, tuple(uniques), rows or 0)

    def _columns(self, table: MySQLTable) -> tuple[Column, ...]:
        rows = self._query(
            "SELECT COLUMN_NAME, DATA_TYPE, COLUMN_TYPE LIKE '%%int%%unsigned%%', "
            "IFNULL(NUMERIC_PRECISION, 0), IFNULL(NUMERIC_SCALE, 0), COLLATION_NAME, EXTRA "
            "FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s "
            "ORDER BY ORDINAL_POSITION",
            table.database,
            table.name,
        )
        for name, *_, extra in rows:
            if "INVISIBLE" in extra:
                raise Error(
                    f"Column {name} of {table} is invisible, so a snapshot would not read it.",
                    f"run ALTER TABLE {_quoted(table.name)} ALTER {_quoted(name)} SET VISIBLE.",
                )
        return tuple(
            Column(name, data_type, bool(unsigned), int(precision), int(scale), collation)
            for name, data_type, unsigned, precision, scale, collation, _ in rows
        )

    def _keys(self, table: MySQLTable) -> list[tuple[str, ...]]:
        """The columns of each unique index, the primary key first."""
        indexes: dict[str, tuple[str, ...]] = {}
        for index, column in self._query(
            "SELECT INDEX_NAME, COLUMN_NAME FROM information_schema.STATISTICS "
            "WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s AND NON_UNIQUE = 0 "
            "ORDER BY INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX",
            table.database,
            table.name,
        ):
            indexes[index] = (*indexes.get(index, ()), column)
        if "PRIMARY" not in indexes:
            raise Error(
                f"{table} has no primary key, which is needed to tell which row has changed.",
                f"run ALTER TABLE {_quoted(table.name)} ADD PRIMARY KEY (...).",
            )
        # A part that is an expression has no column.
        return [columns for columns in indexes.values() if all(columns)]

    def _account(self) -> str:
        user, _, host = self._query("SELECT CURRENT_USER()")[0][0].rpartition("@")
        return f"{_quoted(user)}@{_quoted(host)}"

    def _query(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        try:
            with self._connection.cursor() as cursor:
                cursor.execute(sql, values or None)
                return list(cursor.fetchall())
        except pymysql.MySQLError as error:
            if error.args[0] == ER.SPECIFIC_ACCESS_DENIED_ERROR:
                raise Error(
                    f"The user {self._login.user} may not read the binlog at {self._login}.",
                    f"run GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {self._account()}.",
                ) from None
            raise _unreachable(self._login, error) from None


@contextmanager
def connect(login: Login) -> Iterator[Catalog]:
    try:
        connection = pymysql.connect(
            host=login.host,
            port=login.port,
            user=login.user,
            # As text, PyMySQL would send it in Latin-1.
            password=login.reveal_password().encode(),
            connect_timeout=_TIMEOUT_SECONDS,
            read_timeout=_TIMEOUT_SECONDS * 2,
            autocommit=True,
        )
    except pymysql.MySQLError as error:
        if error.args[0] == ER.ACCESS_DENIED_ERROR:
            raise Error(
                f"MySQL at {login} refused the user {login.user} with this password.",
                "check the password, and that the account may connect from this machine.",
            ) from None
        raise _unreachable(login, error) from None
    with connection:
        yield Catalog(login, connection)


def _unreachable(login: Login, error: pymysql.MySQLError) -> Error:
    return Error(
        f"MySQL at {login} does not answer: {error.args[-1]}",
        "check the host and port in the URL, and that the server is running and reachable.",
    )


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
