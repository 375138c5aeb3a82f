"""What the files of a Hudi or a Paimon table tell from outside."""

import json
import math
import tempfile
from pathlib import Path

import duckdb

import hudijoin as hj
from support.servers import peer


def times(folder, pattern):
    """When each file was last written. It looks again if the job removes one meanwhile."""
    try:
        return {file.name: file.stat().st_mtime for file in folder.glob(pattern)}
    except FileNotFoundError:
        return times(folder, pattern)


class HudiTable:
    def __init__(self, lake, name):
        self.folder = lake / "shop" / name

    def commits(self):
        """When each write became readable."""
        found = times(self.folder / ".hoodie", "**/*.deltacommit")
        return {name[:17]: at for name, at in found.items()}

    def end(self):
        """The time of the last write's commit. None while files wait for theirs."""
        # A bucket's first write is Parquet, under the instant of a write and not of a compaction.
        writes = {
            name[:17] for name in times(self.folder / ".hoodie", "**/*.deltacommit.requested")
        }
        parquet = times(self.folder, "*.parquet")
        firsts = [at for name, at in parquet.items() if name[-25:-8] in writes]
        written = max([*times(self.folder, ".*.log.*").values(), *firsts], default=math.inf)
        return min((at for at in self.commits().values() if at >= written), default=None)

    def rows(self, columns):
        return hj.read_table(self.folder)


class PaimonTable:
    def __init__(self, lake, name):
        self._lake, self._name = lake, name
        self.folder = lake / "default.db" / name

    @staticmethod
    def catalog(lake):
        return f"CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '{lake.as_uri()}');"

    def commits(self):
        def has_changes(name):
            snapshot = json.loads((self.folder / "snapshot" / name).read_text())
            return snapshot["commitKind"] == "APPEND" and snapshot["deltaRecordCount"] > 0

        return {name: at for name, at in self._snapshots().items() if has_changes(name)}

    def end(self):
        written = max(times(self.folder, "bucket-*/data-*").values(), default=math.inf)
        waiting = written > max(self._snapshots().values(), default=0)
        return None if waiting else max(self.commits().values(), default=None)

    def rows(self, columns):
        """As Paimon's own reader has them."""
        with tempfile.TemporaryDirectory(prefix="hudijoin-bench-") as name:
            options = f"'connector' = 'filesystem', 'format' = 'csv', 'path' = '{name}/rows'"
            script = (
                self.catalog(self._lake),
                f"CREATE TABLE copied ({columns}) WITH ({options});",
                f"INSERT INTO copied SELECT * FROM lake.`default`.{self._name};",
            )
            batch = {"execution.runtime-mode": "batch"}
            peer.run("\n".join(script), Path(name), batch, peer.paimon_jars)
            sql = duckdb.connect().execute(f"CREATE TABLE found ({columns})")
            sql.execute(f"COPY found FROM '{name}/rows/part-*' (FORMAT csv, HEADER false)")
            return sql.table("found").to_arrow_table()

    def _snapshots(self):
        return times(self.folder, "snapshot/snapshot-*")
