package io.hudijoin.mysql;

import io.debezium.data.Bits;
import io.debezium.data.Enum;
import io.debezium.time.Timestamp;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.kafka.connect.data.Schema;

/** Converts Debezium's values to Flink's internal ones. */
final class Values {
  private Values() {}

  static Object convert(Object value, Schema debezium, Column column) {
    return switch (column.kind()) {
      case BOOLEAN -> (Boolean) value;
      case INT, DATE -> ((Number) value).intValue();
      case BIGINT -> ((Number) value).longValue();
      case TIME -> ExactDriver.time((Long) value);
      case FLOAT -> ((Number) value).floatValue();
      case DOUBLE -> ((Number) value).doubleValue();
      case DECIMAL ->
          DecimalData.fromBigDecimal((BigDecimal) value, column.precision(), column.scale());
      case STRING ->
          StringData.fromString(
              value instanceof BigDecimal wide ? wide.toPlainString() : (String) value);
      case BYTES ->
          Bits.LOGICAL_NAME.equals(debezium.name()) ? bits(bytes(value), debezium) : bytes(value);
      case DATETIME ->
          Timestamp.SCHEMA_NAME.equals(debezium.name())
              ? TimestampData.fromEpochMillis((Long) value)
              : Rows.timestamp((Long) value);
      case TIMESTAMP -> TimestampData.fromInstant(OffsetDateTime.parse((String) value).toInstant());
    };
  }

  /** From the binlog, Debezium gives an ENUM's label with a backslash before each comma. */
  static Object unescape(Object value, Schema debezium) {
    return Enum.LOGICAL_NAME.equals(debezium.name()) ? ((String) value).replace("\\,", ",") : value;
  }

  private static byte[] bytes(Object value) {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return (byte[]) value;
  }

  /** Debezium gives the low byte first and may drop high zeros. MySQL gives all, high first. */
  private static byte[] bits(byte[] lowFirst, Schema debezium) {
    int length = Integer.parseInt(debezium.parameters().get(Bits.LENGTH_FIELD));
    byte[] highFirst = new byte[(length + Byte.SIZE - 1) / Byte.SIZE];
    for (int i = 0; i < Math.min(lowFirst.length, highFirst.length); i++) {
      highFirst[highFirst.length - 1 - i] = lowFirst[i];
    }
    return highFirst;
  }
}
