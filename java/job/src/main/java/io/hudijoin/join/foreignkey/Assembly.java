package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Trimmed;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;

/**
 * The assembler's state for one key: the only copy of the driving row, and its partners.
 *
 * @param row null if there is none. Partners that share the key stay.
 */
public record Assembly(byte[] row, long[] tickets, byte[][] partners) {
  static Assembly empty(int slots) {
    return new Assembly(null, new long[slots], new byte[slots][]);
  }

  boolean isEmpty() {
    return row == null && Arrays.stream(partners).allMatch(Objects::isNull);
  }

  /** Whether a partner has retired and is not back yet. */
  boolean isHeld() {
    for (byte[] partner : partners) {
      if (Arrays.equals(partner, Reply.UNKNOWN)) {
        return true;
      }
    }
    return false;
  }

  boolean sameColumns(Assembly other) {
    return Arrays.equals(row, other.row) && Arrays.deepEquals(partners, other.partners);
  }

  /** The stored form. */
  public static final class Format implements Codec<Assembly> {
    @Override
    public void write(Assembly assembly, DataOutput out) throws IOException {
      Trimmed.write(assembly.row, out);
      Wire.writeCounts(assembly.tickets, out);
      for (byte[] partner : assembly.partners) {
        Trimmed.write(partner, out);
      }
    }

    @Override
    public Assembly read(DataInput in) throws IOException {
      byte[] row = Trimmed.read(in);
      long[] tickets = Wire.readCounts(in);
      byte[][] partners = new byte[tickets.length][];
      for (int slot = 0; slot < partners.length; slot++) {
        partners[slot] = Trimmed.read(in);
      }
      return new Assembly(row, tickets, partners);
    }
  }
}
