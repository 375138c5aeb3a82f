package io.hudijoin.join.flink;

import io.hudijoin.aggregate.FloatSums;
import io.hudijoin.aggregate.GroupChange;
import io.hudijoin.aggregate.GroupChange.Result;
import io.hudijoin.error.Cause;
import io.hudijoin.expression.AggregateCall;
import io.hudijoin.expression.AggregateCall.Function;
import io.hudijoin.plan.Grouping;
import io.hudijoin.row.Column;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/**
 * Turns the results of a group into a row of its {@link Grouping}. Where a result may not fit its
 * column, the row gets a last one for the cause, which {@link #checked} takes off. Not thread-safe.
 */
final class GroupRowBuilder implements Serializable {
  private static final Column FAULT = Column.of("hudijoin$fault", Kind.STRING);

  /** Of the rows that it builds. */
  final Schema built;

  private final Schema schema;
  private final List<Grouping.Call> calls;
  private final List<Column> arguments = new ArrayList<>();
  private final List<CellValues> values = new ArrayList<>();
  private final Rows rows;
  private final Rows checkedRows;
  private final Rows keyRows;
  private final Rows otherRows;
  private final int[] key;
  private final int[] others;

  GroupRowBuilder(Grouping node) {
    schema = node.schema();
    calls = node.calls();
    for (Grouping.Call call : calls) {
      arguments.add(
          call.argument() == null ? call.result() : node.input().schema().column(call.argument()));
      values.add(new CellValues(arguments.get(values.size())));
    }
    boolean canFail =
        calls.stream()
            .map(call -> call.written().function())
            .anyMatch(it -> it == Function.SUM || it.isList());
    built =
        canFail
            ? new Schema(
                Stream.concat(schema.columns().stream(), Stream.of(FAULT)).toList(), schema.key())
            : schema;
    List<String> rest =
        schema.names().stream().filter(name -> !schema.key().contains(name)).toList();
    rows = new Rows(built.columns());
    checkedRows = new Rows(schema.columns());
    keyRows = new Rows(schema.keeping(List.of()).columns());
    otherRows = new Rows(rest.stream().map(schema::column).toList());
    key = schema.positions(schema.key());
    others = schema.positions(rest);
  }

  RowData row(GroupChange change) {
    Object[] row = new Object[built.columns().size()];
    Result[] results = change.results();
    keyRows.unpack(results[0].values()[0], row, key);
    for (int slot = 1; slot < results.length; slot++) {
      if (calls.isEmpty()) {
        otherRows.unpack(results[slot].values()[0], row, others);
        continue;
      }
      try {
        row[others[slot - 1]] = value(slot - 1, results[slot]);
      } catch (ArithmeticException doesNotFit) {
        row[row.length - 1] = StringData.fromString(Integer.toString(slot - 1));
      }
    }
    return rows.row(row, change.delete());
  }

  /** Refuses a row with a result that does not fit. */
  RowData checked(RowData row) {
    int last = schema.columns().size();
    if (row.isNullAt(last)) {
      Object[] all = new Object[last];
      Arrays.setAll(all, i -> rows.get(row, i));
      return checkedRows.row(all, Rows.isDelete(row));
    }
    Grouping.Call call = calls.get(Integer.parseInt(row.getString(last).toString()));
    String found =
        "The aggregate \"%s\" of the group [%s] "
            .formatted(call.written().text(), new KeyOf(built).shown(row));
    throw call.written().function().isList()
        ? Cause.BAD_ROW.refusal(
            found
                + "has more than %,d values or %d MB."
                    .formatted(AggregateCall.MOST_VALUES, AggregateCall.MOST_BYTES >> 20),
            "list fewer, with FILTER (WHERE ...) or DISTINCT, or keep them in a table of their"
                + " own.")
        : Cause.BAD_ROW.refusal(
            found + "is out of the range of " + call.result().logicalType() + ".",
            "CAST its argument to a wider type, such as DECIMAL(38, 0) or DOUBLE.");
  }

  /** Throws an ArithmeticException if it does not fit. */
  private Object value(int number, Result result) {
    AggregateCall call = calls.get(number).written();
    long count = result.total().count();
    if (result.values() == null) {
      throw new ArithmeticException();
    }
    List<Object> cells = Stream.of(result.values()).map(values.get(number)::value).toList();
    if (call.function() != Function.COUNT && count == 0 && cells.isEmpty()) {
      return null;
    }
    return switch (call.function()) {
      case COUNT -> count;
      case SUM -> quotient(number, result.total().sum(), 1);
      case AVG -> quotient(number, result.total().sum(), count);
      case MIN, MAX, ANY_VALUE -> cells.get(0);
      case ARRAY_AGG -> new GenericArrayData(cells.toArray());
      case LISTAGG ->
          StringData.fromString(
              cells.stream().map(Object::toString).collect(Collectors.joining(call.separator())));
    };
  }

  private Object quotient(int number, BigDecimal sum, long divisor) {
    Column column = calls.get(number).result();
    if (column.kind() == Kind.DOUBLE) {
      return FloatSums.quotient(sum, divisor);
    } else if (column.kind() == Kind.BIGINT) {
      return sum.longValueExact();
    }
    BigDecimal exact =
        sum.movePointLeft(arguments.get(number).scale())
            .divide(BigDecimal.valueOf(divisor), column.scale(), RoundingMode.HALF_UP);
    if (exact.precision() > column.precision()) {
      throw new ArithmeticException();
    }
    return DecimalData.fromBigDecimal(exact, column.precision(), column.scale());
  }
}
