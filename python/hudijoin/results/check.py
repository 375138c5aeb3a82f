"""The result of a check."""

from dataclasses import dataclass

from hudijoin.errors import Error


@dataclass(frozen=True)
class Finding:
    """What was found, and its fix."""

    found: str
    fix: str

    @staticmethod
    def of(error: Error) -> "Finding":
        found, _, fix = str(error).partition("\nFix: ")
        return Finding(found, fix)

    def __str__(self) -> str:
        return str(Error(self.found, self.fix or None))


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
