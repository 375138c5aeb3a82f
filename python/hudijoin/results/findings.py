"""A problem or a warning of a check."""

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
