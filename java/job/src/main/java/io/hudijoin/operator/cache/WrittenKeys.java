package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import java.util.BitSet;

/** Knows most of the keys that a state lacks, if it started empty. It has a bit for each hash. */
final class WrittenKeys {
  private static final int BITS = 24;
  private static final int BYTES = (1 << BITS) / Byte.SIZE;

  private final BitSet hashes;

  WrittenKeys(boolean startsEmpty, HeapShare share) {
    hashes = startsEmpty && share.affords(BYTES) ? new BitSet(1 << BITS) : null;
    share.take(hashes == null ? 0 : BYTES);
  }

  void add(Key key) {
    if (hashes != null) {
      hashes.set(bit(key));
    }
  }

  boolean lacks(Key key) {
    return hashes != null && !hashes.get(bit(key));
  }

  private static int bit(Key key) {
    return NearHash.of(key, BITS / Byte.SIZE) & (1 << BITS) - 1;
  }
}
