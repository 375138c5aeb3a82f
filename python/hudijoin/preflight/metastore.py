"""The Spark SQL that registers a job's tables in a metastore, where they lie."""

import re
from pathlib import Path

from hudijoin.api.definition import Definition
from hudijoin.errors import Error

# Hudi takes a location in Spark's catalog for a path, although it is percent-encoded.
_ENCODED = re.compile(r'[\s\x00-\x1f"#%<>?\[\\\]^`{|}]')


def ddl(job: Definition) -> list[str]:
    """Spark takes the columns, keys and partitions from each table, which must exist by then."""
    database = _name(job.database)
    statements = [f"CREATE DATABASE IF NOT EXISTS {database}"]
    named: dict[str, str] = {}
    for write in job.writes:
        name = _name(write.name)
        if named.setdefault(name, write.name) != write.name:
            raise Error(
                f"Tables {named[name]} and {write.name} would both be {name} in a metastore.",
                "rename one of them.",
            )
        # Without a scheme Spark would look on its default file system.
        url = f"file://{write.path}" if isinstance(write.path, Path) else str(write.path)
        if sign := _ENCODED.search(str(write.path)):
            raise Error(
                f"The folder of table {write.name} has {sign[0]!r} in its path, "
                "and Hudi's catalog for Spark finds no table in such a folder.",
                "give the table another name or path, or load it in Spark by its path.",
            )
        statements.append(
            f"CREATE TABLE IF NOT EXISTS {database}.{name} USING hudi LOCATION {_text(url)}"
        )
    return statements


def _name(name: str) -> str:
    """A metastore takes ASCII letters, digits and underscores, and ignores case."""
    return f"`{re.sub(r'[^a-z0-9_]', '_', name.lower())}`"


def _text(text: str) -> str:
    """A shell may split a script at any semicolon."""
    escaped = re.sub(r"[';]", lambda sign: f"\\u{ord(sign[0]):04x}", text)
    return f"'{escaped}'"
