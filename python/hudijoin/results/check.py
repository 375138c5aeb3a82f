"""The result of a check."""

from dataclasses import dataclass

from hudijoin.results.findings import Finding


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
