"""Messages to the user. What many tables have in common is told once."""

import re
import sys
from collections.abc import Iterable, Iterator

_FEWEST = 3


def say(*texts: str, label: str = "") -> None:
    """On standard error, apart from a verb's result."""
    for text in grouped(texts):
        print(label + text, file=sys.stderr)


def grouped(texts: Iterable[str]) -> Iterator[str]:
    """Of three or more texts that differ only in one name, the first and then the other names."""
    waiting = [(text, re.split(r"(\W+)", text)) for text in texts]
    while waiting:
        text, words = waiting.pop(0)
        # By the word that they replace, the texts' places and what each has for it.
        alike: dict[str, dict[int, str]] = {}
        for place, (_, others) in enumerate(waiting):
            if len(others) == len(words):
                pairs = {pair for pair in zip(words, others, strict=True) if pair[0] != pair[1]}
                if len(pairs) == 1:
                    ((ours, theirs),) = pairs
                    alike.setdefault(ours, {})[place] = theirs
        name, group = max(alike.items(), key=lambda each: len(each[1]), default=("", {}))
        if len(group) + 1 >= _FEWEST:
            text += f"\nThe same for {len(group)} more besides {name}: {', '.join(group.values())}."
            waiting = [each for place, each in enumerate(waiting) if place not in group]
        yield text
