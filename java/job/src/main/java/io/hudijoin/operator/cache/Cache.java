package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * Stands before a state and holds writes back. It hands them on in key order, in which RocksDB
 * takes them much faster. If the state started empty, it also knows most of the keys that the state
 * lacks.
 */
public abstract class Cache implements AutoCloseable {
  /** More writes than this would hold a barrier up. */
  static final int MOST_DUE = 200_000;

  private static final int HASH_BITS = 24;
  private static final int HASH_BYTES = (1 << HASH_BITS) / Byte.SIZE;

  final HeapShare share;
  int dueWrites;
  long dueBytes;

  private final List<List<Key>> dueByKeyGroup;
  private final BitSet writtenHashes;

  Cache(boolean startsEmpty, int keyGroups, HeapShare share) {
    this.share = share;
    dueByKeyGroup = Stream.<List<Key>>generate(ArrayList::new).limit(keyGroups).toList();
    writtenHashes = startsEmpty && share.affords(HASH_BYTES) ? new BitSet(1 << HASH_BITS) : null;
    share.take(writtenHashes == null ? 0 : HASH_BYTES);
  }

  /** A checkpoint lacks whatever was written after the last call. */
  public void flush() {
    saveAll();
  }

  @Override
  public void close() {
    share.close();
  }

  /** Hands on what is still held back for a key. */
  abstract void save(Key key);

  final void saveAll() {
    for (List<Key> keys : dueByKeyGroup) {
      keys.sort(null);
      keys.forEach(this::save);
      keys.clear();
    }
    share.take(-dueBytes);
    dueBytes = 0;
    dueWrites = 0;
  }

  /** Has the next flush save the key. */
  final void markDue(Key key) {
    dueByKeyGroup.get(KeyGroupRangeAssignment.assignToKeyGroup(key, dueByKeyGroup.size())).add(key);
  }

  /** Counts one write that is held back. */
  final void hold(int bytes) {
    dueWrites++;
    dueBytes += bytes;
    share.take(bytes);
  }

  final void markWritten(Key key) {
    if (writtenHashes != null) {
      writtenHashes.set(bit(key));
    }
  }

  final boolean wasNeverWritten(Key key) {
    return writtenHashes != null && !writtenHashes.get(bit(key));
  }

  private static int bit(Key key) {
    return Slots.nearHash(key, HASH_BITS / Byte.SIZE) & (1 << HASH_BITS) - 1;
  }
}
