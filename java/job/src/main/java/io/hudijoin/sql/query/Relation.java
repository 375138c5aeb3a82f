package io.hudijoin.sql.query;

import io.hudijoin.sql.query.Value.Field;
import io.hudijoin.sql.table.Table;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A query with its names resolved: tables, and what joins and filters them. */
sealed interface Relation {
  private Stream<Relation> inputs() {
    if (this instanceof Join join) {
      return Stream.of(join.left, join.right);
    } else if (this instanceof Compute compute) {
      return Stream.of(compute.input);
    }
    return this instanceof Filter filter ? Stream.of(filter.input) : Stream.empty();
  }

  /** Itself and all below it, from left to right, as far as they are of a kind. */
  default <T extends Relation> List<T> all(Class<T> kind) {
    return Stream.concat(
            Stream.of(this).filter(kind::isInstance).map(kind::cast),
            inputs().flatMap(input -> input.all(kind).stream()))
        .toList();
  }

  /** The set may be asked for null, which stands for an expression. */
  default Set<Field> fields() {
    Set<Field> fields = new LinkedHashSet<>();
    for (Relation each : all(Relation.class)) {
      if (each instanceof Scan scan) {
        fields.addAll(scan.columns.keySet());
      } else if (each instanceof Compute compute) {
        fields.addAll(compute.values.keySet());
      }
    }
    return fields;
  }

  /** One use of a table. {@code columns} has a field for each stored one, and its name there. */
  record Scan(int line, Table table, Map<Field, String> columns) implements Relation {}

  /** Adds fields to its input. */
  record Compute(Relation input, Map<Field, Value> values) implements Relation {}

  /** Keeps the rows that pass all conditions. */
  record Filter(Relation input, List<Value> conditions) implements Relation {}

  /**
   * After {@link FilterPushdown}, {@code on} has only equalities of a left and a right value.
   *
   * @param how inner, left, right or full
   * @param leftTtl the milliseconds that a hint gives that side, or null
   */
  record Join(
      int line,
      Relation left,
      Relation right,
      String how,
      List<Value> on,
      Long leftTtl,
      Long rightTtl)
      implements Relation {

    /** An inner or a right join, with its sides exchanged. */
    Join swapped() {
      List<Value> mirrored = on.stream().map(Value::mirrored).toList();
      return new Join(line, right, left, how.replace("right", "left"), mirrored, rightTtl, leftTtl);
    }
  }
}
