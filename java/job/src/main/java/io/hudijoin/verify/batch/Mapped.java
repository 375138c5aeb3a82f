package io.hudijoin.verify.batch;

import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.expression.Expression;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.verify.batch.Heading.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A select, a drop or a where.
 *
 * @param map gives null for a row that is left out
 */
record Mapped(BatchRelation input, Heading heading, boolean filters, UnaryOperator<Object[]> map)
    implements BatchRelation {
  /** A column, and how it follows from a row. */
  record Value(Field field, Function<Object[], Object> of) {
    static Value at(Heading from, int position) {
      return new Value(from.fields().get(position), row -> row[position]);
    }

    /** {@code text} is a column's name, or else an expression. */
    static Value of(Heading from, String text, Expression.Compiler compiler) {
      int position = from.position(text.strip().replaceFirst("^`([^`]+)`$", "$1"));
      if (position >= 0) {
        return at(from, position);
      }
      Expression expression = compiler.compile(text, from.columns());
      List<String> reads = expression.reads().stream().map(Column::name).toList();
      return new Value(
          Field.of(expression.result(), reads.stream().map(from::field).toList()),
          bind(expression, from.positions(reads)));
    }

    Value named(String name) {
      return new Value(field.named(name), of);
    }
  }

  static Mapped where(BatchRelation input, String condition, Expression.Compiler compiler) {
    Value test = Value.of(input.heading(), condition, compiler);
    test.field.requireKnown();
    return new Mapped(
        input, input.heading(), true, row -> Boolean.TRUE.equals(test.of.apply(row)) ? row : null);
  }

  static Mapped select(BatchRelation input, List<Select.Item> items, Expression.Compiler compiler) {
    Heading from = input.heading();
    Map<String, Value> values = new LinkedHashMap<>();
    for (Select.Item item : items) {
      if (item.name() == null && item.expression().strip().equals("*")) {
        all(from).forEach(value -> values.put(value.field.name(), value));
      } else {
        Value value = Value.of(from, item.expression(), compiler);
        String name = item.name() == null ? value.field.name() : item.name();
        values.put(name, value.named(name));
      }
    }
    return of(input, values.values());
  }

  static Mapped drop(BatchRelation input, List<String> names) {
    return of(
        input, all(input.heading()).filter(value -> !names.contains(value.field.name())).toList());
  }

  /** Those columns, and then the rest of the key. */
  static Mapped of(BatchRelation input, Collection<Value> wanted) {
    Heading from = input.heading();
    List<Value> values = new ArrayList<>(wanted);
    for (int position : from.keyPositions()) {
      Value key = Value.at(from, position);
      if (values.stream().noneMatch(value -> value.field.origin() == key.field.origin())) {
        values.add(key);
      }
    }
    Heading heading = from.with(values.stream().map(Value::field).toList());
    return new Mapped(
        input, heading, false, row -> values.stream().map(value -> value.of.apply(row)).toArray());
  }

  private static Stream<Value> all(Heading from) {
    return IntStream.range(0, from.fields().size()).mapToObj(position -> Value.at(from, position));
  }

  /**
   * An expression that fails gives NULL. The job holds such a row back unless it has no use for the
   * value, and then the NULL does not show either.
   */
  static Function<Object[], Object> bind(Expression expression, int[] arguments) {
    return row -> {
      try {
        return expression.formula().apply(Rows.pick(row, arguments));
      } catch (Exception e) {
        return null;
      }
    };
  }

  @Override
  public void forEach(Consumer<Object[]> action) {
    input.forEach(
        row -> {
          Object[] result = map.apply(row);
          if (result != null) {
            action.accept(result);
          }
        });
  }

  @Override
  public boolean trace(byte[] key, boolean filtered, Query.Blame blame) {
    return input.trace(key, filtered || filters, blame);
  }
}
