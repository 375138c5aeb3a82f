"""Turns a Flink SQL script into a Job.

`text` has the JVM parse it. `session` goes through its statements, `query` resolves the names of
each INSERT into a `relation`, and `streams` makes that of `join`, `select` and `where`.
"""

import os
from pathlib import Path

from hudijoin.api.job import Job
from hudijoin.errors import Error
from hudijoin.sql import text
from hudijoin.sql.remarks import Refused
from hudijoin.sql.session import Session

__all__ = ["load"]


def load(file: str | os.PathLike[str]) -> Job:
    """The job of a script. It starts the JVM, whose parser reads it, and connects to nothing.

    >>> job = hudijoin.sql.load("orders.sql")
    """
    session = Session(Path(file))
    try:
        for statement in text.statements(Path(file)):
            session.execute(statement)
        return session.job()
    except Refused as refused:
        raise Error(f"{file}, line {refused.line}: {refused}") from None
