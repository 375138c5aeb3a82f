package io.hudijoin.expression;

import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.DecimalType;

/**
 * One call of an aggregate function. All but ARRAY_AGG pass over NULL, and all but COUNT give NULL
 * where no value is left. Arguments see a zero date as NULL.
 *
 * <p>Text is distinct and sorts under its collation. Of spellings that tie, MIN, MAX and DISTINCT
 * take the one whose bytes are least. A list is in the order asked for, and then ascends by the key
 * of its input: by all its columns under their collations, and then by their bytes. With DISTINCT
 * it can be sorted only by its values, and ascends by default.
 *
 * @param argument null in COUNT(*)
 * @param filter a condition, or null
 * @param separator that of LISTAGG
 * @param keepsNulls true in ARRAY_AGG, unless it says IGNORE NULLS
 */
public record AggregateCall(
    String text,
    Function function,
    boolean distinct,
    String argument,
    List<Order> order,
    String filter,
    String separator,
    boolean keepsNulls)
    implements Serializable {
  /** A longer list is its row's error. */
  public static final int MOST_VALUES = 100_000;

  /** The same, for the text and bytes in its values. */
  public static final int MOST_BYTES = 16 << 20;

  /** As MySQL's div_precision_increment. */
  private static final int AVERAGE_DIGITS = 4;

  /** Sums and averages are exact until they are rounded, once and half up, to their type. */
  public enum Function {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    /** The least value, with text taken byte for byte. */
    ANY_VALUE,
    ARRAY_AGG,
    LISTAGG;

    public boolean isList() {
      return this == ARRAY_AGG || this == LISTAGG;
    }
  }

  /** Unless its author says otherwise, NULL is least. */
  public record Order(String expression, boolean descending, boolean nullsFirst)
      implements Serializable {
    public Order of(String other) {
      return new Order(other, descending, nullsFirst);
    }
  }

  /** Its type, for that of its argument. Null if it takes no such argument. */
  public Column result(Column argument) {
    if (function == Function.COUNT) {
      return Column.of("", Kind.BIGINT);
    }
    Column plain = argument.named("").nullable(false);
    return switch (function) {
      case SUM, AVG -> number(plain);
      case LISTAGG -> plain.kind() == Kind.STRING ? plain.containing(null) : null;
      case ARRAY_AGG -> plain.kind() == Kind.ARRAY ? null : Column.arrayOf(plain);
      default -> plain;
    };
  }

  private Column number(Column argument) {
    int most = DecimalType.MAX_PRECISION;
    int whole = argument.kind() == Kind.DECIMAL ? argument.precision() - argument.scale() : 0;
    int places = Math.min(argument.scale() + AVERAGE_DIGITS, most - whole);
    Column average = new Column("", Kind.DECIMAL, most, places, null);
    return switch (argument.kind()) {
      case FLOAT, DOUBLE -> Column.of("", Kind.DOUBLE);
      case BOOLEAN, INT, BIGINT -> function == Function.AVG ? average : Column.of("", Kind.BIGINT);
      case DECIMAL ->
          function == Function.AVG
              ? average
              : new Column("", Kind.DECIMAL, most, argument.scale(), null);
      default -> null;
    };
  }
}
