"""The verb init."""

import json
import os
import re
import shlex
from pathlib import Path

from hudijoin.api.mysql import MySQL
from hudijoin.errors import Error
from hudijoin.gateway import jvm


def init(url: str, table: str | None, to: Path, tls: str | None, tls_ca: Path | None) -> None:
    db = MySQL(url, tls=tls, tls_ca=tls_ca)
    login, database = db._login.described("mysql"), db._database
    stem = database if re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", database) else "mysql"
    variable = f"{stem.upper().replace('-', '_')}_PASSWORD"
    password = db._login.reveal_password() or os.environ.get(variable, "")
    try:
        schema = jvm.call("schema", json.dumps(login), password, database)
    except Error as error:
        if password or error.cause != "access_denied":
            raise
        raise Error(f"{error}\nNo password was given. Put it in {variable}.") from None
    request = {"login": login, "database": database, "table": table, "schema": schema}
    made = jvm.call("starterJob", json.dumps(request | {"variable": password and variable}))
    try:
        with to.open("x", encoding="utf-8") as file:
            file.write(made["text"])
    except OSError as error:
        raise Error(f"{to} is not written: {error.strerror}.", "name a new file in --to.") from None
    print(f"Wrote {to}. {made['summary']}\nStart it with: hudijoin submit {shlex.quote(str(to))}")
