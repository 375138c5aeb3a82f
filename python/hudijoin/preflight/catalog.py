"""Asks a MySQL server what a job needs to know: its settings, its tables and its position."""

from __future__ import annotations

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pymysql
from pymysql.constants import CR, ER

from hudijoin.api.mysql import Login, Shards
from hudijoin.errors import Error

_TIMEOUT_SECONDS = 5
_TLS_REQUIRED = 3159
_SESSION = (
    "SET sql_mode = '', sql_quote_show_create = 1, sql_select_limit = 18446744073709551615"
    " /*!80003 , information_schema_stats_expiry = 0 */"
)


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
    """A table, or all the shards of one."""

    database: str
    name: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    uniques: tuple[tuple[str, ...], ...]
    estimated_rows: int
    shards: Shards | None = None


@dataclass(frozen=True)
class Entry:
    """A line in a server's list of tables. A view has no engine."""

    database: str
    name: str
    engine: str | None
    estimated_rows: int

    def __str__(self) -> str:
        return f"{self.database}.{self.name}"

    def quoted(self) -> str:
        return f"{quoted(self.database)}.{quoted(self.name)}"


class Catalog:
    """One connection. Names go into its queries as values, or quoted.

    Attributes:
        tls: The login's mode, with "preferred" settled as "required" or "disabled".
    """

    def __init__(self, login: Login, connection: pymysql.Connection[Any], tls: str) -> None:
        self.login = login
        self.tls = tls
        self._connection = connection

    @cached_property
    def settings(self) -> dict[str, str]:
        return dict(self._query("SHOW GLOBAL VARIABLES"))

    @cached_property
    def version(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.settings["version"])[:3]))

    @property
    def caseless(self) -> bool:
        """Whether the names of databases and tables are read without regard to case."""
        return self.settings["lower_case_table_names"] != "0"

    def binlog_status(self) -> tuple[Any, ...]:
        """The file, the offset, the only databases that are logged, and those that are not."""
        return self._query(self._spelt("SHOW BINARY LOG STATUS", "SHOW MASTER STATUS"))[0]

    def binlog_end(self) -> tuple[str, int]:
        file, offset, *_ = self.binlog_status()
        return file, offset

    def executed_gtids(self) -> str:
        return str(self._query("SELECT @@global.gtid_executed")[0][0])

    def rds_configuration(self) -> dict[str, str | None]:
        """The settings of Amazon RDS or Aurora. Empty elsewhere, or if the user may not ask."""
        for sql in (
            "SELECT name, value FROM mysql.rds_configuration",
            "CALL mysql.rds_show_configuration",
        ):
            with suppress(Error):
                return {name: value for name, value, *_ in self._query(sql)}
        return {}

    def require_binlog_stream(self) -> None:
        """This statement needs the same grant as the stream, and disturbs no reader."""
        self._query(self._spelt("SHOW REPLICAS", "SHOW SLAVE HOSTS"))

    def is_replica(self) -> bool:
        return bool(self._query(self._spelt("SHOW REPLICA STATUS", "SHOW SLAVE STATUS")))

    def databases(self) -> list[str]:
        return [name for (name,) in self._query("SHOW DATABASES")]

    def entries(self, database: str) -> list[Entry]:
        rows = self._query(
            "SELECT TABLE_SCHEMA, TABLE_NAME, ENGINE, IFNULL(TABLE_ROWS, 0) "
            "FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s ORDER BY TABLE_NAME",
            database,
        )
        return [Entry(schema, name, engine, int(count)) for schema, name, engine, count in rows]

    def table(self, entry: Entry) -> Table:
        """Its key is empty if it has none."""
        rows = self._query(
            "SELECT COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, "
            "IFNULL(NUMERIC_PRECISION, 0), IFNULL(NUMERIC_SCALE, 0), COLLATION_NAME "
            "FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s "
            "ORDER BY ORDINAL_POSITION",
            entry.database,
            entry.name,
        )
        columns = tuple(
            Column(
                name,
                kind,
                kind.endswith("int") and "unsigned" in spelt,
                int(precision),
                int(scale),
                collation,
            )
            for name, kind, spelt, precision, scale, collation in rows
        )
        indexes = self._unique_indexes(entry)
        key = indexes.pop("PRIMARY", ())
        # A part that is an expression has no column.
        uniques = tuple(parts for parts in indexes.values() if all(parts))
        return Table(entry.database, entry.name, columns, key, uniques, entry.estimated_rows)

    def require_readable(self, entry: Entry) -> None:
        """information_schema would hide the columns that a grant leaves out."""
        self._query(f"SELECT * FROM {entry.quoted()} LIMIT 0", about=entry)

    def account(self) -> str:
        user, _, host = self._query("SELECT CURRENT_USER()")[0][0].rpartition("@")
        return f"{quoted(user)}@{quoted(host)}"

    def _unique_indexes(self, entry: Entry) -> dict[str, tuple[str, ...]]:
        indexes: dict[str, tuple[str, ...]] = {}
        for index, column in self._query(
            "SELECT INDEX_NAME, COLUMN_NAME FROM information_schema.STATISTICS "
            "WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s AND NON_UNIQUE = 0 "
            "ORDER BY INDEX_NAME, SEQ_IN_INDEX",
            entry.database,
            entry.name,
        ):
            indexes[index] = (*indexes.get(index, ()), column)
        return indexes

    def _spelt(self, new: str, old: str) -> str:
        return new if self.version >= (8, 2) else old

    def _query(
        self, sql: str, *values: object, about: Entry | None = None
    ) -> list[tuple[Any, ...]]:
        try:
            with self._connection.cursor() as cursor:
                cursor.execute(sql, values or None)
                return list(cursor.fetchall())
        except pymysql.MySQLError as error:
            user = self.login.user
            if error.args[0] == ER.SPECIFIC_ACCESS_DENIED_ERROR:
                raise Error(
                    f"The user {user} may not read the binlog at {self.login}.",
                    f"run GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {self.account()}.",
                ) from None
            if about and error.args[0] in (
                ER.TABLEACCESS_DENIED_ERROR,
                ER.COLUMNACCESS_DENIED_ERROR,
            ):
                raise Error(
                    f"The user {user} may not read all of {about} at {self.login}.",
                    f"run GRANT SELECT ON {about.quoted()} TO {self.account()}.",
                ) from None
            raise _unreachable(self.login, error) from None


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


@contextmanager
def connect(login: Login) -> Iterator[Catalog]:
    try:
        connection, tls = _negotiate(login)
    except pymysql.MySQLError as error:
        raise _refused(login, error) from None
    with connection:
        yield Catalog(login, connection, tls)


def _negotiate(login: Login) -> tuple[pymysql.Connection[Any], str]:
    if login.tls != "preferred":
        return _open(login, login.tls), login.tls
    try:
        return _open(login, "required"), "required"
    except pymysql.MySQLError as error:
        if not _is_about_tls(error):
            raise
    return _open(login, "disabled"), "disabled"


def _open(login: Login, tls: str) -> pymysql.Connection[Any]:
    return pymysql.connect(
        host=login.host,
        port=login.port,
        user=login.user,
        # As text, PyMySQL would send it in Latin-1.
        password=login.reveal_password().encode(),
        ssl=None if tls == "disabled" else _context(login, tls),
        ssl_disabled=tls == "disabled",
        connect_timeout=_TIMEOUT_SECONDS,
        read_timeout=_TIMEOUT_SECONDS * 2,
        init_command=_SESSION,
        autocommit=True,
    )


def _context(login: Login, tls: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = tls == "verify_identity"
    if tls == "required":
        context.verify_mode = ssl.CERT_NONE
    elif (authorities := login.authorities()) is not None:
        context.load_verify_locations(cadata=authorities)
    else:
        context.load_default_certs()
    return context


def _is_about_tls(error: pymysql.MySQLError) -> bool:
    return error.args[0] == CR.CR_SSL_CONNECTION_ERROR or isinstance(
        getattr(error, "original_exception", None), ssl.SSLError
    )


def _refused(login: Login, error: pymysql.MySQLError) -> Error:
    if _is_about_tls(error):
        return Error(
            f'MySQL at {login} gives no TLS that meets tls="{login.tls}": {error.args[-1]}',
            "turn TLS on in the server, give tls_ca= the authority that signed its certificate, "
            "and use the host name that the certificate has.",
        )
    if error.args[0] == _TLS_REQUIRED:
        return Error(f"MySQL at {login} takes only connections with TLS.", 'set tls="required".')
    if error.args[0] == ER.ACCESS_DENIED_ERROR:
        return Error(
            f"MySQL at {login} refused the user {login.user} with this password.",
            "check the password, and that the account may connect from this machine"
            + (" without TLS." if login.tls == "disabled" else "."),
        )
    return _unreachable(login, error)


def _unreachable(login: Login, error: pymysql.MySQLError) -> Error:
    return Error(
        f"MySQL at {login} does not answer: {error.args[-1]}",
        "check the host and port in the URL, and that the server is running and reachable.",
    )
