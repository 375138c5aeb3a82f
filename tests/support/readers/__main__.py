"""scripts/readers: prints which engines have MySQL's rows, and exits with 1 unless all do."""

import argparse
import os
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from support import servers
from support.command import SHORT_LIVED
from support.database import Database
from support.readers import engines, sample, scenarios
from support.readers.checks import Results
from support.servers import metastore, spark, trino

# Trino's come last, since they have the tables compacted.
_ON_THE_SAMPLE = {
    "hudi-rs": engines.hudi_rs,
    **{f"spark-{release}": partial(engines.spark_with, release) for release in spark.RELEASES},
    "daft": engines.daft,
    "flink": engines.flink_sql,
    **{f"trino-{release}": partial(engines.trino_of, release) for release in trino.RELEASES},
}
_SCENARIOS = "flink-scenarios"
_NAMES = [*_ON_THE_SAMPLE, _SCENARIOS]


def main():
    chosen = _chosen()
    os.environ.setdefault("HUDIJOIN_JAVA_OPTIONS", " ".join(SHORT_LIVED))
    results = Results()
    if on_the_sample := [name for name in chosen if name != _SCENARIOS]:
        with ExitStack() as stack:
            db = stack.enter_context(Database(stack.enter_context(servers.mysql("8.4")), "shop"))
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            needs_metastore = any(name.startswith(("spark", "trino")) for name in chosen)
            uri = stack.enter_context(metastore.metastore()) if needs_metastore else None
            written = stack.enter_context(sample.written(db, folder, uri))
            for name in on_the_sample:
                results.add(name, _ON_THE_SAMPLE[name](written))
    if _SCENARIOS in chosen:
        results.add(_SCENARIOS, scenarios.checks())
    print(*results.failures, results.table(), sep="\n\n")
    return 1 if results.failures else 0


def _chosen():
    parser = argparse.ArgumentParser("scripts/readers")
    parser.add_argument(
        "engines",
        nargs="*",
        metavar="ENGINE",
        help=f"by default all of {', '.join(_NAMES)}; spark or trino takes each release",
    )
    asked = parser.parse_args().engines or _NAMES
    meanings = {name: {name, name.rstrip("-.0123456789")} for name in _NAMES}
    if unknown := set(asked).difference(*meanings.values()):
        parser.error(f"{', '.join(sorted(unknown))}: choose from {', '.join(_NAMES)}")
    return [name for name in _NAMES if meanings[name] & set(asked)]


if __name__ == "__main__":
    sys.exit(main())
