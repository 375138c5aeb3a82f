package io.hudijoin.row;

import java.io.Serializable;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * A column of a stream.
 *
 * @param precision digits of a decimal, otherwise 0
 * @param collation MySQL's name for how its text compares, or null
 */
public record Column(String name, Kind kind, int precision, int scale, String collation)
    implements Serializable {
  public static final int MICROS = 6;

  public static Column of(String name, Kind kind) {
    return new Column(name, kind, 0, 0, null);
  }

  public Column named(String newName) {
    return new Column(newName, kind, precision, scale, collation);
  }

  public LogicalType logicalType() {
    return switch (kind) {
      case BOOLEAN -> new BooleanType();
      case INT -> new IntType();
      case BIGINT, TIME -> new BigIntType();
      case FLOAT -> new FloatType();
      case DOUBLE -> new DoubleType();
      case DECIMAL -> new DecimalType(precision, scale);
      case STRING -> VarCharType.STRING_TYPE;
      case BYTES -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
      case DATE -> new DateType();
      case DATETIME -> new TimestampType(MICROS);
      case TIMESTAMP -> new LocalZonedTimestampType(MICROS);
    };
  }

  @Override
  public String toString() {
    return name
        + " "
        + kind
        + (kind == Kind.DECIMAL ? "(" + precision + "," + scale + ")" : "")
        + (collation == null ? "" : " COLLATE " + collation);
  }
}
