"""Keeps a wide Apache Hudi table equal to a SQL join over live MySQL tables and Kafka topics."""

from hudijoin.errors import CatchUpTimeout, Error
from hudijoin.job import Job
from hudijoin.kafka import Kafka
from hudijoin.mysql import MySQL
from hudijoin.plan import JoinPlan, Plan, TablePlan
from hudijoin.run import Run
from hudijoin.secret import Env, env
from hudijoin.status import SourceStatus, Status, TableStatus, TopicStatus
from hudijoin.stream import Stream
from hudijoin.tables import read_table
from hudijoin.verify_result import Difference, TableComparison, Verification

__all__ = [
    "CatchUpTimeout",
    "Difference",
    "Env",
    "Error",
    "Job",
    "JoinPlan",
    "Kafka",
    "MySQL",
    "Plan",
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
]
