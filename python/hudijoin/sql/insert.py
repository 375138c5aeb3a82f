"""Turns an INSERT into what `Job.write` needs."""

from dataclasses import dataclass, replace

from hudijoin.api.stream import Stream
from hudijoin.sql import hudi
from hudijoin.sql.catalogs import Catalogs
from hudijoin.sql.placement import place
from hudijoin.sql.query import Context, Resolver
from hudijoin.sql.relation import Field, Join, Relation, Scan, Value, walk
from hudijoin.sql.remarks import Notices, Part, Refused, at
from hudijoin.sql.scope import Column
from hudijoin.sql.settings import InsertSettings
from hudijoin.sql.streams import Builder
from hudijoin.sql.table import Table

_INTEGERS = ("TINYINT", "SMALLINT", "INT", "BIGINT")
_NESTED = ("ARRAY", "MAP", "MULTISET", "ROW", "INTERVAL", "RAW", "VARIANT", "STRUCTURED")


@dataclass(frozen=True)
class Insert:
    """`declaration` is as Declaration.java reads it, but for the file."""

    line: int
    table: Table
    hudi: hudi.Hudi
    stream: Stream
    declaration: Part


def translate(
    statement: Part, catalogs: Catalogs, settings: InsertSettings, notices: Notices
) -> Insert:
    line = statement["line"]
    table = _sink(statement, catalogs)
    sink = hudi.for_writing(table, notices)
    if not sink.key:
        raise Refused(
            table.line,
            f"{table} has no key, and no column named uuid.",
            "add PRIMARY KEY (...) NOT ENFORCED.",
        )
    resolver = Resolver(catalogs, notices)
    relation, scope = resolver.query(statement["query"], Context(catalogs.current))
    relation = place(relation, [])
    values = _by_position(statement, table, scope.columns)
    values |= _own_key({name: values[name] for name in sink.key}, relation)
    key = [values[name].field for name in sink.key]
    ordering = values[sink.ordering] if sink.ordering else None
    builder = Builder(settings, notices, resolver.new_field, key, ordering)
    stream = builder.stream(relation, set(key), drives=True)
    declared = table.declaration(sink.key)
    texts = {}
    for column in declared["columns"]:
        value = values[column["name"]]
        column["from"] = value.type
        _check_type(column, value, builder, line)
        texts[column["name"]] = value.field.name if value.field else builder.text(value)
    with at(line):
        stream = stream.select(**texts)
    notices += _sink_notices(table, sink, builder)
    if settings.zone and not settings.in_utc():
        notices.append((line, "'table.local-time-zone' is ignored: no value depends on it."))
    declaration = {"line": line, "sink": declared, "sources": builder.sources}
    return Insert(line, table, sink, stream, declaration)


def _sink(statement: Part, catalogs: Catalogs) -> Table:
    found = catalogs.find(statement, catalogs.current)
    table = found.hinted(statement["hints"]) if isinstance(found, Table) else None
    if table is None or table.connector() != "hudi":
        raise Refused(
            statement["line"],
            f"{found.name[-1]} is not a Hudi table, and only those are written.",
            "declare it with 'connector' = 'hudi'. `hudijoin show --follow` prints its changes.",
        )
    for column in table.columns:
        if column["kind"] == "metadata" or column.get("type", "").startswith(_NESTED):
            raise Refused(
                column["line"],
                f"Column {column['name']} is METADATA or of a type that a table cannot hold.",
                "use a number, STRING, BYTES, BOOLEAN, DATE or TIMESTAMP.",
            )
    return table


def _by_position(statement: Part, table: Table, columns: list[Column]) -> dict[str, Value]:
    """The value of each of the table's columns. One that a column list leaves out is NULL."""
    line = statement["line"]
    types = {column["name"]: column["type"] for column in table.stored()}
    names = statement["columns"] or list(types)
    table.require_columns(names, line)
    if len(set(names)) < len(names):
        raise Refused(line, "The INSERT lists a column twice.", "list each once.")
    if len(names) != len(columns):
        raise Refused(
            line,
            f"The INSERT fills {len(names)} columns ({', '.join(names)}), and its query gives "
            f"{len(columns)} ({', '.join(column.name for column in columns)}).",
            "select one value for each, in that order.",
        )
    values = {name: Value(line, "NULL") for name in types}
    values |= {name: column.value() for name, column in zip(names, columns, strict=True)}
    return {
        name: replace(value, text=f"CAST(NULL AS {types[name]})") if value.text == "NULL" else value
        for name, value in values.items()
    }


def _own_key(key: dict[str, Value], relation: Relation) -> dict[str, Value]:
    """Takes the key from one table, where an inner join equates its numbers with those selected."""
    equal: dict[Field | None, set[Field | None]] = {}
    for join in walk(relation):
        for condition in join.on if isinstance(join, Join) and join.how == "inner" else []:
            if condition.sides and all(side.type in _INTEGERS for side in condition.sides):
                both = set[Field | None]().union(
                    *(equal.get(side.field, {side.field}) for side in condition.sides)
                )
                equal |= dict.fromkeys(both, both)
    candidates = []
    selected = {value.field for value in key.values()}
    for scan in walk(relation):
        if isinstance(scan, Scan) and not scan.table.key and selected <= set(scan.fields.values()):
            return key
        if isinstance(scan, Scan) and len(scan.table.key) == len(key):
            own = {scan.fields[name] for name in scan.table.key}
            taken = {
                name: Value.of(field, value.line)
                for name, value in key.items()
                for field in own
                if field in equal.get(value.field, {value.field})
            }
            if len(taken) == len(key) and {value.field for value in taken.values()} == own:
                if all(taken[name].field == key[name].field for name in key):
                    return key
                candidates.append(taken)
    return candidates[0] if candidates else key


def _check_type(column: Part, value: Value, builder: Builder, line: int) -> None:
    """What the planner cannot see, since it stores every small integer as an INT."""
    target, source = column["type"], value.type or ""
    if target in _INTEGERS and source in _INTEGERS[_INTEGERS.index(target) + 1 :]:
        raise Refused(
            line,
            f"Column {column['name']} is {target}, but the query gives it {source}. "
            "Columns are matched by position.",
            f"check the order of the SELECT, or declare the column {source}, or CAST it.",
        )
    instants = {"_LTZ" in each for each in (target, source)}
    if target.startswith("TIMESTAMP") and len(instants) > 1 and value.reads:
        builder.require_utc(line)


def _sink_notices(table: Table, sink: hudi.Hudi, builder: Builder) -> Notices:
    found: Notices = []
    name = table.name[-1]
    if sink.ordering_line and sink.ordering and not builder.ordered:
        text = f"Table {name} is not ordered by {sink.ordering}: a row's last change wins."
        found.append((sink.ordering_line, text))
    for column in table.stored():
        if column["type"].startswith("TIME("):
            found.append((column["line"], f"Column {column['name']} is stored as microseconds."))
    if strict := [
        each["name"] for each in table.stored() if each["notNull"] and each["name"] not in sink.key
    ]:
        found.append((table.line, f"NOT NULL is not enforced on {', '.join(strict)} of {name}."))
    return found
