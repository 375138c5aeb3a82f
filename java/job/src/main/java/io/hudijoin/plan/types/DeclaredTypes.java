package io.hudijoin.plan.types;

import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** How a type in a script relates to the column that it is declared for. */
final class DeclaredTypes {
  private DeclaredTypes() {}

  static LogicalType parse(String type) {
    return LogicalTypeParser.parse(type, DeclaredTypes.class.getClassLoader());
  }

  /** Whether a column of that type is stored as this one is. */
  static boolean same(LogicalType type, Column column) {
    return switch (type.getTypeRoot()) {
      case TINYINT, SMALLINT -> column.kind() == Kind.INT;
      case TIME_WITHOUT_TIME_ZONE -> column.kind() == Kind.TIME;
      case DECIMAL -> type.equals(column.logicalType());
      case ARRAY ->
          column.kind() == Kind.ARRAY
              && same(((ArrayType) type).getElementType(), column.element());
      default -> column.kind() != Kind.TIME && type.is(column.logicalType().getTypeRoot());
    };
  }

  /** Whether the type has room for each of the column's values. */
  static boolean holds(LogicalType type, Column column) {
    if (type instanceof DecimalType decimal) {
      return column.holdsExactNumbers()
          && decimal.getScale() >= column.scale()
          && decimal.getPrecision() - decimal.getScale() >= column.wholeDigits();
    }
    return same(type, column)
        || type.is(LogicalTypeRoot.BIGINT) && column.kind() == Kind.INT
        || type.is(LogicalTypeRoot.DOUBLE) && column.kind() == Kind.FLOAT;
  }

  /** The same for a column of MySQL, which knows more about it, and perhaps its time zone. */
  static boolean holds(LogicalType type, Column column, SourceColumn source, boolean zoned) {
    String kind = source.dataType();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> kind.equals("tinyint") || same(type, column);
      case TINYINT -> kind.equals("tinyint") && !source.unsigned();
      case SMALLINT ->
          kind.equals("tinyint")
              || kind.equals("year")
              || kind.equals("smallint") && !source.unsigned();
      case TIMESTAMP_WITHOUT_TIME_ZONE -> same(type, column) || zoned && kind.equals("timestamp");
      default -> holds(type, column);
    };
  }

  /** Whether both are exact numbers, or both are floating-point numbers. */
  static boolean areLikeNumbers(LogicalType one, LogicalType other) {
    return Stream.of(LogicalTypeFamily.EXACT_NUMERIC, LogicalTypeFamily.APPROXIMATE_NUMERIC)
        .anyMatch(family -> one.is(family) && other.is(family));
  }

  static boolean isTimestamp(LogicalType type) {
    return type.is(LogicalTypeFamily.TIMESTAMP);
  }

  /** The digits of a second that a timestamp keeps. */
  static int digits(LogicalType timestamp) {
    return Math.min(LogicalTypeChecks.getPrecision(timestamp), Column.MICROS);
  }

  /** The column's type as a script spells it. */
  static String spell(Column column) {
    return column.kind() == Kind.TIME ? "TIME" : column.logicalType().asSummaryString();
  }
}
