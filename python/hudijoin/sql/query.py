"""Resolves the names of a query. Views and subqueries are put in where they are used."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import timedelta

from hudijoin.sql.catalogs import Catalogs
from hudijoin.sql.options import millis
from hudijoin.sql.relation import Compute, Field, Filter, Join, Relation, Scan, Value
from hudijoin.sql.remarks import Notices, Part, Refused, at, supported
from hudijoin.sql.scope import Column, Scope, combined
from hudijoin.sql.table import Name, Table, View


@dataclass(frozen=True)
class Context:
    """Where a query stands.

    Attributes:
        within: The current catalog and database.
        named: The queries of the WITH clauses around it, each with its own context.
        views: Those that it is part of.
    """

    within: Name
    named: dict[str, tuple[Part, Context]] = field(default_factory=dict)
    views: tuple[Name, ...] = ()


Resolved = tuple[Relation, Scope]


class Resolver:
    """For the query of one INSERT."""

    def __init__(self, catalogs: Catalogs, notices: Notices) -> None:
        self._catalogs = catalogs
        self._notices = notices
        self._taken: set[str] = set()

    def new_field(self, name: str, type: str | None = None) -> Field:
        unique, number = name, 1
        while unique.casefold() in self._taken:
            number += 1
            unique = f"{name}#{number}"
        self._taken.add(unique.casefold())
        return Field(unique, type)

    def query(self, part: Part, context: Context) -> Resolved:
        if supported(part)["kind"] == "with":
            for view in part["views"]:
                context = replace(context, named=context.named | {view["name"][0]: (view, context)})
            return self.query(part["body"], context)
        ttls = self._ttls(part["hints"])
        unused = set(ttls)
        relation, scope = self._from(part["from"], context, ttls, unused)
        for name in sorted(unused):
            raise Refused(
                part["hints"][0]["line"],
                f"STATE_TTL names {name}, which is no side of a join in this SELECT.",
                "name a joined table, by its alias if it has one.",
            )
        if part["where"]:
            relation = Filter(relation, [scope.value(each) for each in part["where"]])
        columns = []
        for number, item in enumerate(part["items"]):
            if item["kind"] == "star":
                columns += scope.of_table(item["table"], item["line"])
            else:
                name = item["name"] or f"EXPR${number}"
                columns.append(Column(name, scope.value(item["expression"])))
        return relation, Scope(columns, [])

    def _ttls(self, hints: list[Part]) -> dict[str, timedelta]:
        ttls = {}
        for hint in hints:
            if hint["name"] == "STATE_TTL" and hint["pairs"]:
                with at(hint["line"]):
                    for name, value in hint["pairs"].items():
                        ttls[name] = timedelta(milliseconds=millis(value, "STATE_TTL"))
            elif hint["name"] in ("STATE_TTL", "OPTIONS"):
                raise Refused(
                    hint["line"],
                    f"The hint {hint['name']} cannot be used like this.",
                    "put STATE_TTL('alias' = '30d') after SELECT, and OPTIONS after a table.",
                )
            else:
                text = f"The hint {hint['name']} is ignored: it changes no row."
                self._notices.append((hint["line"], text))
        return ttls

    def _from(
        self, part: Part, context: Context, ttls: dict[str, timedelta], unused: set[str]
    ) -> Resolved:
        if supported(part)["kind"] == "join":
            sides = [self._from(part[side], context, ttls, unused) for side in ("left", "right")]
            names = [
                None if part[side]["kind"] == "join" or not scope.tables else scope.tables[0][0][-1]
                for side, (_, scope) in zip(("left", "right"), sides, strict=True)
            ]
            unused.difference_update(names)
            left_ttl, right_ttl = (None if name is None else ttls.get(name) for name in names)
            return self._join(part, sides[0], sides[1], (left_ttl, right_ttl))
        if part["kind"] == "alias":
            inner = supported(part["input"])
            relation, scope = (
                self._table(inner, context, part["name"])
                if inner["kind"] == "table"
                else self._from(inner, context, ttls, unused)
            )
            return relation, _named(scope, (part["name"],), part["columns"], part["line"])
        if part["kind"] == "table":
            return self._table(part, context, part["name"][-1])
        return self.query(part, context)

    def _table(self, part: Part, context: Context, alias: str) -> Resolved:
        name, line = tuple(part["name"]), part["line"]
        if len(name) == 1 and name[0] in context.named:
            query, around = context.named[name[0]]
            columns, inner = query["columns"], query["query"]
        else:
            found = self._catalogs.find(part, context.within)
            if isinstance(found, Table):
                return self._scan(found.hinted(part["hints"]), alias, line)
            name, columns, inner = found.name, found.columns, found.query
            around = _inside(found, context, line)
        if part["hints"]:
            raise Refused(line, f"{name[-1]} is a view, and has a hint.", "move it to a table.")
        relation, scope = self.query(inner, around)
        return relation, _named(scope, name, columns, line)

    def _scan(self, table: Table, alias: str, line: int) -> Resolved:
        fields = {
            column["name"]: self.new_field(f"{alias}.{column['name']}", column["type"])
            for column in table.stored()
        }
        stored = {name: Column(name, Value.of(each, line)) for name, each in fields.items()}
        own = Scope(list(stored.values()), [])
        columns = [stored.get(each["name"]) or _derived(each, own) for each in table.columns]
        if table.watermark:
            text = f"The WATERMARK of table {table.name[-1]} is ignored: no row is late here."
            self._notices.append((table.line, text))
        return Scan(line, table, fields), Scope(columns, [(table.name, columns)])

    def _join(
        self,
        part: Part,
        left_side: Resolved,
        right_side: Resolved,
        ttls: tuple[timedelta | None, timedelta | None],
    ) -> Resolved:
        how, line = part["how"], part["line"]
        left, one = self._stored(*left_side) if how in ("right", "full") else left_side
        right, other = self._stored(*right_side) if how in ("left", "full") else right_side
        shared = part["using"]
        if part["natural"]:
            names = [column.name for column in other.columns]
            shared = [column.name for column in one.columns if column.name in names]
        on, merged = [], []
        for name in shared:
            first, second = (scope.find([name], line).value() for scope in (one, other))
            equal = combined(line, [first, Value(line, " = "), second])
            on.append(replace(equal, sides=(first, second)))
            either = combined(
                line, [Value(line, "COALESCE("), first, Value(line, ", "), second, Value(line, ")")]
            )
            merged.append(Column(name, {"right": second, "full": either}.get(how, first)))
        rest = [column for column in one.columns + other.columns if column.name not in shared]
        scope = Scope(merged + rest, one.tables + other.tables)
        on += [scope.value(each) for each in part["on"]]
        return Join(line, left, right, how, on, ttls), scope

    def _stored(self, relation: Relation, scope: Scope) -> Resolved:
        """Computes a side's expressions before an outer join, so that it can make them NULL."""
        computed: dict[Value, Field] = {}

        def stored(column: Column) -> Column:
            value = column.content
            if isinstance(value, Refused) or value.field or value.text == "NULL":
                return column
            if value not in computed:
                computed[value] = self.new_field(f"value.{column.name}")
            return Column(column.name, Value.of(computed[value], value.line))

        scope = Scope(
            [stored(column) for column in scope.columns],
            [(name, [stored(column) for column in columns]) for name, columns in scope.tables],
        )
        values = {field: value for value, field in computed.items()}
        return Compute(relation, values) if values else relation, scope


def _inside(view: View, context: Context, line: int) -> Context:
    if view.name in context.views:
        raise Refused(line, f"The view {view.name[-1]} is made from itself.", "rename it.")
    return Context(view.within, views=(*context.views, view.name))


def _derived(column: Part, stored: Scope) -> Column:
    if column["kind"] == "metadata":
        found = f"The query uses {column['name']}, a METADATA column, which is not supported."
        return Column(column["name"], Refused(column["line"], found, "leave it out of the SELECT."))
    try:
        return Column(column["name"], stored.value(column["expression"]))
    except Refused as refused:
        return Column(column["name"], refused)


def _named(scope: Scope, name: Name, names: list[str] | None, line: int) -> Scope:
    columns = scope.columns
    if names:
        if len(names) != len(columns):
            raise Refused(
                line,
                f"{name[-1]} has {len(columns)} columns, and {len(names)} names for them.",
                "give one name for each.",
            )
        columns = [Column(new, old.content) for new, old in zip(names, columns, strict=True)]
    return Scope(columns, [(name, columns)])
