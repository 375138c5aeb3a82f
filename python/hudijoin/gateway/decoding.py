"""Makes the dataclasses of `results` from the JSON that Java answers with."""

import dataclasses
import functools
import re
from datetime import datetime, timezone
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

T = TypeVar("T")


def decode(kind: type[T], value: Any) -> T:
    """Java's names are in camel case, and its times in milliseconds since 1970."""
    result: T = _decode(kind, value)
    return result


def _decode(kind: Any, value: Any) -> Any:
    if value is None:
        return None
    if get_origin(kind) is UnionType:
        return _decode(get_args(kind)[0], value)
    if get_origin(kind) is list:
        return [_decode(get_args(kind)[0], each) for each in value]
    if get_origin(kind) is dict:
        return {key: _decode(get_args(kind)[1], each) for key, each in value.items()}
    if kind is datetime:
        return datetime.fromtimestamp(value / 1000, timezone.utc)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        # A status that an earlier release has published lacks the later fields.
        given = [field for field in _fields(kind) if field[1] in value]
        return kind(**{name: _decode(hint, value[key]) for name, key, hint in given})
    return value


@functools.cache
def _fields(kind: type) -> list[tuple[str, str, Any]]:
    return [
        (name, re.sub(r"_(\w)", lambda match: match[1].upper(), name), hint)
        for name, hint in get_type_hints(kind).items()
    ]
