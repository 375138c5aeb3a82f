"""Tables and views as a script declares them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from hudijoin.api.folders import Folder
from hudijoin.errors import suggest
from hudijoin.sql.options import Options
from hudijoin.sql.remarks import Part, Refused

# A catalog, a database and a table, or the last of those.
Name = tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """A CREATE TABLE.

    Attributes:
        columns: Those that are computed or METADATA too.
        warehouse: The folder of its catalog, if that is one of Hudi and the table is not TEMPORARY.
    """

    name: Name
    line: int
    columns: list[Part]
    key: list[str]
    partition_by: list[str]
    watermark: bool
    warehouse: Folder | None
    pairs: list[Part] = field(repr=False)

    @staticmethod
    def of(statement: Part, name: Name, warehouse: Folder | None) -> Table:
        table = Table(
            name,
            statement["line"],
            statement["columns"],
            statement["key"],
            statement["partitionBy"],
            statement["watermark"],
            warehouse,
            statement["options"],
        )
        seen = set()
        for column in table.columns:
            if column["name"] in seen:
                raise Refused(
                    column["line"], f"{table} has two columns {column['name']}.", "rename one."
                )
            if column["kind"] == "stored" and column["type"] is None:
                raise Refused(
                    column["line"],
                    f"Column {column['name']} has a type that Flink SQL does not know.",
                    "use Flink's types, such as STRING for TEXT and TIMESTAMP(3) for DATETIME.",
                )
            seen.add(column["name"])
        table.require_columns(table.key + table.partition_by, table.line)
        return table

    def __str__(self) -> str:
        return f"Table {self.name[-1]}"

    def stored(self) -> list[Part]:
        return [column for column in self.columns if column["kind"] == "stored"]

    def options(self) -> Options:
        return Options(str(self), self.line, self.pairs)

    def connector(self) -> str:
        options = self.options()
        if self.warehouse and options.text("connector") is None:
            return "hudi"
        return options.required("connector").strip().lower()

    def hinted(self, hints: list[Part]) -> Table:
        """With the options of an OPTIONS hint in place of its own."""
        for hint in hints:
            if hint["name"] != "OPTIONS":
                raise Refused(
                    hint["line"],
                    f"The hint {hint['name']} does not apply to a table.",
                    "put it right after SELECT, or remove it.",
                )
        pairs = [
            {"key": key, "value": value, "line": hint["line"]}
            for hint in hints
            for key, value in hint["pairs"].items()
        ]
        return replace(self, pairs=self.pairs + pairs)

    def require_columns(self, names: list[str], line: int) -> None:
        known = [column["name"] for column in self.stored()]
        for name in names:
            if name not in known:
                raise Refused(
                    line,
                    f"{self} has no stored column {name}." + suggest(name, known),
                    f"use one of {', '.join(known)}.",
                )

    def declaration(self, key: list[str], *, utc: bool = False) -> Part:
        """What the planner holds against the real table. Declaration.java reads it."""
        return {
            "name": self.name[-1],
            "line": self.line,
            "columns": [
                {"name": column["name"], "line": column["line"], "type": column["type"]}
                for column in self.stored()
            ],
            "key": key,
            "utc": utc,
        }


@dataclass(frozen=True)
class View:
    """A CREATE VIEW. Its query's names are those of the catalog and database in `within`."""

    name: Name
    line: int
    columns: list[str]
    query: Part = field(repr=False)
    within: Name
