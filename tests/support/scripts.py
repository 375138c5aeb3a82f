"""Writes SQL scripts, and points them at the servers of a test."""

import re
from pathlib import Path

from hudijoin import sql
from support.database import PASSWORD

CATALOG = "CREATE CATALOG lake WITH ('type' = 'hudi', 'catalog.path' = 'lake');"
KEY = "id INT PRIMARY KEY NOT ENFORCED"


def with_options(script, values):
    """The script with other values for some options, wherever it has them."""
    for key, value in values.items():
        quoted = "'{}' = '{}'".format(key, str(value).replace("'", "''"))
        pattern = rf"'{re.escape(key)}'\s*=\s*'(?:[^']|'')*'"
        script, count = re.subn(pattern, quoted.replace("\\", r"\\"), script)
        assert count, f"The script has no option {key}"
    return script


def pointed_at(db, script, password=PASSWORD):
    login = {"port": db.server.port, "username": db.name, "password": password}
    return with_options(script, login | {"database-name": db.name})


def mysql_table(name, columns, options=""):
    """One line that declares a MySQL table under its own name. `pointed_at` gives it a server."""
    return (
        f"CREATE TABLE `{name}` ({columns}) WITH ('connector' = 'mysql-cdc',"
        " 'hostname' = '127.0.0.1', 'port' = '1', 'username' = 'cdc', 'password' = 's3cret',"
        f" 'database-name' = 'shop', 'table-name' = '{name}'{options and ', '}{options});"
    )


def hudi_table(name, columns, options=""):
    """One line that declares a merge-on-read table in the catalog of `CATALOG`."""
    return (
        f"CREATE TABLE lake.shop.`{name}` ({columns}) WITH ('connector' = 'hudi',"
        f" 'table.type' = 'MERGE_ON_READ'{options and ', '}{options});"
    )


def kafka_table(name, columns, options=""):
    """One line that declares a topic of CSV records."""
    return (
        f"CREATE TABLE `{name}` ({columns}) WITH ('connector' = 'kafka', 'topic' = '{name}',"
        " 'properties.bootstrap.servers' = '127.0.0.1:1', 'format' = 'csv',"
        f" 'scan.startup.mode' = 'earliest-offset'{options and ', '}{options});"
    )


def load(*lines):
    """The job of a script, which is saved as job.sql in the current folder."""
    Path("job.sql").write_text("\n".join(lines), encoding="utf-8")
    return sql.load("job.sql")
