package io.hudijoin.join;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;

/**
 * The assembler's state for one key: the only copy of the driving row, and its partners.
 *
 * @param row null if there is none, or it has retired. Partners that share the key stay.
 */
public record Assembly(byte[] row, Mark mark, long[] tickets, byte[][] partners) {
  private static final Mark[] MARKS = Mark.values();

  /** What is known of a row that left the state. Stored by position. */
  public enum Mark {
    NONE,
    RETIRED,
    STALE
  }

  static Assembly empty(int slots) {
    return new Assembly(null, Mark.NONE, new long[slots], new byte[slots][]);
  }

  boolean isEmpty() {
    return row == null && mark == Mark.NONE && Arrays.stream(partners).allMatch(Objects::isNull);
  }

  boolean sameColumns(Assembly other) {
    return Arrays.equals(row, other.row) && Arrays.deepEquals(partners, other.partners);
  }

  /** The stored form. */
  public static final class Format implements Codec<Assembly> {
    @Override
    public Class<Assembly> type() {
      return Assembly.class;
    }

    @Override
    public void write(Assembly assembly, DataOutput out) throws IOException {
      Wire.writeBytes(assembly.row, out);
      out.writeByte(assembly.mark.ordinal());
      Wire.writeCounts(assembly.tickets, out);
      for (byte[] partner : assembly.partners) {
        Wire.writeBytes(partner, out);
      }
    }

    @Override
    public Assembly read(DataInput in) throws IOException {
      byte[] row = Wire.readBytes(in);
      Mark mark = MARKS[in.readByte()];
      long[] tickets = Wire.readCounts(in);
      byte[][] partners = new byte[tickets.length][];
      for (int slot = 0; slot < partners.length; slot++) {
        partners[slot] = Wire.readBytes(in);
      }
      return new Assembly(row, mark, tickets, partners);
    }
  }
}
