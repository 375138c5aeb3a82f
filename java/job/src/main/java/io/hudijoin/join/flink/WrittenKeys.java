package io.hudijoin.join.flink;

import io.hudijoin.join.Key;
import java.util.BitSet;
import org.apache.flink.util.MathUtils;

/** Knows most of the keys that a state lacks, if it started empty. It has a bit for each hash. */
final class WrittenKeys {
  private static final int BITS = 24;
  private static final int BYTES = (1 << BITS) / Byte.SIZE;

  private final BitSet hashes;

  WrittenKeys(boolean startsEmpty, HeapShare share) {
    hashes = startsEmpty && share.affords(BYTES) ? new BitSet(1 << BITS) : null;
    share.take(hashes == null ? 0 : BYTES);
  }

  /** Mixed in another way than for key groups, of which a task has only some. */
  static int hash(Key key) {
    return MathUtils.bitMix(~key.hashCode());
  }

  void add(Key key) {
    if (hashes != null) {
      hashes.set(hash(key) >>> Integer.SIZE - BITS);
    }
  }

  boolean lacks(Key key) {
    return hashes != null && !hashes.get(hash(key) >>> Integer.SIZE - BITS);
  }
}
