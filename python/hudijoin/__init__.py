"""Keeps a wide Apache Hudi table equal to a SQL join over live MySQL tables."""

from hudijoin.errors import CatchUpTimeout, Error
from hudijoin.job import Job
from hudijoin.mysql import MySQL
from hudijoin.run import Run
from hudijoin.secret import Env, env
from hudijoin.status import SourceStatus, Status, TableStatus
from hudijoin.stream import Stream
from hudijoin.tables import read_table

__all__ = [
    "CatchUpTimeout",
    "Env",
    "Error",
    "Job",
    "MySQL",
    "Run",
    "SourceStatus",
    "Status",
    "Stream",
    "TableStatus",
    "env",
    "read_table",
]
