"""The errors that hudijoin raises."""

from collections.abc import Iterable


class Error(Exception):
    """Something that the user can mend. The text says what was found, then the fix.

    Attributes:
        cause: Why the job was refused or has failed, such as "unreachable" or "column_missing".
            None for a mistake in a call's arguments, and for a failure that was not foreseen.
        tables: The source tables, topics and written tables that it is about.
    """

    def __init__(
        self,
        found: str,
        fix: str | None = None,
        *,
        cause: str | None = None,
        tables: Iterable[str] = (),
    ) -> None:
        super().__init__(found if fix is None else f"{found}\nFix: {fix}")
        self.cause = cause
        self.tables = tuple(tables)


class CatchUpTimeout(Error, TimeoutError):
    """A wait ran out of time, or found the job stalled. The job goes on."""
