"""Looks at the files of tables and job records, without going through hudijoin."""

import errno
import json
import os
from contextlib import contextmanager

import hudi


def instants(table, pattern):
    """The requested times of the timeline's files that match."""
    return sorted(file.name[:17] for file in timeline(table).glob(pattern))


def timeline(table):
    """On version 6 it has no folder of its own."""
    folder = table / ".hoodie/timeline"
    return folder if folder.is_dir() else folder.parent


def version(table):
    return int(hudi.HudiTable(str(table)).hudi_options()["hoodie.table.version"])


def parquet_rows(table):
    """As Trino and every read-optimized query have them."""
    return rows(table, {"hoodie.read.use.read_optimized.mode": "true"})


def rows(table, options=None):
    """As hudi-rs reads them."""
    batches = hudi.HudiTable(str(table), options).read()
    found = [row for batch in batches for row in batch.to_pylist()]
    return [{name: row[name] for name in row if not name.startswith("_hoodie_")} for row in found]


def writes(table):
    return instants(table, "*.deltacommit")


def open_writes(table):
    return sorted(set(instants(table, "*.deltacommit.requested")) - set(writes(table)))


def replacements(table):
    return instants(table, "*.replacecommit")


def compactions(table):
    return instants(table, "*.commit")


def open_compactions(table):
    return sorted(set(instants(table, "*.compaction.requested")) - set(compactions(table)))


def _metadata(table):
    timeline = hudi.HudiTable(str(table)).get_timeline()
    for instant in timeline.get_completed_deltacommits() or timeline.get_completed_commits():
        commit = json.loads(timeline.get_instant_metadata_in_json(instant))
        stats = [stat for each in commit["partitionToWriteStats"].values() for stat in each]
        yield commit["extraMetadata"], stats


def extras(table):
    """For each write, oldest first: its instant, and what its metadata says besides Hudi's own."""
    return list(zip(writes(table), (extra for extra, _ in _metadata(table)), strict=False))


def positions(extra):
    return json.loads(extra["hudijoin.positions"])


def totals(table, what):
    """For each write: the sum of one of Hudi's statistics, such as numDeletes."""
    for _, stats in _metadata(table):
        yield sum(stat[what] for stat in stats)


def commits(table):
    """For each write: the checkpoint that it names, and the rows that it upserted."""
    for extra, stats in _metadata(table):
        yield int(extra["hudijoin.checkpoint"]), sum(stat["numWrites"] for stat in stats)


def data_files(table):
    """Those of a table with no partitions."""
    return [*table.glob("*.parquet"), *table.glob(".*.log.*")]


def files(table):
    """When each data file and each instant's file was last written."""
    found = [*data_files(table), *timeline(table).glob("2*")]
    return {file.name: file.stat().st_mtime_ns for file in found}


def head(table):
    """The number of commits, the archived ones included."""
    return json.loads((table / ".hoodie/.aux/hudijoin/head.json").read_text())["sequence"]


def newest_checkpoint(record):
    complete = record.glob("checkpoints/chk-*/_metadata")
    return max((int(file.parent.name.removeprefix("chk-")) for file in complete), default=0)


@contextmanager
def stalling(file):
    """Makes whoever opens the file hang, as on a stuck disk. Gives a check for whether one does."""
    aside, pipe = file.with_name("aside"), file.with_name("pipe")
    os.link(file, aside)
    os.mkfifo(pipe)
    pipe.replace(file)
    ends = []

    def has_reader():
        try:
            ends.append(os.open(file, os.O_WRONLY | os.O_NONBLOCK))
        except OSError as error:
            if error.errno != errno.ENXIO:
                raise
        return bool(ends)

    try:
        yield has_reader
    finally:
        aside.replace(file)
        for end in ends:
            os.close(end)
