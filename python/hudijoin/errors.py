"""The errors that hudijoin raises."""

import difflib
from collections.abc import Iterable


class Error(Exception):
    """Something that the user can mend. The text says what was found, then the fix."""

    def __init__(self, found: str, fix: str | None = None) -> None:
        super().__init__(found if fix is None else f"{found}\nFix: {fix}")


class CatchUpTimeout(Error, TimeoutError):
    """A wait ran out of time, or found the job stalled. The job goes on."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing."""
    by_folded = {each.casefold(): each for each in known}
    near = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[near[0]]}?" if near else ""
