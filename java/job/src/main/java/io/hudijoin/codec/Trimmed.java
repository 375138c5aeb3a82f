package io.hudijoin.codec;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Stores a binary row without the zeros that fill up its 8-byte words, on which LZ4 gains little.
 * First comes half a byte for each word's length, then the words, then any bytes past the last.
 */
public final class Trimmed {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Trimmed() {}

  /** Null and empty stay apart. */
  public static void write(byte[] row, DataOutput out) throws IOException {
    Wire.writeCount(row == null ? 0 : row.length + 1L, out);
    if (row == null) {
      return;
    }
    int words = row.length / Long.BYTES;
    int end = (words + 1) / 2;
    byte[] trimmed = new byte[end + row.length];
    for (int i = 0; i < words; i++) {
      long word = (long) WORDS.get(row, i * Long.BYTES);
      int length = Long.BYTES - Long.numberOfLeadingZeros(word) / Byte.SIZE;
      trimmed[i / 2] |= (byte) (length << shift(i));
      WORDS.set(trimmed, end, word);
      end += length;
    }
    int rest = row.length % Long.BYTES;
    System.arraycopy(row, row.length - rest, trimmed, end, rest);
    Wire.writeCount(end + rest, out);
    out.write(trimmed, 0, end + rest);
  }

  public static byte[] read(DataInput in) throws IOException {
    int count = (int) Wire.readCount(in);
    if (count == 0) {
      return null;
    }
    byte[] row = new byte[count - 1];
    int size = (int) Wire.readCount(in);
    // A whole word is read wherever one starts.
    byte[] trimmed = new byte[size + Long.BYTES];
    in.readFully(trimmed, 0, size);
    int words = row.length / Long.BYTES;
    int start = (words + 1) / 2;
    for (int i = 0; i < words; i++) {
      int length = trimmed[i / 2] >> shift(i) & 0xF;
      long mask = length == Long.BYTES ? -1 : (1L << length * Byte.SIZE) - 1;
      WORDS.set(row, i * Long.BYTES, (long) WORDS.get(trimmed, start) & mask);
      start += length;
    }
    System.arraycopy(trimmed, start, row, words * Long.BYTES, size - start);
    return row;
  }

  private static int shift(int word) {
    return word % 2 * 4;
  }
}
