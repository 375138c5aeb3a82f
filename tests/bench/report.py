"""Turns the figures of all rounds into ratios, a table and a chart."""

import statistics
import sys

# Each is one figure over another of the same round.
RATIOS = {
    "join_two_tables": ("join_two_tables.ours", "join_two_tables.peer"),
    "join_star": ("join_star.ours", "join_star.peer"),
    "join_aggregated": ("join_aggregated.ours", "join_aggregated.peer"),
    "state_two_tables": ("state_two_tables.peer", "state_two_tables.ours"),
    "state_star": ("state_star.peer", "state_star.ours"),
    "state_aggregated": ("state_aggregated.peer", "state_aggregated.ours"),
    "copy": ("copy.paimon", "copy.ours"),
    "copy_hudi": ("copy.hudi", "copy.ours"),
    "of_source": ("copy.source", "copy.ours"),
    "first_load": ("first_load.ours", "first_load.limit"),
    "catch_up": ("catch_up.paimon", "catch_up.ours"),
    "catch_up_hudi": ("catch_up.hudi", "catch_up.ours"),
    "of_ceiling": ("catch_up.no_join", "catch_up.ours"),
    "compaction": ("catch_up.ours", "catch_up.uncompacted"),
    "freshness_direct": ("freshness_direct.hudi", "freshness_direct.ours"),
    "freshness_mirrors": ("freshness_mirrors.hudi", "freshness_mirrors.ours"),
    "rewritten": ("bytes.written", "bytes.table"),
    "restart": ("restart.ours", "restart.before"),
    "growth": ("growth.tenfold", "growth.base"),
}

# One that takes hours, and what a change to hudijoin has cost.
ON_REQUEST = {
    "growth_paimon": ("catch_up_tenfold.paimon", "catch_up_tenfold.ours"),
    "catch_up_cost": ("catch_up.ours", "catch_up.before"),
    "freshness_direct_cost": ("freshness_direct.ours", "freshness_direct.before"),
    "freshness_mirrors_cost": ("freshness_mirrors.ours", "freshness_mirrors.before"),
}

_PEERS = ("peer", "hudi", "paimon")

_UNITS = {"join": "changes/s", "state": "bytes", "bytes": "bytes", "growth": "µs a change"}
_BAR, _LABELS, _PER_TIME = 26, 150, 90


def say(text):
    print(text, file=sys.stderr, flush=True)


def figure(name, value):
    unit = next((unit for start, unit in _UNITS.items() if name.startswith(start)), "s")
    return f"{name} {value:,.{0 if value > 1000 else 1}f} {unit}"


def ratios(figures, chosen):
    """`figures` has each name's value for each round, and `chosen` a peer's settings by key."""
    found = {}
    for key, (above, below) in (RATIOS | ON_REQUEST).items():
        if above in figures and below in figures:
            rounds = [a / b for a, b in zip(figures[above], figures[below], strict=True)]
            found[key] = {
                "median": statistics.median(rounds),
                "least": min(rounds),
                "most": max(rounds),
                "from": {name: figures[name] for name in (above, below)},
            }
            if key in chosen:
                found[key]["peer"] = chosen[key]
    return found


def table(found):
    for key, ratio in found.items():
        medians = (figure(name, statistics.median(each)) for name, each in ratio["from"].items())
        spread = "{median:5.2f} ({least:.2f} to {most:.2f})".format(**ratio)
        yield f"{key:18}{spread}  {' over '.join(medians)}"


def chart(found):
    """An SVG of the ratios that compare with a peer, which is 1."""
    bars = {
        key: each
        for key, each in found.items()
        if any(name.endswith(_PEERS) for name in each["from"])
    }
    height = _BAR * (len(bars) + 1)
    width = _LABELS + _PER_TIME * (max(each["most"] for each in bars.values()) + 0.7)
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}"'
        ' font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
    )
    for place, (key, ratio) in enumerate(bars.items()):
        median, least, most = (_PER_TIME * ratio[each] for each in ("median", "least", "most"))
        yield (
            f'<g transform="translate({_LABELS} {_BAR * place + 4})">'
            f'<text x="-8" y="14" text-anchor="end">{key}</text>'
            f'<rect width="{median:.0f}" height="18" fill="#8db8e0"/>'
            f'<path d="M{least:.0f} 9H{most:.0f}" stroke="black"/>'
            f'<text x="{most + 6:.0f}" y="14">{ratio["median"]:.2f}</text></g>'
        )
    peer = _LABELS + _PER_TIME
    yield f'<path d="M{peer} 0V{height - 20}" stroke="gray" stroke-dasharray="3"/>'
    yield f'<text x="{peer}" y="{height - 6}" text-anchor="middle">The peer</text></svg>'
