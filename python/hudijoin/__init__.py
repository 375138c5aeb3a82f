"""Keeps a wide Apache Hudi table equal to a SQL join over live MySQL tables and Kafka topics."""

from hudijoin.api.catalog import Glue, Hive
from hudijoin.api.job import Job
from hudijoin.api.kafka import Kafka
from hudijoin.api.mysql import MySQL
from hudijoin.api.run import Run
from hudijoin.api.secret import Env, env
from hudijoin.api.stream import Stream, union
from hudijoin.api.tables import read_table, read_tables
from hudijoin.errors import CatchUpTimeout, Error
from hudijoin.results.bundle import Bundle
from hudijoin.results.check import Check, Finding
from hudijoin.results.plan import JoinPlan, Plan, TablePlan
from hudijoin.results.status import (
    Event,
    HeldRow,
    Position,
    SourceStatus,
    Status,
    TableStatus,
    TopicStatus,
)
from hudijoin.results.verification import Difference, TableComparison, Verification

__all__ = [
    "Bundle",
    "CatchUpTimeout",
    "Check",
    "Difference",
    "Env",
    "Error",
    "Event",
    "Finding",
    "Glue",
    "HeldRow",
    "Hive",
    "Job",
    "JoinPlan",
    "Kafka",
    "MySQL",
    "Plan",
    "Position",
    "Run",
    "SourceStatus",
    "Status",
    "Stream",
    "TableComparison",
    "TablePlan",
    "TableStatus",
    "TopicStatus",
    "Verification",
    "env",
    "read_table",
    "read_tables",
    "union",
]
