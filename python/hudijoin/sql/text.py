"""Reads a script's file, and has Flink's parser read its text.

No message quotes the text, since a misplaced quote can turn a password into any kind of token.
"""

import json
import re
import unicodedata
from pathlib import Path

from hudijoin.errors import Error
from hudijoin.gateway.jvm import Jvm
from hudijoin.sql.remarks import Part, Refused

_AS_UTF8 = "save it as UTF-8, with or without a byte-order mark."
_MOST_EXPECTED = 6

# Flink's SQL client takes SET without quotes, and its parser does not. A line that stops the parser
# is given them, so text in a literal is never touched.
_BARE_SET = re.compile(
    r"(^|;)(\s*set\s+)([\w.-]+)\s*=\s*(?:'([^']*)'|([^;']*?))\s*(?=;)", re.IGNORECASE
)

# What terminals, word processors, web pages and input methods put among SQL's own signs.
_LOOK_ALIKES = re.compile(
    "[\x1b\u00a0\u200b\u2018\u2019\u201c\u201d\u3000\ufeff\uff08\uff09\uff0c\uff1b\uff1d]"
)

# By what follows the place at which the parser stops.
_FIXES = {
    "#|//": "start a comment with --, or put it in /* */.",
    '"': "put text in 'single quotes', and names in `backticks`.",
    r"[^']*\{": "use ${NAME} only within the quotes of an option's value.",
    r"(DATETIME|UNSIGNED|AUTO_INCREMENT)\b|\(\d+\)": (
        "use Flink's types and not MySQL's, such as INT for INT(11), BIGINT for INT UNSIGNED and "
        "TIMESTAMP(3) for DATETIME."
    ),
}


def statements(file: Path) -> list[Part]:
    lines = (_read(file) + "\n").split("\n")
    jvm = Jvm.shared()
    while True:
        with jvm.calling():
            parsed = json.loads(jvm.entry.readScript("\n".join(lines)))
        if "error" not in parsed:
            found: list[Part] = parsed["statements"]
            return found
        at = min(parsed["error"]["line"], len(lines)) - 1
        lines[at], quoted = _BARE_SET.subn(r"\1\2'\3' = '\4\5'", lines[at], count=1)
        if not quoted:
            raise _syntax_error(parsed["error"], lines)


def _read(file: Path) -> str:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Error(f"{file} cannot be read: {error.strerror}.", "check the path.") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise Refused(line, "The file is not in UTF-8.", _AS_UTF8) from None
    if "\0" in text:
        line = text[: text.index("\0")].count("\n") + 1
        raise Refused(line, "The file has a NUL character, as one in UTF-16 does.", _AS_UTF8)
    return text


def _syntax_error(error: Part, lines: list[str]) -> Refused:
    line, column = min(error["line"], len(lines)), error["column"]
    rest = lines[line - 1][max(column - 1, 0) :]
    if error["kind"] == "depth":
        return Refused(line, "The script nests too deeply for Flink's parser.", "simplify it.")
    if error["kind"] == "end" or (error["kind"] == "character" and line == len(lines)):
        last = max(number for number, text in enumerate(lines, start=1) if text.strip())
        return Refused(
            last,
            "The script ends in the middle of a statement.",
            "finish it, and close each quote, parenthesis and /* comment.",
        )
    found = f"Flink SQL's parser stops at column {column}"
    if sign := _LOOK_ALIKES.match(rest):
        name = f"U+{ord(sign[0]):04X} {unicodedata.name(sign[0], 'ESCAPE')}"
        return Refused(line, f"{found}, at {name}.", "remove it, or type the plain ASCII sign.")
    for pattern, fix in _FIXES.items():
        if re.match(pattern, rest, re.IGNORECASE):
            return Refused(line, f"{found}.", fix)
    expected = sorted({name for name in error.get("expected", []) if name != "<EOF>"})
    needs = f", where it needs {' or '.join(expected)}" if expected else ""
    return Refused(
        line,
        f"{found}{needs if len(expected) <= _MOST_EXPECTED else ''}.",
        "look for a missing or extra comma, quote, parenthesis or semicolon there or just before."
        + (" A name that is a keyword needs `backticks`." if error.get("reserved") else ""),
    )
