"""The peer's side of a pipeline: one Flink SQL job with its best settings that give right rows."""

from contextlib import contextmanager

import psutil

from bench import terms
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


def _script(shop, pipeline, lake):
    statements = []
    for number, table in enumerate(
        dict.fromkeys(("orders", *pipeline.mirrors, *pipeline.looked_up))
    ):
        statements.append(_table(f"mysql_{table}", columns(table), _source(shop, table, number)))
    for table in pipeline.mirrors:
        options = _HUDI | {"path": lake / table} | (_FOLLOWED if pipeline.through_mirrors else {})
        statements.append(_table(f"hudi_{table}", columns(table), options))
    inserts = [
        f"INSERT INTO hudi_{table} SELECT * FROM mysql_{table};" for table in pipeline.mirrors
    ]
    if pipeline.looked_up:
        options = _HUDI | {"path": lake / "wide", "write.precombine": "true"}
        statements.append(_table("wide", wide_columns(pipeline.looked_up), options))
        source = "hudi_{}" if pipeline.through_mirrors else "mysql_{}"
        inserts.append(f"INSERT INTO wide {join(pipeline.looked_up, source.format)};")
    return "\n".join([*statements, "EXECUTE STATEMENT SET BEGIN", *inserts, "END;"])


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


def _table(name, fields, options):
    quoted = ("'{}' = '{}'".format(k, str(v).replace("'", "''")) for k, v in options.items())
    more = [peer.HUDI_OPTIONS] if options["connector"] == "hudi" else []
    return (
        f"CREATE TABLE {name} ({fields}, PRIMARY KEY (id) NOT ENFORCED)"
        f" WITH ({', '.join([*quoted, *more])});"
    )


@contextmanager
def running(shop, pipeline, folder, java_options):
    """Gives its JVM, and a check that it is well."""
    settings = _SETTINGS | (terms.MINI_BATCH if pipeline.mini_batch else {})
    settings["execution.checkpointing.interval"] = f"{pipeline.commit_seconds}s"
    settings["execution.checkpointing.dir"] = (folder / "lake.hudijoin/bench/checkpoints").as_uri()
    script = _script(shop, pipeline, folder / "lake/shop")
    with peer.running(script, folder, settings, java_options) as started:
        yield psutil.Process(started.process.pid), started.is_well
