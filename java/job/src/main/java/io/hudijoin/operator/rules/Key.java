package io.hudijoin.operator.rules;

import io.hudijoin.codec.WireCodec;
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

  /** The stored form. */
  public static final class Format extends WireCodec<Key> {}
}
