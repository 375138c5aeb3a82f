package io.hudijoin.expression;

import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;

/**
 * A formula with its types.
 *
 * @param text as its author wrote it
 * @param reads the columns that the formula takes
 * @param result the column that it gives
 */
public record Expression(String text, List<Column> reads, Column result, Formula formula)
    implements Serializable {
  private static final String MERGE = "COALESCE";

  /** Computes a value from some values of a row, and always the same value from the same ones. */
  public interface Formula extends Serializable {
    /** Takes and gives Flink's internal values, or null. */
    Object apply(Object[] values) throws Exception;
  }

  /** Turns text into an expression over some of the given columns, or refuses it. */
  public interface Compiler {
    Expression compile(String text, List<Column> columns);
  }

  /** The first of two columns that is not NULL, in a type that holds both. */
  public static Expression coalesce(Column first, Column second, Column result) {
    Formula either = values -> widen(values[0] == null ? values[1] : values[0], result);
    return new Expression(MERGE, List.of(first, second), result, either);
  }

  /** The same where a column is TRUE. Elsewhere it is NULL, and cannot fail. */
  public Expression onlyIf(Column condition) {
    Formula guarded =
        values ->
            Boolean.TRUE.equals(values[reads.size()])
                ? formula.apply(Arrays.copyOf(values, reads.size()))
                : null;
    return new Expression(
        text, Stream.concat(reads.stream(), Stream.of(condition)).toList(), result, guarded);
  }

  /** Whether it is a {@link #coalesce}, which passes values on as they are. */
  public boolean merges() {
    return text.equals(MERGE);
  }

  /** An exact number in a type that holds it. Other values stay as they are. */
  public static Object widen(Object value, Column to) {
    if (to.kind() == Kind.DECIMAL && value != null) {
      BigDecimal number =
          value instanceof DecimalData decimal
              ? decimal.toBigDecimal()
              : BigDecimal.valueOf(((Number) value).longValue());
      return DecimalData.fromBigDecimal(number, to.precision(), to.scale());
    }
    return to.kind() == Kind.BIGINT && value instanceof Integer small ? Long.valueOf(small) : value;
  }
}
