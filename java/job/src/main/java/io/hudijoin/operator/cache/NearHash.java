package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import org.apache.flink.util.MathUtils;

/** Gives consecutive ids consecutive hashes, so they neither collide nor lie far apart. */
final class NearHash {
  private NearHash() {}

  /** The last {@code kept} bytes count as a number, which is added to a hash of the others. */
  static int of(Key key, int kept) {
    byte[] bytes = key.bytes();
    int split = Math.max(0, bytes.length - kept);
    int hash = bytes.length;
    for (int i = 0; i < split; i++) {
      hash = hash * 0x9E3779B1 + (bytes[i] & 0xFF);
    }
    int number = 0;
    for (int i = split; i < bytes.length; i++) {
      number = number << Byte.SIZE | bytes[i] & 0xFF;
    }
    return MathUtils.bitMix(hash) + number;
  }
}
