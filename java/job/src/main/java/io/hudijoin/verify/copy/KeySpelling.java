package io.hudijoin.verify.copy;

import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/**
 * Spells some values of a row as bytes that are equal just when the values are. No key is the start
 * of another with as many values. The spelling is the one that the column {@code _key} is stored
 * in.
 */
public final class KeySpelling {
  private static final int NULL = 0;
  private static final int ZERO = 0x80;
  private static final int DECIMAL_TEXT = 0xFF;

  private KeySpelling() {}

  /** Text counts byte for byte, and NULL is a value like any other. */
  public static byte[] of(Object[] values) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (Object value : values) {
      write(value, out);
    }
    return out.toByteArray();
  }

  private static void write(Object value, ByteArrayOutputStream out) {
    if (value == null) {
      out.write(NULL);
    } else if (value instanceof Float || value instanceof Double) {
      writeWhole(Double.doubleToLongBits(((Number) value).doubleValue()), out);
    } else if (value instanceof BigDecimal number) {
      writeDecimal(number.stripTrailingZeros(), out);
    } else if (value instanceof Number whole) {
      writeWhole(whole.longValue(), out);
    } else if (value instanceof StringData text) {
      writeBytes(text.toBytes(), out);
    } else if (value instanceof DecimalData decimal) {
      writeDecimal(decimal.toBigDecimal().stripTrailingZeros(), out);
    } else if (value instanceof TimestampData time) {
      writeWhole(Rows.micros(time), out);
    } else if (value instanceof Boolean flag) {
      writeWhole(flag ? 1 : 0, out);
    } else {
      writeBytes((byte[]) value, out);
    }
  }

  private static void writeWhole(long value, ByteArrayOutputStream out) {
    int length = 0;
    for (long rest = value < 0 ? ~value : value; rest != 0; rest >>>= Byte.SIZE) {
      length++;
    }
    out.write(value < 0 ? ZERO - 1 - length : ZERO + length);
    while (length-- > 0) {
      out.write((int) (value >> length * Byte.SIZE));
    }
  }

  private static void writeDecimal(BigDecimal value, ByteArrayOutputStream out) {
    BigInteger whole = value.toBigInteger();
    if (value.scale() <= 0 && whole.bitLength() < Long.SIZE) {
      writeWhole(whole.longValue(), out);
    } else {
      out.write(DECIMAL_TEXT);
      writeBytes(value.toPlainString().getBytes(StandardCharsets.US_ASCII), out);
    }
  }

  private static void writeBytes(byte[] bytes, ByteArrayOutputStream out) {
    writeWhole(bytes.length, out);
    out.writeBytes(bytes);
  }

  /** Throws if no such value comes next. */
  static Object read(ByteBuffer in, Column column) {
    if (column.nullable() && in.get(in.position()) == NULL) {
      in.get();
      return null;
    }
    return switch (column.kind()) {
      case BOOLEAN -> readWhole(in) != 0;
      case INT, DATE -> (int) readWhole(in);
      case BIGINT, TIME -> readWhole(in);
      case FLOAT -> (float) Double.longBitsToDouble(readWhole(in));
      case DOUBLE -> Double.longBitsToDouble(readWhole(in));
      case DECIMAL ->
          DecimalData.fromBigDecimal(readDecimal(in), column.precision(), column.scale());
      case STRING -> StringData.fromBytes(readBytes(in));
      case BYTES -> readBytes(in);
      case DATETIME, TIMESTAMP -> Rows.timestamp(readWhole(in));
      default -> throw new IllegalArgumentException("No key holds " + column);
    };
  }

  private static long readWhole(ByteBuffer in) {
    int head = Byte.toUnsignedInt(in.get());
    long value = head < ZERO ? -1 : 0;
    for (int left = head < ZERO ? ZERO - 1 - head : head - ZERO; left > 0; left--) {
      value = value << Byte.SIZE | Byte.toUnsignedInt(in.get());
    }
    return value;
  }

  private static BigDecimal readDecimal(ByteBuffer in) {
    if (Byte.toUnsignedInt(in.get(in.position())) != DECIMAL_TEXT) {
      return BigDecimal.valueOf(readWhole(in));
    }
    in.get();
    return new BigDecimal(new String(readBytes(in), StandardCharsets.US_ASCII));
  }

  private static byte[] readBytes(ByteBuffer in) {
    byte[] bytes = new byte[(int) Math.min(readWhole(in), in.remaining())];
    in.get(bytes);
    return bytes;
  }
}
