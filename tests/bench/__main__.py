"""Measures hudijoin against its peers. docs/performance.md has the method."""

import argparse
import collections
import json
import tempfile
from pathlib import Path

from bench import report, shop
from bench.measures import Measures, Scale
from support import class_archive
from support.command import SHORT_LIVED
from support.servers import peer
from support.workloads import releases

_FULL = Scale(1_000_000, commit_seconds=5, trials=True)
_QUICK = Scale(20_000, commit_seconds=2, trials=False)
_TINY = Scale(1000, commit_seconds=1, trials=False, java_options=SHORT_LIVED)
_KEYS = report.RATIOS | report.ON_REQUEST
_PREPARATIONS = {
    "hudi": lambda _: peer.class_path(peer.hudi_jars),
    "paimon": lambda _: peer.class_path(peer.paimon_jars),
    "before": lambda asked: releases.environment(asked.before),
    "ours": lambda _: class_archive.prepare(),
}


def _arguments():
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    sizes = parser.add_mutually_exclusive_group()
    for flag, scale in (("--quick", _QUICK), ("--tiny", _TINY)):
        meaning = f"one round with {scale.orders:,} orders"
        sizes.add_argument(flag, dest="scale", action="store_const", const=scale, help=meaning)
    parser.add_argument("--only", nargs="+", choices=_KEYS, default=report.RATIOS, metavar="KEY")
    parser.add_argument(
        "--before", default=releases.FORMAT_1, metavar="COMMIT", help="the hudijoin to compare with"
    )
    parser.add_argument("--rounds", type=int, help="3 unless told")
    parser.add_argument("--json", action="store_true", help="print one object")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the ratios in this file")
    return parser.parse_args()


def main():
    asked = _arguments()
    wanted = dict.fromkeys(figure for key in asked.only for figure in _KEYS[key])
    # Before any clock starts.
    for side in {figure.split(".")[1] for figure in wanted} & set(_PREPARATIONS):
        _PREPARATIONS[side](asked)
    figures = collections.defaultdict(list)
    with (
        tempfile.TemporaryDirectory(prefix="hudijoin-bench-") as folder,
        shop.mysql(Path(folder)) as server,
    ):
        measures = Measures(server, Path(folder), asked.scale or _FULL, asked.before)
        for number in range(1, 1 + (asked.rounds or (1 if asked.scale else 3))):
            for figure in (each for each in wanted if len(figures[each]) < number):
                for name, value in measures.take(figure).items():
                    report.say(f"Round {number}: {report.figure(name, value)}")
                    figures[name].append(value)
    ratios = report.ratios(figures, measures.chosen)
    for key, ratio in ratios.items():
        if "peer" in ratio:
            report.say(f"The peer's {key}: {ratio['peer']}")
    print(json.dumps(ratios) if asked.json else "\n".join(report.table(ratios)))
    if asked.chart:
        asked.chart.write_text("\n".join(report.chart(ratios)) + "\n")


if __name__ == "__main__":
    main()
