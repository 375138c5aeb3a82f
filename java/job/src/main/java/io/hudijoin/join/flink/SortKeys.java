package io.hudijoin.join.flink;

import io.hudijoin.row.Rows;
import io.hudijoin.row.collation.TextOrder;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/**
 * Encodes values as bytes that sort as they do, and of which none is the start of another. They are
 * in saved state, so the encoding cannot change. Not thread-safe.
 */
final class SortKeys {
  private static final int BEFORE = 0;
  private static final int VALUE = 1;
  private static final int AFTER = 2;

  private byte[] buffer = new byte[64];
  private int size;
  private int flip;

  /** Gives what was put since the last call. */
  byte[] take() {
    byte[] key = Arrays.copyOf(buffer, size);
    size = 0;
    return key;
  }

  /** {@code order} is that of text. */
  SortKeys put(Object value, TextOrder order, boolean descending, boolean nullsFirst) {
    flip = 0;
    putByte(value != null ? VALUE : nullsFirst ? BEFORE : AFTER);
    flip = descending ? 0xFF : 0;
    if (value instanceof StringData text) {
      putBytes(order.key(text.toBytes()));
    } else if (value instanceof byte[] bytes) {
      putBytes(bytes);
    } else if (value instanceof Float || value instanceof Double) {
      long bits = Double.doubleToLongBits(((Number) value).doubleValue() + 0.0);
      putLong(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
    } else if (value instanceof Number number) {
      putLong(number.longValue());
    } else if (value instanceof DecimalData decimal) {
      // All values of a column have its scale, and fit in two longs.
      BigInteger digits = decimal.toBigDecimal().unscaledValue();
      putLong(digits.shiftRight(Long.SIZE - 1).longValue());
      putLong(digits.longValue() & Long.MAX_VALUE);
    } else if (value instanceof TimestampData time) {
      putLong(Rows.micros(time));
    } else if (value instanceof Boolean flag) {
      putByte(flag ? 1 : 0);
    }
    return this;
  }

  /** A byte for sign and length, then the significant bytes. */
  private void putLong(long value) {
    int length =
        (Long.SIZE - Long.numberOfLeadingZeros(value < 0 ? ~value : value) + 7) / Byte.SIZE;
    putByte(value < 0 ? 0x7F - length : 0x80 + length);
    for (int i = length - 1; i >= 0; i--) {
      putByte((int) (value >> (i * Byte.SIZE)));
    }
  }

  /** Two zeros end them, so a one follows each zero of their own. */
  private void putBytes(byte[] bytes) {
    for (byte next : bytes) {
      putByte(next);
      if (next == 0) {
        putByte(1);
      }
    }
    putByte(0);
    putByte(0);
  }

  private void putByte(int value) {
    if (size == buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * size);
    }
    buffer[size++] = (byte) (value ^ flip);
  }
}
