package io.hudijoin.source.mysql.cascade;

import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.commons.io.function.Uncheck;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Values as MySQL gives them: null, a Long, a Double, text or bytes. Equal values have equal bytes,
 * which are in saved state.
 */
final class Cells {
  private static final int NULL = 0;
  private static final int LONG = 1;
  private static final int DOUBLE = 2;
  private static final int TEXT = 3;
  private static final int BYTES = 4;

  private Cells() {}

  /** Null for null, as is {@link #decode}. */
  static byte[] encode(Object... cells) {
    if (cells == null) {
      return null;
    }
    DataOutputSerializer out = new DataOutputSerializer(16 * cells.length + 1);
    Uncheck.accept(Cells::write, cells, out);
    return out.getCopyOfBuffer();
  }

  static Object[] decode(byte[] bytes) {
    return bytes == null ? null : Uncheck.apply(Cells::read, new DataInputDeserializer(bytes));
  }

  private static void write(Object[] cells, DataOutput out) throws IOException {
    Wire.writeCount(cells.length + 1, out);
    for (Object cell : cells) {
      if (cell == null) {
        out.write(NULL);
      } else if (cell instanceof Long number) {
        out.write(LONG);
        Wire.writeCount(number << 1 ^ number >> Long.SIZE - 1, out);
      } else if (cell instanceof Double number) {
        out.write(DOUBLE);
        out.writeDouble(number);
      } else if (cell instanceof String text) {
        out.write(TEXT);
        Wire.writeText(text, out);
      } else {
        out.write(BYTES);
        Wire.writeBytes((byte[]) cell, out);
      }
    }
  }

  private static Object[] read(DataInput in) throws IOException {
    Object[] cells = new Object[(int) Wire.readCount(in) - 1];
    for (int i = 0; i < cells.length; i++) {
      cells[i] =
          switch (in.readByte()) {
            case LONG -> {
              long zigzag = Wire.readCount(in);
              yield zigzag >>> 1 ^ -(zigzag & 1);
            }
            case DOUBLE -> in.readDouble();
            case TEXT -> Wire.readText(in);
            case BYTES -> Wire.readBytes(in);
            default -> null;
          };
    }
    return cells;
  }
}
