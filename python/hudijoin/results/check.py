"""Finds all that would keep a job from running, in one pass. Changes nothing."""

import json
from dataclasses import dataclass
from typing import Any

from hudijoin.api.definition import Definition
from hudijoin.api.description import describe
from hudijoin.errors import Error
from hudijoin.gateway.jvm import Jvm
from hudijoin.preflight import survey as preflight
from hudijoin.preflight.survey import Server
from hudijoin.results.findings import Finding, Findings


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

    @staticmethod
    def of(answer: dict[str, Any]) -> "Check":
        problems, warnings = (
            [Finding(**each) for each in answer[kind]] for kind in ("problems", "warnings")
        )
        return Check(answer["ok"], problems, warnings)


def check(job: Definition, launch: str) -> Check:
    findings = Findings()
    _examine(job, launch, findings)
    return Check(not findings.problems, findings.problems, findings.warnings)


def admit(job: Definition, launch: str) -> list[Server]:
    """Returns the job's servers, or raises one error with every problem."""
    findings = Findings()
    servers = _examine(job, launch, findings)
    findings.raise_problems()
    return servers


def _examine(job: Definition, launch: str, findings: Findings) -> list[Server]:
    """Python looks at folders and MySQL. Checkup.java plans, and looks at state and topics."""
    servers = preflight.survey(job, findings)
    secrets = {server.id: server.login.reveal_password() for server in servers}
    for topic, login in job.topics().items():
        with findings.noting():
            secrets[login] = json.dumps(topic.reveal_properties())
    with findings.noting():
        jvm = Jvm.shared()
        with jvm.calling():
            problems = jvm.entry.check(describe(job, servers), json.dumps(secrets), launch)
        for problem in json.loads(problems):
            findings.note(Error(problem))
    return servers
