package io.hudijoin.sql.query;

import io.hudijoin.sql.query.Value.Field;
import io.hudijoin.sql.table.Table;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A query with its names resolved: sources of rows, and what joins and filters them. */
sealed interface Relation {
  private Stream<Relation> inputs() {
    if (this instanceof Join join) {
      return Stream.of(join.left, join.right);
    } else if (this instanceof Compute compute) {
      return Stream.of(compute.input);
    }
    return this instanceof Filter filter ? Stream.of(filter.input) : Stream.empty();
  }

  /** Itself and all down to its sources, from left to right, as far as they are of a kind. */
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
      if (each instanceof Source source) {
        source.given().forEach(fields::add);
      } else if (each instanceof Compute compute) {
        fields.addAll(compute.values.keySet());
      }
    }
    return fields;
  }

  /** Rows with a key of their own. What they are made from is hidden from the joins above. */
  sealed interface Source extends Relation {
    Stream<Field> given();

    /** Empty if the script does not tell. */
    List<Field> key();
  }

  /**
   * One use of a table.
   *
   * @param columns a field for each stored one and for each METADATA in use, and its name there
   */
  record Scan(int line, Table table, Map<Field, String> columns) implements Source {
    @Override
    public Stream<Field> given() {
      return columns.keySet().stream();
    }

    @Override
    public List<Field> key() {
      return given().filter(field -> table.key().contains(columns.get(field))).toList();
    }
  }

  /** A row for each value of its key, with the result of each aggregate call. */
  record Group(int line, Relation input, List<Field> key, Map<Field, Value> calls)
      implements Source {
    @Override
    public Stream<Field> given() {
      return Stream.concat(key.stream(), calls.keySet().stream());
    }
  }

  /**
   * Numbers the rows that agree in its key. {@link FilterPushdown} sees to it that only the first
   * of them is kept.
   */
  record Ranked(int line, Relation input, List<Field> key, List<Order> order, Field number)
      implements Source {
    /** A null field stands for the time of a row's arrival. NULL is the least value. */
    record Order(Field field, boolean descending) {}

    @Override
    public Stream<Field> given() {
      return Stream.concat(input.fields().stream(), Stream.of(number));
    }
  }

  /** The rows of all branches. */
  record Union(int line, List<Field> columns, List<Branch> branches) implements Source {
    /** It has a value for each column. */
    record Branch(Relation input, List<Value> values) {}

    @Override
    public Stream<Field> given() {
      return columns.stream();
    }

    @Override
    public List<Field> key() {
      return List.of();
    }
  }

  /** Adds fields to its input. */
  record Compute(Relation input, Map<Field, Value> values) implements Relation {
    static Relation of(Relation input, Map<Field, Value> values) {
      return values.isEmpty() ? input : new Compute(input, values);
    }
  }

  /** Keeps the rows that pass all conditions. */
  record Filter(Relation input, List<Value> conditions) implements Relation {
    static Relation of(Relation input, List<Value> conditions) {
      return conditions.isEmpty() ? input : new Filter(input, conditions);
    }
  }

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

    Join inner() {
      return new Join(line, left, right, "inner", on, leftTtl, rightTtl);
    }

    /** The fields that the left side compares, for 0, or the right, for 1. */
    Set<Field> compared(int side) {
      Set<Field> fields = new LinkedHashSet<>();
      on.forEach(equality -> fields.add(equality.sides().get(side).field()));
      return fields;
    }
  }
}
