"""Finds all that would keep a job from running, in one pass. Changes nothing."""

import json
import shlex
from dataclasses import dataclass, replace

from hudijoin import java, preflight, resume_points
from hudijoin.definition import Definition, Write
from hudijoin.description import describe
from hudijoin.errors import Error
from hudijoin.findings import Finding, Findings
from hudijoin.jvm import Jvm
from hudijoin.launch import launch
from hudijoin.mysql import MySQLTable
from hudijoin.preflight import Server
from hudijoin.stream import HudiTable, inputs


@dataclass(frozen=True)
class Check:
    """What `Job.check` returns.

    Attributes:
        ok: Whether there are no problems.
        problems: What keeps the job from running.
        warnings: What its author should know, although it can run.
    """

    ok: bool
    problems: list[Finding]
    warnings: list[Finding]


def check(job: Definition) -> Check:
    findings = Findings()
    servers = preflight.survey(job, findings)
    for server in servers:
        with findings.noting():
            resume_points.require_available(job, server)
    with findings.noting():
        java.find()
        for write in job.writes:
            preflight.require_within_limits(write)
        _plan_all(job, servers, findings)
    return Check(not findings.problems, findings.problems, findings.warnings)


def _plan_all(job: Definition, servers: list[Server], findings: Findings) -> None:
    """The planner stops at its first refusal, so after one each table is planned by itself."""
    found = {(each.login, table.database, table.name) for each in servers for table in each.tables}
    parts = [
        part
        for part in (_with_inputs(write, job) for write in job.writes)
        if all(
            (table.login, table.database, table.name) in found
            for write in part
            for table in inputs(write.stream)
            if isinstance(table, MySQLTable)
        )
    ]
    if len(parts) == len(job.writes):
        try:
            _plan(job, servers, findings)
            return
        except Error:
            parts.append(list(job.writes))
    for part in parts:
        with findings.noting():
            _plan(replace(job, writes=tuple(part)), servers, findings)


def _with_inputs(write: Write, job: Definition) -> list[Write]:
    """A table, and those of the job that it is made from."""
    unvisited = {other.path: other for other in job.writes if other is not write}
    part = [write]
    for each in part:
        for table in inputs(each.stream):
            if isinstance(table, HudiTable) and table.path in unvisited:
                part.append(unvisited.pop(table.path))
    return part


def _plan(job: Definition, servers: list[Server], findings: Findings) -> None:
    jvm = Jvm.shared()
    with jvm.calling():
        tables = json.loads(jvm.entry.plan(describe(job, servers), launch(job, rebuild=False)))
    for table in tables:
        if table["action"] == "NEEDS_REBUILD":
            findings.refuse(
                table["reason"],
                "undo the change, or discard the table and load it again with "
                f"`submit JOB --rebuild {shlex.quote(table['name'])}`.",
            )
