"""What a check has found so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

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


@dataclass
class Findings:
    """A problem keeps the job from running, and a warning does not. Each is noted once."""

    problems: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)

    def refuse(self, found: str, fix: str) -> None:
        if Finding(found, fix) not in self.problems:
            self.problems.append(Finding(found, fix))

    def warn(self, found: str, fix: str) -> None:
        if Finding(found, fix) not in self.warnings:
            self.warnings.append(Finding(found, fix))

    @contextmanager
    def noting(self) -> Iterator[None]:
        """An error ends the block and becomes a problem, so that the check goes on."""
        try:
            yield
        except Error as error:
            self.note(error)

    def note(self, error: Error) -> None:
        found, _, fix = str(error).partition("\nFix: ")
        self.refuse(found, fix)

    def raise_problems(self) -> None:
        """Raises one error that holds them all, if there are any."""
        if self.problems:
            raise Error("\n\n".join(map(str, self.problems)))
