package io.hudijoin.verify.batch;

import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.expression.Expression;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.verify.batch.Heading.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A select or a where.
 *
 * @param map gives null for a row that is left out
 */
record Mapped(BatchRelation input, Heading heading, boolean filters, UnaryOperator<Object[]> map)
    implements BatchRelation {
  static Mapped where(BatchRelation input, String condition, Expression.Compiler compiler) {
    Heading heading = input.heading();
    Function<Object[], Object> test = bind(compiler.compile(condition, heading.columns()), heading);
    return new Mapped(
        input, heading, true, row -> Boolean.TRUE.equals(test.apply(row)) ? row : null);
  }

  static Mapped select(BatchRelation input, List<Select.Item> items, Expression.Compiler compiler) {
    Heading from = input.heading();
    List<Field> fields = new ArrayList<>();
    List<Function<Object[], Object>> values = new ArrayList<>();
    for (Select.Item item : items) {
      String name = item.expression().strip().replaceFirst("^`([^`]+)`$", "$1");
      int position = from.position(name);
      if (item.name() == null && name.equals("*")) {
        fields.addAll(from.fields());
        IntStream.range(0, from.fields().size()).forEach(i -> values.add(row -> row[i]));
      } else if (position >= 0) {
        fields.add(from.field(name).named(item.name() == null ? name : item.name()));
        values.add(row -> row[position]);
      } else {
        Expression expression = compiler.compile(item.expression(), from.columns());
        fields.add(Field.fresh(expression.result().named(item.name())));
        values.add(bind(expression, from));
      }
    }
    for (int position : from.keyPositions()) {
      Field key = from.fields().get(position);
      if (fields.stream().noneMatch(field -> field.origin() == key.origin())) {
        fields.add(key);
        values.add(row -> row[position]);
      }
    }
    Heading heading = new Heading(fields, from.key(), from.uniques(), from.hidesLosses());
    return new Mapped(
        input, heading, false, row -> values.stream().map(value -> value.apply(row)).toArray());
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

  private static Function<Object[], Object> bind(Expression expression, Heading input) {
    return bind(
        expression, input.positions(expression.reads().stream().map(Column::name).toList()));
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
