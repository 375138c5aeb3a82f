package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import java.util.BitSet;

/** Knows most of the keys that a state lacks, if the state started empty. */
public final class WrittenKeys {
  private static final int HASH_BITS = 24;
  private static final int HASH_BYTES = (1 << HASH_BITS) / Byte.SIZE;

  private final BitSet hashes;

  public WrittenKeys(boolean startsEmpty, HeapShare share) {
    hashes = startsEmpty && share.affords(HASH_BYTES) ? new BitSet(1 << HASH_BITS) : null;
    share.take(hashes == null ? 0 : HASH_BYTES);
  }

  public void add(Key key) {
    if (hashes != null) {
      hashes.set(bit(key));
    }
  }

  /** False if it cannot tell. */
  public boolean lacks(Key key) {
    return hashes != null && !hashes.get(bit(key));
  }

  private static int bit(Key key) {
    return Slots.nearHash(key, HASH_BITS / Byte.SIZE) & (1 << HASH_BITS) - 1;
  }
}
