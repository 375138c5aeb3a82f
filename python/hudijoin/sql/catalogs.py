"""The catalogs, databases and tables that a script has declared so far."""

from hudijoin.api import folders
from hudijoin.api.folders import Folder
from hudijoin.errors import suggest
from hudijoin.sql.options import Options
from hudijoin.sql.remarks import Notices, Part, Refused, at
from hudijoin.sql.table import Name, Table, View

_BUILT_IN = ("default_catalog", "default_database")


class Catalogs:
    """A Hudi catalog has every database that is named in it."""

    def __init__(self, notices: Notices) -> None:
        self.current: Name = _BUILT_IN
        self._notices = notices
        self._defaults = dict([_BUILT_IN])
        self._warehouses: dict[str, Folder] = {}
        self._databases: set[Name] = {_BUILT_IN}
        self._declared: dict[Name, Table | View] = {}
        self._used: set[Name] = set()

    def create_catalog(self, statement: Part) -> None:
        name, line = statement["name"], statement["line"]
        if name in self._defaults:
            if statement["ifNotExists"]:
                return
            raise Refused(line, f"There is a catalog {name} already.", "rename one of them.")
        options = Options(f"Catalog {name}", line, statement["options"])
        options.required("type")
        options.choice("type", ["hudi"])
        options.choice("mode", ["dfs"], "Tables are not registered in a metastore.")
        with at(options.line("catalog.path")):
            path = folders.folder(options.required("catalog.path"), "catalog.path")
        self._warehouses[name] = path
        self._defaults[name] = options.text("default-database") or "default"
        options.ignore(["property-version"], self._notices, "it changes no row.")
        options.refuse_rest({})

    def create_database(self, statement: Part) -> None:
        name = self._database(statement)
        options = Options(f"Database {name[-1]}", statement["line"], statement["options"])
        options.ignore(["*"], self._notices, "a database is a folder and no more.")
        self._databases.add(name)

    def use_catalog(self, statement: Part) -> None:
        self._require_catalog(statement["name"], statement["line"])
        self.current = (statement["name"], self._defaults[statement["name"]])

    def use_database(self, statement: Part) -> None:
        name = self._database(statement)
        self._require_database(name, statement["line"])
        self.current = name

    def create(self, statement: Part) -> None:
        line = statement["line"]
        name = self._qualified(statement, self.current)
        self._require_database(name[:2], line)
        if name in self._declared:
            if statement["ifNotExists"]:
                return
            raise Refused(
                line,
                f"{name[-1]} is declared already, on line {self._declared[name].line}.",
                "rename one of them.",
            )
        warehouse = None if statement.get("temporary") else self._warehouses.get(name[0])
        self._declared[name] = (
            Table.of(statement, name, warehouse)
            if statement["kind"] == "table"
            else View(name, line, statement["columns"], statement["query"], self.current)
        )

    def drop(self, statement: Part) -> None:
        name = self._qualified(statement, self.current)
        if name[0] in self._warehouses:
            raise Refused(
                statement["line"],
                f"DROP TABLE would delete the rows of {name[-1]} each time the job starts.",
                f"remove it. `submit JOB --rebuild {name[-1]}` loads the table anew.",
            )
        self._declared.pop(name, None)

    def find(self, reference: Part, within: Name) -> Table | View:
        name = self._qualified(reference, within)
        if name not in self._declared:
            alike = [".".join(other) for other in self._declared if other[-1] == name[-1]]
            near = suggest(name[-1], [other[-1] for other in self._declared])
            raise Refused(
                reference["line"],
                f"No table {'.'.join(name)} is declared before this line."
                + (f" There is {alike[0]}." if alike else near),
                "check the name, or add a CREATE TABLE. A table that is on disk needs one too.",
            )
        self._used.add(name)
        return self._declared[name]

    def unused(self) -> list[Table | View]:
        return [each for name, each in self._declared.items() if name not in self._used]

    def _qualified(self, part: Part, within: Name) -> Name:
        return self._completed(part, within, 3)

    def _database(self, part: Part) -> Name:
        return self._completed(part, self.current, 2)

    def _completed(self, part: Part, within: Name, length: int) -> Name:
        given = tuple(part["name"])
        if len(given) > length:
            raise Refused(
                part["line"],
                f"The name {'.'.join(given)} has too many parts.",
                "write it as catalog.database.table, with a part that has a dot in `backticks`.",
            )
        name = within[: length - len(given)] + given
        self._require_catalog(name[0], part["line"])
        return name

    def _require_catalog(self, name: str, line: int) -> None:
        if name not in self._defaults:
            raise Refused(
                line,
                f"There is no catalog {name}." + suggest(name, self._defaults),
                f"add CREATE CATALOG {name} WITH ('type' = 'hudi', 'catalog.path' = '...').",
            )

    def _require_database(self, name: Name, line: int) -> None:
        if name[0] not in self._warehouses and name not in self._databases:
            raise Refused(
                line,
                f"The catalog {name[0]} has no database {name[1]}.",
                f"add CREATE DATABASE {name[1]}, or USE CATALOG if you mean a Hudi catalog.",
            )
