"""`${NAME}` in the value of an option, which stands for a variable of the environment."""

import os
import re
from dataclasses import dataclass, field

from hudijoin.api.secret import Env
from hudijoin.errors import Error

_VARIABLE = re.compile(r"\$\$\{|\$\{(?:([A-Za-z_][A-Za-z0-9_]*)\})?")
_SECRET_KEY = re.compile(r"password|secret|token|jaas|credential|[.-]key$", re.IGNORECASE)


@dataclass(frozen=True)
class Template(Env):
    """A secret that is text, or has text around its variables. Its name is that of its option."""

    text: str = field(repr=False, compare=False)

    def reveal(self) -> str:
        return expand(self.text)


def is_secret(key: str) -> bool:
    return bool(_SECRET_KEY.search(key))


def secret(key: str, text: str) -> Env:
    """Its variables are read when the job starts, so that `show` and `status` need none."""
    _require_names(text)
    whole = _VARIABLE.fullmatch(text)
    return Env(whole[1]) if whole and whole[1] else Template(key, text)


def expand(text: str) -> str:
    _require_names(text)
    return _VARIABLE.sub(lambda match: _value(match[1]) if match[1] else "${", text)


def _value(name: str) -> str:
    if name not in os.environ:
        raise Error(f"The environment variable {name} is not set.", "export it, then try again.")
    return os.environ[name]


def _require_names(text: str) -> None:
    if any(match[0] == "${" for match in _VARIABLE.finditer(text)):
        raise Error(
            "A value has a ${ that does not start a ${NAME}.",
            "name a variable of the environment, with no default, or write $${ for the two signs.",
        )
