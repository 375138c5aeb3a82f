package io.hudijoin.verify.batch;

import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.row.collation.TextOrder;
import io.hudijoin.verify.copy.KeySpelling;
import org.apache.flink.table.data.StringData;

/**
 * A column as groups and sorts see it: text under a collation, a zero date as NULL, and -0.0 as
 * 0.0.
 *
 * @param column has the collation that is in force
 */
record Compared(int position, Column column) {
  /** {@code collate} takes the place of a text's own collation, unless it is null. */
  static Compared of(Heading heading, int position, String collate) {
    Column column = heading.fields().get(position).column();
    boolean overridden = collate != null && column.kind() == Kind.STRING;
    return new Compared(position, overridden ? column.collated(collate) : column);
  }

  /** Text is still spelt as in the row. */
  Object value(Object[] row) {
    Object value = ZeroDate.toNull(row[position], column);
    if (value instanceof Double number && number == 0) {
      return 0.0;
    }
    return value instanceof Float number && number == 0 ? (Object) 0f : value;
  }

  /** Has one {@link KeySpelling} for all values that are equal. */
  Object identity(Object[] row) {
    Object value = value(row);
    return value instanceof StringData text
        ? Collation.named(column.collation()).orElse(Collation.EXACT).weigh(text.toBytes())
        : value;
  }

  /** Sorts by {@link Ranking} as the value does. */
  Object rank(Object[] row) {
    Object value = value(row);
    return value instanceof StringData text
        ? TextOrder.named(column.collation()).orElse(TextOrder.BYTES).key(text.toBytes())
        : value;
  }
}
