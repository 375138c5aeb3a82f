"""Reads the values that users type into a job file."""

import re
from collections.abc import Iterable, Mapping
from datetime import timedelta

from hudijoin.errors import Error

Duration = str | timedelta
Columns = str | Iterable[str] | Mapping[str, str]

_MILLIS = {
    spelling: millis
    for spellings, millis in [
        ("ms millisecond milliseconds", 1),
        ("s sec secs second seconds", 1000),
        ("m min mins minute minutes", 60_000),
        ("h hr hrs hour hours", 3_600_000),
        ("d day days", 86_400_000),
        ("w week weeks", 604_800_000),
    ]
    for spelling in spellings.split()
}
_LONGEST_MILLIS = 36_500 * _MILLIS["d"]
_MOST_ROWS_A_SECOND = 1_000_000_000
_MOST_TASKS = 720


def millis(value: Duration, argument: str, *, least: int = 1) -> int:
    """A duration such as "5s" or "30 days". A bare number has no unit, so it is refused."""
    if isinstance(value, timedelta):
        result = value / timedelta(milliseconds=1)
    else:
        match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([A-Za-z]+)\s*", str(value))
        # A capital M may well mean months.
        if not match or match[2] == "M" or match[2].lower() not in _MILLIS:
            raise Error(
                f"{argument}={value!r} is not a duration.",
                'give a number and one of the units ms, s, m, h, d and w, as in "30s".',
            )
        result = float(match[1]) * _MILLIS[match[2].lower()]
    if not least <= result <= _LONGEST_MILLIS:
        raise Error(f"{argument}={value!r} is out of range.", f"give {least} ms to 100 years.")
    return round(result)


def count(value: int, argument: str, most: int) -> int:
    if type(value) is not int or not 1 <= value <= most:
        raise Error(f"{argument}={value!r} is out of range.", f"give a whole number, 1 to {most}.")
    return value


def commit_every(value: Duration) -> int:
    return millis(value, "commit_every", least=10)


def parallelism(value: int) -> int:
    return count(value, "parallelism", _MOST_TASKS)


def refill_rate(value: int) -> int:
    return count(value, "refill_rate", _MOST_ROWS_A_SECOND)


def table_version(value: int) -> int:
    if type(value) is not int or value not in (6, 8, 9):
        raise Error(
            f"table_version={value!r} is not a version that hudijoin writes.",
            "give the number 8, or 6 for engines with Hudi 0.x, or 9.",
        )
    return value


def flag(value: bool, argument: str) -> bool:
    if not isinstance(value, bool):
        raise Error(f"{argument}={value!r} is not True or False.", "give one of them.")
    return value


def folder_name(value: str, argument: str) -> str:
    """A name that becomes one folder, so that it can never lead out of the warehouse."""
    if not isinstance(value, str) or not re.fullmatch(r"\w([\w .-]{0,58}\w)?", value):
        raise Error(
            f"The {argument} {value!r} cannot be a folder's name.",
            "use up to 60 letters, digits and underscores, with spaces, dots or hyphens between.",
        )
    return value


def column_pairs(value: Columns, argument: str) -> tuple[tuple[str, str], ...]:
    """A name, a list of names or a mapping. A name alone is paired with itself."""
    if isinstance(value, Mapping):
        pairs = tuple(value.items())
    else:
        names = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        pairs = tuple((name, name) for name in names)
    # A set has no order, and the order of columns is part of a table.
    if isinstance(value, set) or not all(isinstance(name, str) for pair in pairs for name in pair):
        raise Error(
            f"{argument}={value!r} does not name columns.",
            'give "id", ["a", "b"] or a mapping such as {"product_id": "id"}.',
        )
    return pairs


def column_names(value: Columns, argument: str) -> list[str]:
    return list(dict(column_pairs(value, argument)))


def options(values: Mapping[str, object] | None) -> dict[str, str]:
    """Raw Flink or Hudi options, which are all text."""
    return {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in (values or {}).items()
    }
