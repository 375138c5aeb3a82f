"""Queries in the peer's Flink SQL, through Hudi's catalog."""

import itertools
import json
import subprocess
import tempfile
import time
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from support import processes
from support.polling import until
from support.servers import peer

# Without a start, a stream begins with the newest commit.
_FROM_THE_START = "'read.streaming.enabled' = 'true', 'read.start-commit' = 'earliest'"
_PATIENCE = 45


class Query:
    def __init__(self, file, process):
        self._file, self._process = file, process

    def result(self):
        """The rows of a query that ends."""
        until(lambda: {"end": True} in self._lines(), "Flink's query ends")
        return [line["INSERT"] for line in self._lines()[:-1]]

    def until(self, compare, *key):
        """Waits until `compare` accepts what a stream has put out, as the last row for each key."""
        deadline = time.monotonic() + _PATIENCE

        def is_accepted():
            rows = self._latest(key)
            try:
                compare(rows)
            except AssertionError:
                if time.monotonic() > deadline:
                    raise
                return False
            return True

        until(is_accepted, "Flink's stream has the rows", pause=0.2)

    def _latest(self, key):
        rows = {}
        for line in self._lines():
            ((kind, row),) = line.items()
            assert kind != "end", "Flink's stream has ended"
            rows[tuple(row[name] for name in key)] = None if kind == "DELETE" else row
        return [row for row in rows.values() if row]

    def _lines(self):
        assert self._process.poll() is None, "Flink has exited"
        whole = self._file.read_bytes().split(b"\n")[:-1]
        lines = [json.loads(line, parse_float=Decimal) for line in whole]
        for line in lines:
            assert "error" not in line, line["error"].rpartition("Caused by: ")[2][:3000]
        return lines


class Session:
    def __init__(self, process, folder):
        self._process = process
        self._files = (folder / f"query-{number}" for number in itertools.count())

    def start(self, statement):
        file = next(self._files)
        file.touch()
        print(f"{file}\t{statement}", file=self._process.stdin, flush=True)
        return Query(file, self._process)

    def add_catalog(self, name, warehouse):
        options = f"'type' = 'hudi', 'catalog.path' = '{warehouse}'"
        self.start(f"CREATE CATALOG {name} WITH ({options})").result()

    def batch(self, table):
        return self.start(f"SELECT * FROM {table}").result()

    def stream(self, table):
        options = f"{_FROM_THE_START}, 'read.streaming.check-interval' = '1'"
        return self.start(f"SELECT * FROM {table} /*+ OPTIONS({options}) */")


@contextmanager
def session(mode):
    """`mode` is "batch" or "streaming". Its queries run until the block ends."""
    with tempfile.TemporaryDirectory(prefix="hudijoin-flink-") as name:
        folder = Path(name)
        program = Path(__file__).with_name("FlinkQueries.java")
        command = peer.command([program], folder, {"execution.runtime-mode": mode})
        with processes.running(
            command, folder / "flink.log", cwd=folder, stdin=subprocess.PIPE, text=True
        ) as process:
            yield Session(process, folder)
