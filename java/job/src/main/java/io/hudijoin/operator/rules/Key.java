package io.hudijoin.operator.rules;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;

/** Key columns, encoded so that equal keys have equal bytes. */
public record Key(byte[] bytes) implements Comparable<Key> {
  @Override
  public boolean equals(Object other) {
    return other instanceof Key that && Arrays.equals(bytes, that.bytes);
  }

  /** Decides where keyed state lies, so it can never change. */
  @Override
  public int hashCode() {
    int hash = 0x811C9DC5;
    for (byte next : bytes) {
      hash = (hash ^ (next & 0xFF)) * 0x01000193;
    }
    return hash;
  }

  @Override
  public int compareTo(Key other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public String toString() {
    return HexFormat.of().formatHex(bytes);
  }

  /** Writes a key or null. */
  public static void write(Key key, DataOutput out) throws IOException {
    Wire.writeBytes(key == null ? null : key.bytes, out);
  }

  public static Key read(DataInput in) throws IOException {
    byte[] bytes = Wire.readBytes(in);
    return bytes == null ? null : new Key(bytes);
  }

  public static void writeAll(Key[] keys, DataOutput out) throws IOException {
    Wire.writeCount(keys.length, out);
    for (Key key : keys) {
      write(key, out);
    }
  }

  public static Key[] readAll(DataInput in) throws IOException {
    Key[] keys = new Key[(int) Wire.readCount(in)];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = read(in);
    }
    return keys;
  }

  /** The stored form. */
  public static final class Format implements Codec<Key> {
    @Override
    public void write(Key key, DataOutput out) throws IOException {
      Key.write(key, out);
    }

    @Override
    public Key read(DataInput in) throws IOException {
      return Key.read(in);
    }
  }
}
