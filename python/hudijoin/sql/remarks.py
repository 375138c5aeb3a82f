"""Refusals and notices, each with its line of the script."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hudijoin.errors import Error

# A statement or a piece of one, as the Java package sql gives it. Each has a kind and a line.
Part = dict[str, Any]

# Lines, and what to say of them.
Notices = list[tuple[int, str]]


class Refused(Error):
    def __init__(self, line: int, found: str, fix: str | None = None) -> None:
        super().__init__(found, fix)
        self.line = line


def supported(part: Part) -> Part:
    if part["kind"] == "refused":
        raise Refused(part["line"], part["found"], part["fix"])
    return part


@contextmanager
def at(line: int) -> Iterator[None]:
    """Gives a line to an error that has none."""
    try:
        yield
    except Refused:
        raise
    except Error as error:
        raise Refused(line, str(error)) from None
