"""The options of a WITH clause. Each is taken, ignored with a notice, or refused."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from hudijoin.api import arguments
from hudijoin.api.secret import Env
from hudijoin.errors import suggest
from hudijoin.sql import variables
from hudijoin.sql.remarks import Notices, Part, Refused, at


class Options:
    """A message has an option's value only if its reader asked for one of some choices."""

    def __init__(self, owner: str, line: int, options: Iterable[Part]) -> None:
        self.owner = owner
        self._line = line
        self._all = {option["key"]: option for option in options}
        self._asked: set[str] = set()

    def line(self, *keys: str) -> int:
        """That of the first of the options that is there, or else of their table."""
        return next((self._all[key]["line"] for key in keys if key in self._all), self._line)

    def text(self, *keys: str) -> str | None:
        """The value of an option that has several names."""
        self._asked.update(keys)
        with at(self.line(*keys)):
            values = {variables.expand(self._all[key]["value"]) for key in keys if key in self._all}
        if len(values) > 1:
            given = " and ".join(f"'{key}'" for key in keys if key in self._all)
            raise Refused(self.line(*keys), f"{self.owner} has {given}, which differ.", "keep one.")
        return values.pop() if values else None

    def required(self, *keys: str) -> str:
        if value := self.text(*keys):
            return value
        near = suggest(keys[0], self._all.keys() - self._asked)
        raise Refused(
            self._line,
            f"{self.owner} lacks the option '{keys[0]}'.",
            "add it." + (near and " Another is spelt almost like it."),
        )

    def secret(self, key: str) -> Env | None:
        self._asked.add(key)
        with at(self.line(key)):
            return variables.secret(key, self._all[key]["value"]) if key in self._all else None

    def choice(self, keys: str | tuple[str, ...], choices: Iterable[str], why: str = "") -> str:
        """One of the choices in any case, and by default the first."""
        names = (keys,) if isinstance(keys, str) else keys
        known = {choice.lower(): choice for choice in choices}
        value = self.text(*names)
        if value is not None and value.strip().lower() not in known:
            key = next(name for name in names if name in self._all)
            raise Refused(
                self.line(key),
                f"{self.owner} has '{key}' = '{value}', which is not supported. {why}".strip(),
                "use " + " or ".join(f"'{choice}'" for choice in known.values()) + ".",
            )
        return known[next(iter(known)) if value is None else value.strip().lower()]

    def flag(self, key: str, *, default: bool) -> bool:
        return self.choice(key, ["true", "false"] if default else ["false", "true"]) == "true"

    def number(self, key: str) -> int | None:
        value = self.text(key)
        if value is not None and not value.strip().isdecimal():
            raise Refused(
                self.line(key), f"The option '{key}' is not a whole number.", "give digits only."
            )
        return None if value is None else int(value)

    def starting(self, prefix: str) -> list[str]:
        """The keys with a prefix that nothing has asked for."""
        return [key for key in self._all if key.startswith(prefix) and key not in self._asked]

    def ignore(self, patterns: Iterable[str], notices: Notices, why: str) -> None:
        ignored = [key for key in self.starting("") if matches(key, patterns)]
        self._asked.update(ignored)
        if ignored:
            listed = ", ".join(f"'{key}'" for key in ignored)
            notices.append((self.line(*ignored), f"{self.owner} ignores {listed}: {why}"))

    def refuse_rest(self, reasons: Mapping[str, str], known: Iterable[str] = ()) -> None:
        for key in self.starting(""):
            reason = next((why for name, why in reasons.items() if matches(key, [name])), None)
            raise Refused(
                self.line(key),
                f"{self.owner} has the option '{key}', which "
                + (reason or "is unknown, or could change the rows.")
                + ("" if reason else suggest(key, [*self._asked, *known])),
                "remove it.",
            )


def matches(key: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(key, pattern) for pattern in patterns)


def millis(value: str, key: str) -> int:
    """A duration as Flink spells it, in which a bare number is milliseconds."""
    return arguments.millis(f"{value}ms" if value.strip().isdecimal() else value, key, least=0)


def is_utc(zone: str) -> bool:
    names = ("UTC", "GMT", "Z", "UNIVERSAL", "+00:00", "UTC+0", "GMT+0", "UTC+00:00", "GMT+00:00")
    return zone.strip().upper().removeprefix("ETC/") in names
