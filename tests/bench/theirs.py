"""A peer's side of a pipeline: one Flink SQL job with its best settings that give right rows."""

from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

from bench import terms
from bench.formats import HudiTable, PaimonTable
from bench.load import columns, join, wide_columns
from support.database import PASSWORD
from support.servers import peer

_SETTINGS = terms.FLINK | {
    "parallelism.default": terms.PARALLELISM,
    # RocksDB's memory is divided among the slots, used or not.
    "taskmanager.numberOfTaskSlots": terms.PARALLELISM,
    "state.backend.type": "rocksdb",
    "state.backend.rocksdb.compression.per.level": "LZ4_COMPRESSION",
    "state.backend.rocksdb.use-bloom-filter": "true",
    "execution.checkpointing.incremental": "true",
    "pipeline.object-reuse": "true",
    "table.local-time-zone": "UTC",
    # It is frozen while the backlog is made.
    "heartbeat.timeout": "1d",
    "pekko.ask.timeout": "1h",
}

_HUDI = {
    "connector": "hudi",
    "table.type": "MERGE_ON_READ",
    "index.type": "BUCKET",
    "hoodie.bucket.index.num.buckets": terms.BUCKETS,
    "write.tasks": terms.PARALLELISM,
}

# Without before-images in the mirrors, its join keeps deleted orders. 1 s is its least interval.
_FOLLOWED = {
    "changelog.enabled": "true",
    "read.streaming.enabled": "true",
    "read.streaming.check-interval": 1,
    "read.start-commit": "earliest",
    "read.tasks": terms.PARALLELISM,
}


# Its compaction runs beside the writes, and never holds them up.
_PAIMON = {
    "bucket": terms.BUCKETS,
    "num-sorted-run.stop-trigger": 2**31 - 1,
    "sort-spill-threshold": 10,
}


def _hudi_tables(pipeline, lake):
    followed = _FOLLOWED if pipeline.through_mirrors else {}
    for table, fields in _targets(pipeline).items():
        own = {"write.precombine": "true"} if table == "wide" else followed
        yield _table(table, fields, _HUDI | {"path": lake / "shop" / table} | own)


def _paimon_tables(pipeline, lake):
    yield PaimonTable.catalog(lake)
    yield "USE CATALOG lake;"
    yield from (_table(table, fields, _PAIMON) for table, fields in _targets(pipeline).items())


def _targets(pipeline):
    wide = wide_columns(pipeline.looked_up)
    return {table: wide if table == "wide" else columns(table) for table in pipeline.tables}


def _script(shop, pipeline):
    for number, table in enumerate(
        dict.fromkeys(("orders", *pipeline.mirrors, *pipeline.looked_up))
    ):
        yield _table(f"mysql_{table}", columns(table), _source(shop, table, number), "TEMPORARY")
    yield "EXECUTE STATEMENT SET BEGIN"
    yield from (f"INSERT INTO {table} SELECT * FROM mysql_{table};" for table in pipeline.mirrors)
    if pipeline.looked_up:
        source = "{}" if pipeline.through_mirrors else "mysql_{}"
        yield f"INSERT INTO wide {join(pipeline.looked_up, source.format)};"
    yield "END;"


def _source(shop, table, number):
    return {
        "connector": "mysql-cdc",
        "hostname": "127.0.0.1",
        "port": shop.server.port,
        "username": shop.name,
        "password": PASSWORD,
        "database-name": shop.name,
        "table-name": table,
        "server-id": f"{5400 + 10 * number}-{5409 + 10 * number}",
        "server-time-zone": "UTC",
        "scan.incremental.snapshot.chunk.size": 16384,
        "debezium.poll.interval.ms": 10,
    }


def _table(name, fields, options, kind=""):
    quoted = ("'{}' = '{}'".format(k, str(v).replace("'", "''")) for k, v in options.items())
    more = [peer.HUDI_OPTIONS] if options.get("connector") == "hudi" else []
    return (
        f"CREATE {kind} TABLE {name} ({fields}, PRIMARY KEY (id) NOT ENFORCED)"
        f" WITH ({', '.join([*quoted, *more])});"
    )


@dataclass(frozen=True)
class Peer:
    Table: type
    jars: Callable
    targets: Callable

    @contextmanager
    def running(self, shop, pipeline, folder, java_options):
        """Gives its JVM, and a check that it is well."""
        checkpoints = folder / "lake.hudijoin/bench/checkpoints"
        settings = _SETTINGS | pipeline.settings
        settings["execution.checkpointing.interval"] = f"{pipeline.commit_seconds}s"
        settings["execution.checkpointing.dir"] = checkpoints.as_uri()
        script = "\n".join([*self.targets(pipeline, folder / "lake"), *_script(shop, pipeline)])
        with peer.running(script, folder, settings, java_options, self.jars) as started:
            yield psutil.Process(started.process.pid), started.is_well


HUDI = Peer(HudiTable, peer.hudi_jars, _hudi_tables)
PAIMON = Peer(PaimonTable, peer.paimon_jars, _paimon_tables)
