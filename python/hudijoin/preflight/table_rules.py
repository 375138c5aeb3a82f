"""Finds the tables that a job names in MySQL, and says what it needs of them."""

from dataclasses import replace

from hudijoin.api.mysql import SHARD_COLUMN, MySQLTable, Shards
from hudijoin.errors import Error, suggest
from hudijoin.preflight.catalog import Catalog, Column, Entry, Table, quoted
from hudijoin.results.findings import Findings

_LOGS_CASCADES = (9, 6)
_SYSTEM_DATABASES = ("information_schema", "mysql", "performance_schema", "sys")
# Flink CDC could not read its own saved state back.
_UNSAVED_SIGNS = (".", "`", '"', "''")


class Tables:
    """The tables of one server.

    Attributes:
        databases: Those in which tables have been found.
    """

    def __init__(self, server: Catalog, findings: Findings) -> None:
        self._server = server
        self._findings = findings
        self._listed: dict[str, list[Entry]] = {}
        self.databases: set[str] = set()

    def examine(self, table: MySQLTable) -> Table:
        """Raises what keeps the table from being described, and notes the rest."""
        if table.shards is None:
            return self._examine(self._entry(table))
        entries = self._shards(table, table.shards)
        return _as_one(table, [self._examine(entry) for entry in entries])

    def _entries(self, database: str) -> list[Entry]:
        if database not in self._listed:
            self._listed[database] = self._server.entries(database)
        return self._listed[database]

    def _entry(self, table: MySQLTable) -> Entry:
        def fold(name: str) -> str:
            return name.lower() if self._server.caseless else name

        entries = self._entries(table.database)
        named = Entry(table.database, table.name, None, 0)
        for entry in entries:
            if fold(str(entry)) == fold(str(named)):
                return replace(entry, database=table.database, name=table.name)
        raise Error(
            f"MySQL at {table.login} has no table {table} that {table.login.user} may read."
            + suggest(table.name, (entry.name for entry in entries)),
            f"check the name, or run GRANT SELECT ON {named.quoted()} TO {self._server.account()}.",
        )

    def _shards(self, table: MySQLTable, shards: Shards) -> list[Entry]:
        caseless = self._server.caseless
        entries = [
            entry
            for database in self._server.databases()
            if database not in _SYSTEM_DATABASES and shards.has_database(database, caseless)
            for entry in self._entries(database)
            if entry.engine and shards.has_table(entry.name, caseless)
        ]
        if not entries:
            raise Error(
                f"MySQL at {table.login} has no table like {table} "
                f"that {table.login.user} may read.",
                r"give a regular expression for whole names, as in orders_\d+, and GRANT SELECT on "
                "their databases.",
            )
        return entries

    def _examine(self, entry: Entry) -> Table:
        if entry.engine is None:
            raise Error(
                f"{entry} is a view, and the binlog holds changes of tables only.",
                "read the tables behind it, and join them in the job.",
            )
        self.databases.add(entry.database)
        self._name_and_engine(entry)
        self._server.require_readable(entry)
        found = self._server.table(entry)
        if not found.key:
            columns = ", ".join(map(quoted, found.uniques[0])) if found.uniques else "..."
            raise Error(
                f"{entry} has no primary key, which is needed to tell which row has changed.",
                f"run ALTER TABLE {entry.quoted()} ADD PRIMARY KEY ({columns}).",
            )
        return found

    def _name_and_engine(self, entry: Entry) -> None:
        if entry.database.lower() in _SYSTEM_DATABASES:
            self._findings.refuse(
                f"{entry} is one of MySQL's own tables, which Flink CDC does not read.",
                "read a table of another database.",
            )
        if any(sign in name for sign in _UNSAVED_SIGNS for name in (entry.database, entry.name)):
            self._findings.refuse(
                f"The name {entry.quoted()} holds a dot or a quote, which Flink CDC cannot save.",
                "rename it.",
            )
        if entry.engine != "InnoDB":
            self._findings.refuse(
                f"{entry} has the engine {entry.engine}, whose rows can differ from the binlog's.",
                f"run ALTER TABLE {entry.quoted()} ENGINE = InnoDB.",
            )


def logs_cascades(server: Catalog) -> bool:
    return (
        server.version >= _LOGS_CASCADES
        and server.settings.get("innodb_native_foreign_keys") != "ON"
    )


def _as_one(table: MySQLTable, shards: list[Table]) -> Table:
    """Shards may reuse a key, so the name of a row's shard is part of its key."""
    first = shards[0]
    for other in shards:
        differing = sorted({column.name for column in set(first.columns) ^ set(other.columns)})
        if differing or other.key != first.key:
            raise Error(
                f"The shards {first.database}.{first.name} and {other.database}.{other.name} "
                f"differ in {', '.join(differing) or 'their primary keys'}.",
                "alter them to agree, or narrow the pattern.",
            )
    if any(column.name.lower() == SHARD_COLUMN for column in first.columns):
        raise Error(
            f"The shards {table} have a column {SHARD_COLUMN}, and the job adds one of that name.",
            "rename the column in MySQL.",
        )
    return Table(
        database=table.database,
        name=table.name,
        columns=(Column(SHARD_COLUMN, "varchar", False, 0, 0, "utf8mb4_bin"), *first.columns),
        key=(SHARD_COLUMN, *first.key),
        uniques=tuple(
            (SHARD_COLUMN, *unique)
            for unique in first.uniques
            if all(unique in other.uniques for other in shards)
        ),
        estimated_rows=sum(shard.estimated_rows for shard in shards),
        shards=table.shards,
    )
