"""Goes through a script's statements in order, and makes one job of its INSERTs."""

from collections import Counter
from pathlib import Path

from hudijoin.api import arguments
from hudijoin.api.job import Job
from hudijoin.errors import Error
from hudijoin.sql.catalogs import Catalogs
from hudijoin.sql.insert import Insert, translate
from hudijoin.sql.remarks import Notices, Part, Refused, at, supported
from hudijoin.sql.settings import Settings


class Session:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._notices: Notices = []
        self._catalogs = Catalogs(self._notices)
        self._settings = Settings(self._notices)
        self._inserts: list[Insert] = []

    def execute(self, statement: Part) -> None:
        {
            "catalog": self._catalogs.create_catalog,
            "database": self._catalogs.create_database,
            "use_catalog": self._catalogs.use_catalog,
            "use_database": self._catalogs.use_database,
            "table": self._catalogs.create,
            "view": self._catalogs.create,
            "drop": self._catalogs.drop,
            "set": self._settings.set,
            "reset": self._settings.reset,
            "insert": self._insert,
            "select": self._skip,
            "skipped": self._skip,
        }[supported(statement)["kind"]](statement)

    def job(self) -> Job:
        if not self._inserts:
            raise Error(
                f"{self._file} has no INSERT, so it writes no table.",
                "give a Flink SQL script with an INSERT INTO ... SELECT.",
            )
        found = self._settings.job_arguments()
        if home := next((each.table for each in self._inserts if each.table.warehouse), None):
            found |= {"warehouse": home.warehouse, "database": home.name[1]}
        found["name"] = found.get("name") or self._default_name()
        job = Job(**found)
        names = Counter(each.table.name[-1] for each in self._inserts)
        for each in self._inserts:
            database, name = each.table.name[1:]
            name = name if names[name] == 1 else f"{database}.{name}"
            with at(each.table.line):
                job.write(each.stream, name, path=each.hudi.path, **each.hudi.arguments)
            job._declare(name, {"file": str(self._file), **each.declaration})
        for unused in self._catalogs.unused():
            text = f"No INSERT uses {unused.name[-1]}, so it is neither checked nor created."
            self._notices.append((unused.line, text))
        job.notices = tuple(
            f"{self._file}, line {line}: {text}" for line, text in sorted(set(self._notices))
        )
        return job

    def _default_name(self) -> str:
        try:
            return arguments.folder_name(self._file.stem, "job name")
        except Error:
            raise Error(
                f"A job is named after its script, and {self._file.stem!r} cannot be a job's name.",
                "add SET 'pipeline.name' = 'orders', or rename the file.",
            ) from None

    def _insert(self, statement: Part) -> None:
        insert = translate(statement, self._catalogs, self._settings.for_insert(), self._notices)
        for earlier in self._inserts:
            if earlier.hudi.path == insert.hudi.path:
                raise Refused(
                    insert.line,
                    f"The INSERT on line {earlier.line} writes the same table, and a table is "
                    "kept equal to one query.",
                    "give each its own table.",
                )
        self._inserts.append(insert)

    def _skip(self, statement: Part) -> None:
        if statement["kind"] == "select":
            text = "A bare SELECT is skipped. `show --follow` prints a table as it changes."
        else:
            text = f"{statement['what']} is skipped."
        self._notices.append((statement["line"], text))
