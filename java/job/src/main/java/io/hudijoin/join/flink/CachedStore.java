package io.hudijoin.join.flink;

import io.hudijoin.codec.Codec;
import io.hudijoin.join.Key;
import io.hudijoin.join.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.MathUtils;

/**
 * Spares a store the reads of keys that were used lately, and of keys that were never written.
 * Every write goes straight through, so a checkpoint owes nothing to this class.
 */
final class CachedStore<V> implements Store<V>, AutoCloseable {
  private static final int SLOT_BITS = 18;
  private static final int MARK_BITS = 24;
  private static final int LARGEST_BYTES = 2048;
  private static final int BYTES_PER_ENTRY = 64;

  /** What the caches of this process may still take: a tenth of the heap in all. */
  private static final AtomicLong ROOM = new AtomicLong(Runtime.getRuntime().maxMemory() / 10);

  private final Store<V> store;
  private final Codec<V> codec;
  private DataOutputSerializer out = new DataOutputSerializer(LARGEST_BYTES);
  private final DataInputDeserializer in = new DataInputDeserializer();

  /** A key has one slot. That holds the key's length, the key, and its value if it has one. */
  private final byte[][] slots;

  /** A bit for the hash of each key that was written. Null if the store did not start empty. */
  private final BitSet written;

  private long held;

  CachedStore(Store<V> store, Codec<V> codec, boolean empty) {
    this.store = store;
    this.codec = codec;
    boolean fits = reserve((4L << SLOT_BITS) + (empty ? 1L << MARK_BITS - 3 : 0));
    slots = new byte[fits ? 1 << SLOT_BITS : 1][];
    written = fits && empty ? new BitSet(1 << MARK_BITS) : null;
  }

  @Override
  public V get(Key key) {
    int hash = hash(key);
    if (written != null && !written.get(hash >>> Integer.SIZE - MARK_BITS)) {
      return null;
    }
    byte[] entry = slots[hash & slots.length - 1];
    int end = Integer.BYTES + key.bytes().length;
    if (entry != null
        && ByteBuffer.wrap(entry).getInt() == key.bytes().length
        && Arrays.equals(entry, Integer.BYTES, end, key.bytes(), 0, key.bytes().length)) {
      in.setBuffer(entry, end, entry.length - end);
      return end == entry.length ? null : KeyedAccess.unchecked(() -> codec.read(in));
    }
    V value = store.get(key);
    remember(hash, key, value);
    return value;
  }

  @Override
  public void put(Key key, V value) {
    int hash = hash(key);
    store.put(key, value);
    if (written != null) {
      written.set(hash >>> Integer.SIZE - MARK_BITS);
    }
    remember(hash, key, value);
  }

  @Override
  public void close() {
    reserve(-held);
  }

  private void remember(int hash, Key key, V value) {
    out.clear();
    try {
      out.writeInt(key.bytes().length);
      out.write(key.bytes());
      if (value != null) {
        codec.write(value, out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    int slot = hash & slots.length - 1;
    long before = slots[slot] == null ? 0 : BYTES_PER_ENTRY + slots[slot].length;
    if (out.length() <= LARGEST_BYTES && reserve(BYTES_PER_ENTRY + out.length() - before)) {
      slots[slot] = out.getCopyOfBuffer();
    } else {
      slots[slot] = null;
      reserve(-before);
      // Its buffer would stay as large as the largest row.
      out = out.length() > LARGEST_BYTES ? new DataOutputSerializer(LARGEST_BYTES) : out;
    }
  }

  private boolean reserve(long bytes) {
    if (bytes > 0 && ROOM.get() < bytes) {
      return false;
    }
    ROOM.addAndGet(-bytes);
    held += bytes;
    return true;
  }

  /** Mixed in another way than for key groups, of which a task has only some. */
  private static int hash(Key key) {
    return MathUtils.bitMix(~key.hashCode());
  }
}
