"""The job's rules for statements in the binlog and for chunks, asked without a job."""

import functools
import json
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from hudijoin.gateway import class_archive, java
from support.database import PASSWORD
from support.servers import jdk

SOURCES = Path(__file__).parents[2] / "java/job/src/test/java/io/hudijoin/source/mysql"


class Judge:
    """It logs in as the database's user, and reads its server's binlog."""

    def __init__(self, db, process):
        self._db = db
        self._process = process
        self._send({"port": db.server.port, "user": db.name, "password": PASSWORD})

    def end(self):
        newest = self._db.query("SHOW BINARY LOGS")[-1]
        return {"file": newest["Log_name"], "position": newest["File_size"]}

    def watch(self, table, used, unique=(), created_after=None):
        """Follows the table and its numbered shards.

        It starts at the binlog's end, or at the earlier one after which the table was created.
        """
        name = self._name(table)
        watch = {"model": name, "tables": rf"{table}\d*", "used": used, "unique": unique}
        self._ask({"watch": watch, **(created_after or {"show": name, **self.end()})})

    def follow(self, table):
        """Reads to the end. Gives any `refusal`, and the layouts, `followed` and `actual`."""
        return self._ask({"show": self._name(table)})

    def chunks(self, table, used):
        """The values of the last used column in each chunk of the table's snapshot."""
        watch = {"model": self._name(table), "tables": table, "used": used, "unique": []}
        return self._ask({"chunks": watch})

    def _name(self, table):
        return {"database": self._db.name, "table": table}

    def _send(self, request):
        print(json.dumps(request), file=self._process.stdin, flush=True)

    def _ask(self, request):
        self._send(request)
        answer = self._process.stdout.readline()
        assert answer, "the judge has failed"
        return json.loads(answer)


@functools.cache
def _classes():
    """The folder lasts as long as the process."""
    folder = tempfile.TemporaryDirectory(prefix="hudijoin-judge-")
    *_, path, _ = java.command(folder.name)
    jdk.javac([SOURCES / "Judge.java", SOURCES / "Selections.java"], path, folder.name)
    return folder


@contextmanager
def judging(db):
    classes = _classes().name
    program, *options, path, _ = java.command(classes, class_archive.option(classes))
    command = [program, "-Dhudijoin.log.level=ERROR", *options]
    # Last on the path, so that an archive of the other classes still fits.
    with subprocess.Popen(
        [*command, f"{path}{os.pathsep}{classes}", "io.hudijoin.source.mysql.Judge"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        yield Judge(db, process)


def differences(verdict):
    """Where the followed layout is not the server's, in what bears on rows or keys."""
    # The job asks the server for a label with a question mark, which is printed for an emoji.
    for ours, theirs in zip(
        verdict["followed"]["fields"], verdict["actual"]["fields"], strict=False
    ):
        for place, (one, other) in enumerate(zip(ours["labels"], theirs["labels"], strict=False)):
            if "?" in one or ("?" in other and not one.isascii()):
                ours["labels"][place] = other
    followed, actual = (_essentials(verdict[each]) for each in ("followed", "actual"))
    return {
        part: (followed.get(part), actual.get(part))
        for part in followed | actual
        if followed.get(part) != actual.get(part)
    }


def _essentials(layout):
    parts = {
        "key": layout["key"],
        "collation": layout["collation"],
        "uniques": sorted(index["columns"] for index in layout["uniques"]),
        "foreign keys": sorted(layout["foreignKeys"], key=lambda key: key["name"]),
        "lists": {name: sorted(values) for name, values in layout["lists"].items()},
    }
    for place, field in enumerate(layout["fields"]):
        width_is_for_show = field["type"].endswith("int") or field["type"] == "year"
        parts[place] = field | {
            "length": 0 if width_is_for_show else field["length"],
            "unsigned": field["unsigned"] and field["type"] != "year",
            "reads": None,
        }
    return parts
