package io.hudijoin.sql.query;

import io.hudijoin.sql.query.Relation.Compute;
import io.hudijoin.sql.query.Relation.Filter;
import io.hudijoin.sql.query.Relation.Group;
import io.hudijoin.sql.query.Relation.Join;
import io.hudijoin.sql.query.Relation.Ranked;
import io.hudijoin.sql.query.Relation.Union;
import io.hudijoin.sql.query.Value.Field;
import io.hudijoin.sql.script.ScriptError;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Moves each condition to the earliest place at which it gives the same rows. */
final class FilterPushdown {
  private FilterPushdown() {}

  /** No right join is left afterwards. */
  static Relation apply(Relation relation) {
    return apply(relation, List.of());
  }

  /** {@code conditions} filter the relation's result. */
  private static Relation apply(Relation relation, List<Value> conditions) {
    List<Value> where = new ArrayList<>(conditions);
    if (relation instanceof Filter filter) {
      where.addAll(0, filter.conditions());
      return apply(filter.input(), where);
    } else if (relation instanceof Compute compute) {
      Relation input = apply(compute.input(), takeWithin(where, compute.input().fields()));
      relation = new Compute(input, compute.values());
    } else if (relation instanceof Join join) {
      relation = intoJoin(join.how().equals("right") ? join.swapped() : join, where);
    } else if (relation instanceof Group group) {
      // No condition goes below: it might tell apart two spellings of one key.
      relation = new Group(group.line(), apply(group.input()), group.key(), group.calls());
    } else if (relation instanceof Ranked ranked) {
      relation = first(ranked, where);
    } else if (relation instanceof Union union) {
      List<Union.Branch> branches =
          union.branches().stream()
              .map(it -> new Union.Branch(apply(it.input()), it.values()))
              .toList();
      relation = new Union(union.line(), union.columns(), branches);
    }
    return Filter.of(relation, where);
  }

  private static Ranked first(Ranked it, List<Value> where) {
    if (take(where, condition -> condition.keepsFirst(it.number())).isEmpty()) {
      throw new ScriptError(
          it.line(),
          "ROW_NUMBER() is supported only where a condition keeps the first row of each partition,"
              + " and no other.",
          "name it rn and add WHERE rn = 1 to the query around it, or add QUALIFY rn = 1. Give each"
              + " ROW_NUMBER() a SELECT of its own.");
    }
    return new Ranked(it.line(), apply(it.input()), it.key(), it.order(), it.number());
  }

  /** Leaves in {@code where} the conditions that must follow the join. */
  private static Join intoJoin(Join join, List<Value> where) {
    Set<Field> left = join.left().fields();
    Set<Field> right = join.right().fields();
    // No row that lacks a partner passes rn = 1.
    if (join.how().equals("left")
        && join.right().all(Ranked.class).stream()
            .anyMatch(ranked -> where.stream().anyMatch(it -> it.keepsFirst(ranked.number())))) {
      return intoJoin(join.inner(), where);
    }
    List<Value> on = new ArrayList<>(join.on());
    List<Value> keys = new ArrayList<>(takeKeys(on, left, right));
    List<Value> toLeft = List.of();
    List<Value> toRight = List.of();
    if (join.how().equals("inner")) {
      // Text in WHERE compares as in Flink, so it is a join key only where there is no other.
      List<Value> fit =
          take(where, it -> keys.isEmpty() || it.sides().isEmpty() || it.equatesIntegers());
      keys.addAll(takeKeys(fit, left, right));
      where.addAll(0, fit);
      where.addAll(0, on);
      on.clear();
      toLeft = takeWithin(where, left);
      toRight = takeWithin(where, right);
    } else if (join.how().equals("left")) {
      toRight = takeWithin(on, right);
      toLeft = takeWithin(where, left);
    }
    if (!on.isEmpty()) {
      throw new ScriptError(
          on.get(0).line(),
          "An outer join has a condition in ON that is no equality between its sides, and that"
              + " reads a side whose rows it keeps.",
          "move it to WHERE if it is to remove rows, or to a CASE in the SELECT if it is to blank"
              + " columns.");
    } else if (keys.isEmpty()) {
      throw new ScriptError(
          join.line(),
          "A join has no equality between its two sides.",
          "add one, as in ON a.id = b.id, and list the tables so that each is joined to an earlier"
              + " one.");
    }
    Relation one = apply(join.left(), toLeft);
    Relation other = apply(join.right(), toRight);
    return new Join(join.line(), one, other, join.how(), keys, join.leftTtl(), join.rightTtl());
  }

  /** The equalities of a left and a right value, each in that order. */
  private static List<Value> takeKeys(List<Value> conditions, Set<Field> left, Set<Field> right) {
    Predicate<Value> isKey = it -> isOf(it, 0, left) && isOf(it, 1, right);
    return take(conditions, it -> isKey.test(it) || isKey.test(it.mirrored())).stream()
        .map(it -> isKey.test(it) ? it : it.mirrored())
        .toList();
  }

  /** Whether it is an equality, and that side of it reads some of the fields and no other. */
  private static boolean isOf(Value condition, int side, Set<Field> fields) {
    Set<Field> reads = condition.sides().isEmpty() ? Set.of() : condition.sides().get(side).reads();
    return !reads.isEmpty() && fields.containsAll(reads);
  }

  private static List<Value> takeWithin(List<Value> conditions, Set<Field> side) {
    return take(conditions, condition -> side.containsAll(condition.reads()));
  }

  /** Removes some conditions from a list, and returns them. */
  private static List<Value> take(List<Value> conditions, Predicate<Value> which) {
    List<Value> taken = new ArrayList<>(conditions.stream().filter(which).toList());
    conditions.removeIf(which);
    return taken;
  }
}
