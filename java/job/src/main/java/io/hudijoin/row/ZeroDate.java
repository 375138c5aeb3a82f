package io.hudijoin.row;

import java.util.List;
import org.apache.flink.table.data.TimestampData;

/**
 * MySQL's date 0000-00-00. Tables and expressions get NULL for it, but it joins with its like. So
 * in a stream it is a value long before any real date. Saved state holds those values.
 */
public enum ZeroDate {
  SURE(Integer.MIN_VALUE, Long.MIN_VALUE / 1000),
  /** A NULL from a Hudi table whose column has been given both zero dates and NULLs. */
  OR_NULL(Integer.MIN_VALUE + 1, Long.MIN_VALUE / 1000 + 1);

  private final int day;
  private final long millis;

  ZeroDate(int day, long millis) {
    this.day = day;
    this.millis = millis;
  }

  public static boolean fits(Column column) {
    return column.kind() == Kind.DATE
        || column.kind() == Kind.DATETIME
        || column.kind() == Kind.TIMESTAMP;
  }

  /** Null for NULL, and for any value that is no zero date. */
  public static ZeroDate of(Object value, Column column) {
    if (value == null || !fits(column)) {
      return null;
    }
    return SURE.is(value) ? SURE : OR_NULL.is(value) ? OR_NULL : null;
  }

  /** The value as a table or an expression gets it. */
  public static Object toNull(Object value, Column column) {
    return of(value, column) == null ? value : null;
  }

  /** The same for a row, in place. */
  public static Object[] toNull(Object[] row, List<Column> columns) {
    for (int i = 0; i < columns.size(); i++) {
      row[i] = toNull(row[i], columns.get(i));
    }
    return row;
  }

  /** Flink's internal value that stands for it in a column. */
  public Object in(Column column) {
    return column.kind() == Kind.DATE ? (Object) day : TimestampData.fromEpochMillis(millis);
  }

  private boolean is(Object value) {
    return value instanceof TimestampData time
        ? time.getMillisecond() == millis
        : (Integer) value == day;
  }
}
