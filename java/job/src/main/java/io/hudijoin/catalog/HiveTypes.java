package io.hudijoin.catalog;

import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** Hive's names for the Avro types that our tables have. */
final class HiveTypes {
  private HiveTypes() {}

  static String of(Schema nullable, boolean timestampsAsNumbers) {
    Schema type = required(nullable);
    LogicalType logical = type.getLogicalType();
    if (logical instanceof LogicalTypes.Decimal decimal) {
      return "decimal(" + decimal.getPrecision() + "," + decimal.getScale() + ")";
    } else if (logical instanceof LogicalTypes.Date) {
      return "date";
    } else if (logical instanceof LogicalTypes.TimestampMicros && !timestampsAsNumbers) {
      return "timestamp";
    }
    return switch (type.getType()) {
      case BOOLEAN, INT, FLOAT, DOUBLE, STRING -> type.getType().getName();
      case LONG -> "bigint";
      case BYTES -> "binary";
      case ARRAY -> "array<" + of(type.getElementType(), timestampsAsNumbers) + ">";
      default -> throw new IllegalArgumentException("hudijoin writes no column of type " + type);
    };
  }

  static Schema required(Schema type) {
    return type.isUnion()
        ? type.getTypes().stream().filter(each -> !each.isNullable()).findAny().orElseThrow()
        : type;
  }
}
