package io.hudijoin.join.flink;

import io.hudijoin.codec.Codec;
import io.hudijoin.join.Key;
import io.hudijoin.join.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Spares a store the reads of keys that were used lately or never written, and writes each changed
 * key once for each flush. An entry is one array, since the garbage collector pays by the object.
 */
final class CachedStore<V> implements Store<V>, Cache {
  private static final int FIRST_SLOTS = 256;
  private static final int LARGEST_BYTES = 2048;
  private static final int BYTES_PER_ENTRY = 24;
  private static final int BYTES_PER_SLOT = 5;
  private static final int BYTES_PER_DUE_KEY = 48;
  private static final byte USED = 1;
  private static final byte CHANGED = 2;

  private final Store<V> store;
  private final Codec<V> codec;
  private final HeapShare share;
  private final WrittenKeys written;
  private final DueKeys due;
  private final DataInputDeserializer in = new DataInputDeserializer();
  private DataOutputSerializer out = new DataOutputSerializer(LARGEST_BYTES);

  /** A key lies in one of two slots, as its length, its bytes, and its value if it has one. */
  private byte[][] slots = new byte[FIRST_SLOTS][];

  private byte[] flags = new byte[FIRST_SLOTS];
  private int entries;
  private int hand;
  private int dueKeys;
  private long dueBytes;

  CachedStore(Store<V> store, Codec<V> codec, boolean empty, int keyGroups, HeapShare share) {
    this.store = store;
    this.codec = codec;
    this.share = share;
    written = new WrittenKeys(empty, share);
    due = new DueKeys(keyGroups);
  }

  @Override
  public V get(Key key) {
    if (written.lacks(key)) {
      return null;
    }
    int slot = slot(key);
    if (holds(slot, key)) {
      flags[slot] |= USED;
      return value(slots[slot]);
    }
    V value = store.get(key);
    evict(slot);
    set(slot, entry(key, value));
    fit();
    return value;
  }

  @Override
  public void put(Key key, V value) {
    written.add(key);
    int slot = slot(key);
    if (!holds(slot, key)) {
      evict(slot);
    }
    set(slot, entry(key, value));
    if (slots[slot] == null) {
      store.put(key, value);
    } else if ((flags[slot] & CHANGED) == 0) {
      flags[slot] |= CHANGED;
      due.add(key);
      dueKeys++;
      dueBytes += BYTES_PER_DUE_KEY + key.bytes().length;
      share.take(BYTES_PER_DUE_KEY + key.bytes().length);
    }
    if (dueKeys >= MOST_DUE || !share.affords(dueBytes)) {
      flush();
    }
    fit();
  }

  @Override
  public void flush() {
    // A key that has lost its slot was written then.
    due.drain(
        key -> {
          int slot = slot(key);
          if (holds(slot, key)) {
            save(slot);
          }
        });
    share.take(-dueBytes);
    dueBytes = 0;
    dueKeys = 0;
    fit();
  }

  @Override
  public void close() {
    share.close();
  }

  /** The slot that has the key, or else the one of its two that is less in use. */
  private int slot(Key key) {
    int first = WrittenKeys.hash(key) & slots.length - 1;
    int second = first ^ 1;
    if (holds(first, key)) {
      return first;
    }
    boolean better =
        slots[first] != null && (slots[second] == null || flags[second] < flags[first]);
    return better || holds(second, key) ? second : first;
  }

  private boolean holds(int slot, Key key) {
    byte[] entry = slots[slot];
    byte[] bytes = key.bytes();
    return entry != null
        && Arrays.equals(entry, Short.BYTES, keyEnd(entry), bytes, 0, bytes.length);
  }

  private void set(int slot, byte[] entry) {
    share.take(weight(entry) - weight(slots[slot]));
    entries += (entry == null ? 0 : 1) - (slots[slot] == null ? 0 : 1);
    slots[slot] = entry;
    if (entry == null) {
      flags[slot] = 0;
    }
  }

  private void save(int slot) {
    if ((flags[slot] & CHANGED) != 0) {
      store.put(key(slots[slot]), value(slots[slot]));
      flags[slot] &= ~CHANGED;
    }
  }

  private void evict(int slot) {
    save(slot);
    set(slot, null);
  }

  /** A hand goes round the slots, and spares for one round an entry that has been read. */
  private void fit() {
    while (entries > 0 && share.isExceeded()) {
      hand = hand + 1 & slots.length - 1;
      if ((flags[hand] & USED) != 0) {
        flags[hand] &= ~USED;
      } else if (slots[hand] != null) {
        evict(hand);
      }
    }
    if (entries > slots.length / 3 && share.affords(2L * BYTES_PER_SLOT * slots.length)) {
      grow();
    }
  }

  /** The keys of two new slots come from the same two old ones, so all find room. */
  private void grow() {
    byte[][] oldSlots = slots;
    byte[] oldFlags = flags;
    slots = new byte[2 * oldSlots.length][];
    flags = new byte[slots.length];
    share.take((long) BYTES_PER_SLOT * oldSlots.length);
    for (int old = 0; old < oldSlots.length; old++) {
      if (oldSlots[old] != null) {
        int slot = slot(key(oldSlots[old]));
        slots[slot] = oldSlots[old];
        flags[slot] = oldFlags[old];
      }
    }
  }

  /** Null if it would be too large. */
  private byte[] entry(Key key, V value) {
    out.clear();
    try {
      out.writeShort(key.bytes().length);
      out.write(key.bytes());
      if (value != null) {
        codec.write(value, out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (out.length() <= LARGEST_BYTES) {
      return out.getCopyOfBuffer();
    }
    // Its buffer would stay as large as the largest row.
    out = new DataOutputSerializer(LARGEST_BYTES);
    return null;
  }

  private V value(byte[] entry) {
    int start = keyEnd(entry);
    in.setBuffer(entry, start, entry.length - start);
    return start == entry.length ? null : KeyedAccess.unchecked(() -> codec.read(in));
  }

  private static Key key(byte[] entry) {
    return new Key(Arrays.copyOfRange(entry, Short.BYTES, keyEnd(entry)));
  }

  private static int keyEnd(byte[] entry) {
    return Short.BYTES + (entry[0] << Byte.SIZE | entry[1] & 0xFF);
  }

  private static int weight(byte[] entry) {
    return entry == null ? 0 : BYTES_PER_ENTRY + entry.length;
  }
}
