"""MySQL servers and tables, as a job file names them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from hudijoin.api.arguments import Columns, column_names
from hudijoin.api.folders import Location, local_path
from hudijoin.api.secret import Env
from hudijoin.api.stream import Stream
from hudijoin.errors import Error
from hudijoin.gateway import jvm

_TLS_MODES = ("disabled", "preferred", "required", "verify_ca", "verify_identity")
_METADATA = ("op_ts", "database_name", "table_name")
# The copies that gh-ost and pt-online-schema-change make of a table.
_NO_SHADOW = r"(?!_.+_(?:gho|ghc|del|new|old)$)"
# Java matches the patterns, and reads these otherwise than Python does, or not at all.
_UNPORTABLE = re.compile(r"\(\?(?![:!=]|<[!=])|\[.*(?:\[:|&&)|\{,|\\[^\WdDwW]")

_URL_FORM = (
    'write it as "mysql://user@host:3306/database", and give the password as '
    'password=hj.env("NAME").'
)


@dataclass(frozen=True)
class Login:
    """Tables with equal logins are read by one source."""

    host: str
    port: int
    user: str
    password: str | Env = field(repr=False, compare=False)
    tls: str = "preferred"
    tls_ca: Path | None = None

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    def reveal_password(self) -> str:
        return self.password.reveal() if isinstance(self.password, Env) else self.password

    def described(self, id: str) -> dict[str, Any]:
        """A MySqlLogin of JobDefinition.java, without its tables."""
        where = {"id": id, "host": self.host, "port": self.port, "user": self.user}
        return where | {"tls": self.tls, "tlsCa": self.tls_ca and str(self.tls_ca), "tables": []}


@dataclass(frozen=True)
class Shards:
    """Regular expressions for whole names, and the column that holds the name of a row's shard."""

    databases: str
    tables: str
    column: str = "_shard"


@dataclass(frozen=True)
class MySQLTable(Stream):
    """With shards, the database and the name are patterns between slashes, and only for show."""

    login: Login
    database: str
    name: str
    shards: Shards | None = None
    accepted_cascades: bool | frozenset[str] = field(default=False, compare=False)
    key: tuple[str, ...] | None = None
    metadata: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return f"{self.database}.{self.name}"


class MySQL:
    """A MySQL database. Index it for a table's stream. Nothing connects until a job starts.

    >>> shop = hj.MySQL("mysql://cdc@127.0.0.1:3306/shop", password=hj.env("SHOP_PASSWORD"))
    >>> orders = shop["orders"]

    Args:
        url: `mysql://user@host:port/database`.
        password: `hj.env("NAME")`, or text.
        tls: "disabled", "preferred", "required", "verify_ca" or "verify_identity", as in MySQL's
            clients. By default "preferred", or with `tls_ca` "verify_identity".
        tls_ca: A PEM file of the authorities to trust, in place of the system's.
        accept_cascades: The names of foreign keys whose actions may change rows unseen, or True
            for all. The job then keeps no state for them.
    """

    def __init__(
        self,
        url: str,
        password: str | Env | None = None,
        *,
        tls: str | None = None,
        tls_ca: Location | None = None,
        accept_cascades: bool | str | Iterable[str] = False,
    ) -> None:
        # No message repeats any part of the URL, which may hold a password.
        try:
            parts = urlsplit(url.strip().removeprefix("jdbc:"))
            port = parts.port or 3306
        except ValueError:
            raise Error("The MySQL URL has a host or port that is not valid.", _URL_FORM) from None
        database = parts.path.strip("/")
        if parts.scheme.split("+")[0] != "mysql" or not parts.hostname or not parts.username:
            raise Error("The MySQL URL lacks mysql://, a user or a host.", _URL_FORM)
        if parts.query or parts.fragment or "/" in database or "@" in database:
            raise Error("The MySQL URL has more after the database's name.", _URL_FORM)
        if not database:
            raise Error("The MySQL URL names no database.", _URL_FORM)
        if password is None:
            password = unquote(parts.password or "")
        elif parts.password is not None or not isinstance(password, str | Env):
            raise Error("The MySQL password is given twice, or is not text.", _URL_FORM)
        authorities = None if tls_ca is None else local_path(tls_ca, "tls_ca")
        user = unquote(parts.username)
        self._login = Login(
            parts.hostname, port, user, password, _tls(tls, authorities), authorities
        )
        self._accepted = _accepted(accept_cascades)
        self._database = unquote(database)

    def __getitem__(self, table: str) -> Stream:
        return self.table(table)

    def table(
        self, name: str, key: Columns | None = None, metadata: Mapping[str, str] | None = None
    ) -> MySQLTable:
        """`db[name]`, with options.

        >>> log = shop.table("log", key="request_id", metadata={"changed_at": "op_ts"})

        Args:
            name: The table's name in the URL's database.
            key: For a table with no primary key, columns that are unique and never NULL.
            metadata: Columns to add. Each holds "op_ts", "database_name" or "table_name".
        """
        if not isinstance(name, str):
            raise Error(f"{name!r} is not a table's name.", 'name one table, as in shop["orders"].')
        columns = None if key is None else key_columns(key)
        return MySQLTable(
            self._login, self._database, name, None, self._accepted, columns, _metadata(metadata)
        )

    def tables(self) -> list[str]:
        """The names of its tables, without views. Unlike describing a job, this connects."""
        return [table["name"] for table in self._schema()["tables"]]

    def _schema(self) -> Any:
        """As in DatabaseSchema.java."""
        login = json.dumps(self._login.described("mysql"))
        return jvm.call("schema", login, self._login.reveal_password(), self._database)

    def shards(
        self,
        tables: str,
        databases: str | None = None,
        key: Columns | None = None,
        metadata: Mapping[str, str] | None = None,
        column: str = "_shard",
    ) -> Stream:
        r"""All tables whose names match, as one stream. They must have the same columns and key.

        The stream's key starts with a column `_shard`, which holds `database.table`.

        >>> orders = shop.shards(r"orders_\d+")

        Args:
            tables: A regular expression for the whole of a table's name.
            databases: The same for databases. By default, the one in the URL.
            key: As for `table`.
            metadata: As for `table`.
            column: Another name for `_shard`.
        """
        shards = Shards(
            re.escape(self._database) if databases is None else pattern(databases, "databases"),
            f"{_NO_SHADOW}(?:{pattern(tables, 'tables')})",
            column_names([column], "column")[0],
        )
        database = self._database if databases is None else f"/{databases}/"
        return replace(self.table(f"/{tables}/", key, metadata), database=database, shards=shards)

    def __repr__(self) -> str:
        return f"MySQL('mysql://{self._login.user}@{self._login}/{self._database}')"


def _tls(mode: str | None, authorities: Path | None) -> str:
    if mode is None:
        return "preferred" if authorities is None else "verify_identity"
    known = str(mode).lower().replace("-", "_")
    if known not in _TLS_MODES:
        raise Error(f"tls={mode!r} is unknown.", f"use one of {', '.join(_TLS_MODES)}.")
    if authorities is not None and not known.startswith("verify"):
        raise Error(
            f"tls={mode!r} checks no certificate, so tls_ca would go unused.",
            'use "verify_ca" or "verify_identity".',
        )
    return known


def _accepted(keys: bool | str | Iterable[str]) -> bool | frozenset[str]:
    if isinstance(keys, bool):
        return keys
    names = list(keys) if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys]
    if not all(isinstance(name, str) for name in names):
        raise Error(
            f"accept_cascades={keys!r} names no foreign keys.", "give their names, or True."
        )
    return frozenset(names)


def key_columns(key: Columns) -> tuple[str, ...]:
    if not (columns := column_names(key, "key")):
        raise Error("A key has no columns.", "name those that tell a table's rows apart.")
    return tuple(columns)


def _metadata(columns: Mapping[str, str] | None) -> tuple[tuple[str, str], ...]:
    if columns is None:
        return ()
    if not isinstance(columns, Mapping) or not all(
        isinstance(name, str) and name and what in _METADATA for name, what in columns.items()
    ):
        raise Error(
            f"metadata={columns!r} is unknown.",
            f"map each new column's name to one of {', '.join(_METADATA)}.",
        )
    return tuple(columns.items())


def pattern(text: str, argument: str) -> str:
    fix = r"give a regular expression with groups, classes, \d and \w at most, as in orders_\d+."
    try:
        re.compile(text)
    except (re.error, TypeError) as error:
        raise Error(f"{argument}={text!r} is not a pattern: {error}.", fix) from None
    bare = text.removeprefix("^").removesuffix("$") if not text.endswith(r"\$") else text
    if not bare or _UNPORTABLE.search(bare) or re.search(r"(?<![\\\[])[$^]", bare):
        raise Error(f"{argument}={text!r} is empty, or has syntax that is not supported.", fix)
    return bare
