package io.hudijoin.join.flink;

import io.hudijoin.aggregate.Aggregate.Fold;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;

/** The values of one column as cells hold them. They are in saved state. Not thread-safe. */
final class CellValues implements Serializable {
  private final Kind kind;
  private final Rows rows;

  CellValues(Column column) {
    kind = column.kind();
    rows = new Rows(List.of(column));
  }

  byte[] bytes(Object value, Fold fold) {
    if (fold == Fold.FLOAT_SUM) {
      return ByteBuffer.allocate(Double.BYTES).putDouble(((Number) value).doubleValue()).array();
    } else if (fold == Fold.SUM) {
      return value instanceof DecimalData decimal
          ? decimal.toUnscaledBytes()
          : BigInteger.valueOf(
                  value instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) value).longValue())
              .toByteArray();
    } else if (value == null) {
      return new byte[0];
    }
    // Text is not packed, so that of two spellings the lesser comes first.
    return value instanceof StringData text
        ? ArrayUtils.insert(0, text.toBytes(), (byte) 0)
        : rows.pack(new Object[] {value}, false);
  }

  /** Reads a value that is not for a sum. */
  Object value(byte[] bytes) {
    if (bytes.length == 0) {
      return null;
    }
    return kind == Kind.STRING
        ? StringData.fromBytes(bytes, 1, bytes.length - 1)
        : rows.get(rows.view(bytes), 0);
  }
}
