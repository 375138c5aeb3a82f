"""Moves each condition to the earliest place at which it gives the same rows."""

from dataclasses import replace

from hudijoin.sql.relation import Compute, Field, Filter, Join, Relation, Value, fields
from hudijoin.sql.remarks import Refused

_WHOLE_NUMBERS = ("TINYINT", "SMALLINT", "INT", "BIGINT")


def place(relation: Relation, conditions: list[Value]) -> Relation:
    """`conditions` filter the relation's result. No right join is left afterwards."""
    if isinstance(relation, Filter):
        return place(relation.input, relation.conditions + conditions)
    if isinstance(relation, Compute):
        before, after = _split(conditions, set(fields(relation.input)))
        return _filtered(Compute(place(relation.input, before), relation.values), after)
    if isinstance(relation, Join):
        if relation.how == "right":
            return _join(replace(swapped(relation), how="left"), conditions)
        return _join(relation, conditions)
    return _filtered(relation, conditions)


def swapped(join: Join) -> Join:
    on = [replace(each, sides=each.sides and each.sides[::-1]) for each in join.on]
    return replace(join, left=join.right, right=join.left, on=on, ttls=join.ttls[::-1])


def _join(join: Join, where: list[Value]) -> Relation:
    left, right = set(fields(join.left)), set(fields(join.right))
    keys, on = _keys(join.on, left, right)
    to_left: list[Value] = []
    to_right: list[Value] = []
    if join.how == "inner":
        # Text in WHERE compares as in Flink, so it is a join key only where there is no other.
        fit = [each for each in where if not keys or _of_whole_numbers(each)]
        more, rest = _keys(fit, left, right)
        keys += more
        to_left, where = _split(on + rest + [each for each in where if each not in fit], left)
        to_right, where = _split(where, right)
        on = []
    elif join.how == "left":
        to_right, on = _split(on, right)
        to_left, where = _split(where, left)
    for condition in on:
        raise Refused(
            condition.line,
            "An outer join has a condition in ON that is no equality between its sides, and that "
            "reads a side whose rows it keeps.",
            "move it to WHERE if it is to remove rows, or to a CASE in the SELECT if it is to "
            "blank columns.",
        )
    if not keys:
        raise Refused(
            join.line,
            "A join has no equality between its two sides.",
            "add one, as in ON a.id = b.id, and list the tables so that each is joined to an "
            "earlier one.",
        )
    placed = replace(
        join, left=place(join.left, to_left), right=place(join.right, to_right), on=keys
    )
    return _filtered(placed, where)


def _keys(
    conditions: list[Value], left: set[Field], right: set[Field]
) -> tuple[list[Value], list[Value]]:
    """The equalities of a left and a right value, in that order, and the other conditions."""
    keys, rest = [], []
    for condition in conditions:
        for one, other in [condition.sides, condition.sides[::-1]] if condition.sides else []:
            if one.reads and other.reads and one.reads <= left and other.reads <= right:
                keys.append(replace(condition, sides=(one, other)))
                break
        else:
            rest.append(condition)
    return keys, rest


def _of_whole_numbers(condition: Value) -> bool:
    return all(side.type in _WHOLE_NUMBERS for side in condition.sides or ())


def _split(conditions: list[Value], side: set[Field]) -> tuple[list[Value], list[Value]]:
    return (
        [each for each in conditions if each.reads <= side],
        [each for each in conditions if not each.reads <= side],
    )


def _filtered(relation: Relation, conditions: list[Value]) -> Relation:
    return Filter(relation, conditions) if conditions else relation
