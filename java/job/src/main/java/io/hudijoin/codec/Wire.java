package io.hudijoin.codec;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** The pieces that codecs are made of. Small numbers and lengths take one byte. */
public final class Wire {
  private Wire() {}

  public static void writeCount(long value, DataOutput out) throws IOException {
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      out.writeByte((int) (rest & 0x7F) | 0x80);
      rest >>>= 7;
    }
    out.writeByte((int) rest);
  }

  public static long readCount(DataInput in) throws IOException {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.readByte();
      value |= (long) (next & 0x7F) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  public static void writeCounts(long[] values, DataOutput out) throws IOException {
    writeCount(values.length, out);
    for (long value : values) {
      writeCount(value, out);
    }
  }

  public static long[] readCounts(DataInput in) throws IOException {
    long[] values = new long[(int) readCount(in)];
    for (int i = 0; i < values.length; i++) {
      values[i] = readCount(in);
    }
    return values;
  }

  /** Null and empty stay apart. */
  public static void writeBytes(byte[] bytes, DataOutput out) throws IOException {
    writeCount(bytes == null ? 0 : bytes.length + 1L, out);
    if (bytes != null) {
      out.write(bytes);
    }
  }

  public static byte[] readBytes(DataInput in) throws IOException {
    int count = (int) readCount(in);
    if (count == 0) {
      return null;
    }
    byte[] bytes = new byte[count - 1];
    in.readFully(bytes);
    return bytes;
  }

  public static void writeAll(byte[][] values, DataOutput out) throws IOException {
    writeCount(values.length, out);
    for (byte[] value : values) {
      writeBytes(value, out);
    }
  }

  public static byte[][] readAll(DataInput in) throws IOException {
    byte[][] values = new byte[(int) readCount(in)][];
    for (int i = 0; i < values.length; i++) {
      values[i] = readBytes(in);
    }
    return values;
  }

  public static void writeText(String text, DataOutput out) throws IOException {
    writeBytes(text == null ? null : text.getBytes(StandardCharsets.UTF_8), out);
  }

  public static String readText(DataInput in) throws IOException {
    byte[] bytes = readBytes(in);
    return bytes == null ? null : new String(bytes, StandardCharsets.UTF_8);
  }
}
