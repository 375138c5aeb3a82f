"""MySQL servers and tables, as a job file names them."""

from __future__ import annotations

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from hudijoin.errors import Error
from hudijoin.secret import Env
from hudijoin.stream import Stream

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

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    def reveal_password(self) -> str:
        return self.password.reveal() if isinstance(self.password, Env) else self.password


@dataclass(frozen=True)
class MySQLTable(Stream):
    login: Login
    database: str
    name: str

    def __str__(self) -> str:
        return f"{self.database}.{self.name}"


class MySQL:
    """A MySQL database. Index it for a table's stream. Nothing connects until a job starts.

    >>> shop = hj.MySQL("mysql://cdc@127.0.0.1:3306/shop", password=hj.env("SHOP_PASSWORD"))
    >>> orders = shop["orders"]
    """

    def __init__(self, url: str, password: str | Env | None = None) -> None:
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
        self._login = Login(parts.hostname, port, unquote(parts.username), password)
        self._database = unquote(database)

    def __getitem__(self, table: str) -> Stream:
        if not isinstance(table, str):
            raise Error(
                f"{table!r} is not a table's name.", 'name one table, as in shop["orders"].'
            )
        return MySQLTable(self._login, self._database, table)

    def __repr__(self) -> str:
        return f"MySQL('mysql://{self._login.user}@{self._login}/{self._database}')"
