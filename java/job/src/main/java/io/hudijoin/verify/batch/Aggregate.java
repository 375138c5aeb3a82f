package io.hudijoin.verify.batch;

import io.hudijoin.expression.AggregateCall;
import io.hudijoin.expression.AggregateCall.Function;
import io.hudijoin.expression.AggregateCall.Order;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.verify.batch.Grouped.Fold;
import io.hudijoin.verify.batch.Heading.Field;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;

/**
 * Works out one aggregate call from all the rows of a group. A result that its column cannot hold
 * is NULL, as that of an expression which fails.
 */
final class Aggregate {
  /** With so many more digits, a quotient is halfway between two doubles only if it is exact. */
  private static final int SPARE_DIGITS = 100;

  private final AggregateCall call;
  private final Field field;
  private final Compared argument;
  private final int filter;
  private final Ranking ranking = new Ranking();
  private final Ranking spelling = new Ranking();

  /** {@code rows} has a column for each text that the call {@link #reads}, named by that text. */
  Aggregate(AggregateCall call, Heading rows, String collate) {
    this.call = call;
    argument =
        call.argument() == null ? null : Compared.of(rows, rows.position(call.argument()), collate);
    filter = call.filter() == null ? -1 : rows.position(call.filter());
    field =
        Field.of(
            call.result(argument == null ? null : argument.column()),
            reads(call).map(rows::field).toList());
    for (Order order : call.order()) {
      ranking.then(
          Compared.of(rows, rows.position(order.expression()), collate),
          order.descending(),
          order.nullsFirst());
    }
    if (call.function().isList() && !call.distinct()) {
      ranking.thenByKey(rows, collate, false);
    } else if (call.function() == Function.ANY_VALUE) {
      ranking.then(Compared.of(rows, argument.position(), "binary"), false, true);
    } else if (argument != null) {
      int[] own = {argument.position()};
      ranking.then(argument, call.function() == Function.MAX, true);
      (call.function().isList() ? spelling : ranking).thenAsSpelt(own, false);
    }
  }

  /** The names or expressions whose values a call needs of each row. */
  static Stream<String> reads(AggregateCall call) {
    Stream<String> order = call.order().stream().map(Order::expression);
    return Stream.concat(Stream.of(call.argument(), call.filter()), order).filter(Objects::nonNull);
  }

  Field field() {
    return field;
  }

  /** For one group. */
  Fold<Object> fold(Grouped.Seen seen) {
    Fold<Object> fold =
        switch (call.function()) {
          case COUNT, SUM, AVG -> new Total(seen);
          case MIN, MAX, ANY_VALUE ->
              ranking.first().andThen(row -> row == null ? null : argument.value(row));
          case ARRAY_AGG, LISTAGG -> new Listing();
        };
    return Fold.of(
        row -> {
          boolean passes = filter < 0 || Boolean.TRUE.equals(row[filter]);
          if (passes && (argument == null || call.keepsNulls() || argument.value(row) != null)) {
            fold.add(row);
          }
        },
        fold::result);
  }

  /** Adds without rounding, so the order of the rows makes no difference. */
  private final class Total implements Fold<Object> {
    private final Grouped.Seen seen;
    private long count;
    private BigDecimal sum = BigDecimal.ZERO;
    private double notFinite;

    Total(Grouped.Seen seen) {
      this.seen = seen;
    }

    @Override
    public void add(Object[] row) {
      if (call.distinct()
          && !seen.add(StringData.fromString(call.text()), argument.identity(row))) {
        return;
      }
      count++;
      if (call.function() != Function.COUNT) {
        sum = sum.add(exact(argument.value(row)));
      }
    }

    private BigDecimal exact(Object value) {
      if (value instanceof DecimalData decimal) {
        return decimal.toBigDecimal();
      } else if (value instanceof Boolean flag) {
        return flag ? BigDecimal.ONE : BigDecimal.ZERO;
      } else if (value instanceof Integer || value instanceof Long) {
        return BigDecimal.valueOf(((Number) value).longValue());
      }
      double number = ((Number) value).doubleValue();
      notFinite += Double.isFinite(number) ? 0 : number;
      return Double.isFinite(number) ? new BigDecimal(number) : BigDecimal.ZERO;
    }

    @Override
    public Object result() {
      if (call.function() == Function.COUNT) {
        return count;
      } else if (count == 0) {
        return null;
      }
      Column type = field.column();
      BigDecimal divisor = BigDecimal.valueOf(call.function() == Function.AVG ? count : 1);
      if (type.kind() == Kind.DOUBLE) {
        MathContext digits = new MathContext(sum.precision() + SPARE_DIGITS);
        return notFinite == 0 ? sum.divide(divisor, digits).doubleValue() : notFinite;
      } else if (type.kind() == Kind.DECIMAL) {
        BigDecimal rounded = sum.divide(divisor, type.scale(), RoundingMode.HALF_UP);
        return DecimalData.fromBigDecimal(rounded, type.precision(), type.scale());
      }
      return sum.toBigInteger().bitLength() < Long.SIZE ? sum.longValue() : null;
    }
  }

  /** It stops growing where the job would hold the row back. */
  private final class Listing implements Fold<Object> {
    /** Rows by their ranks, which tie only for values that are not distinct. */
    private final Map<Object[], Object[]> rows = new TreeMap<>(ranking);

    private long bytes;

    @Override
    public void add(Object[] row) {
      if (!isTooLong()) {
        Object[] rank = ranking.rank(row);
        Object[] other = rows.get(rank);
        if (other == null || spelling.compare(spelling.rank(row), spelling.rank(other)) < 0) {
          rows.put(rank, row);
          bytes += size(row) - (other == null ? 0 : size(other));
        }
      }
    }

    private int size(Object[] row) {
      Object value = argument.value(row);
      return value instanceof StringData text
          ? text.toBytes().length
          : value instanceof byte[] raw ? raw.length : 0;
    }

    private boolean isTooLong() {
      return rows.size() > AggregateCall.MOST_VALUES || bytes > AggregateCall.MOST_BYTES;
    }

    @Override
    public Object result() {
      if (rows.isEmpty() || isTooLong()) {
        return null;
      }
      Stream<Object> values =
          rows.values().stream()
              .map(
                  row ->
                      call.distinct()
                          ? argument.value(row)
                          : ZeroDate.toNull(row[argument.position()], argument.column()));
      return call.function() == Function.ARRAY_AGG
          ? new GenericArrayData(values.toArray())
          : StringData.fromString(
              values.map(Object::toString).collect(Collectors.joining(call.separator())));
    }
  }
}
