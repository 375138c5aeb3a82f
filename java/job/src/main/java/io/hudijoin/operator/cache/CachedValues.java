package io.hudijoin.operator.cache;

import io.hudijoin.codec.Codec;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Spares a store the reads of keys that were used lately or never written, and writes each changed
 * key once for each flush.
 */
public final class CachedValues<V> implements KeyedValues<V> {
  private static final byte[] NO_VALUE = {};

  /** More would hold a barrier up. */
  private static final int MOST_CHANGED = 400_000;

  private final Store store;
  private final Codec<V> codec;
  private final HeapShare share;
  private final WrittenKeys written;
  private final Entries entries;
  private final Slots slots;
  private final DataInputDeserializer in = new DataInputDeserializer();
  private DataOutputSerializer out = new DataOutputSerializer(Entries.LARGEST_BYTES);
  private int changed;

  public CachedValues(Store store, Codec<V> codec, boolean empty, HeapShare share) {
    this.store = store;
    this.codec = codec;
    this.share = share;
    written = new WrittenKeys(empty, share);
    entries = new Entries(share);
    slots = new Slots(share, entries);
  }

  @Override
  public V get(Key key) {
    int slot = slots.find(key);
    if (slot >= 0) {
      slots.raise(slot, Slots.USED);
      entries.open(slots.place(slot), in);
      return read();
    }
    if (written.lacks(key)) {
      return null;
    }
    byte[] stored = store.get(key);
    keep(key, stored, false);
    in.setBuffer(stored == null ? NO_VALUE : stored);
    return read();
  }

  /**
   * What it fetches counts as used, so that it is still there when it is asked for. It stops at a
   * value that is too large to keep, since each of those would be read twice.
   */
  @Override
  public void fetch(Set<Key> keys) {
    List<Key> missing = new ArrayList<>();
    for (Key key : keys) {
      if (!written.lacks(key)) {
        int slot = slots.find(key);
        if (slot >= 0) {
          slots.raise(slot, Slots.USED);
        } else {
          missing.add(key);
        }
      }
    }
    store.getAll(missing, (key, stored) -> keep(key, stored, true));
  }

  @Override
  public void put(Key key, V value) {
    int slot = slots.find(key);
    if (slot < 0) {
      written.add(key);
      slot = vacate(key);
    }
    write(value);
    if (key.bytes().length + out.length() > Entries.LARGEST_BYTES) {
      changed -= slots.is(slot, Slots.CHANGED) ? 1 : 0;
      slots.clear(slot);
      store.put(key, value == null ? null : out.getCopyOfBuffer());
      // Its buffer would stay as large as the largest row.
      out = new DataOutputSerializer(Entries.LARGEST_BYTES);
      return;
    }
    slots.set(slot, key, out.getSharedBuffer(), out.length());
    if (!slots.is(slot, Slots.CHANGED)) {
      slots.raise(slot, Slots.CHANGED);
      changed++;
    }
    if (changed >= MOST_CHANGED) {
      saveAll();
    }
    fit();
  }

  /** The store lacks whatever was written after the last call. */
  public void flush() {
    saveAll();
    fit();
  }

  /** For a key that has no slot. Returns false if the value is too large. */
  private boolean keep(Key key, byte[] stored, boolean used) {
    byte[] value = stored == null ? NO_VALUE : stored;
    if (key.bytes().length + value.length > Entries.LARGEST_BYTES) {
      return false;
    }
    int slot = vacate(key);
    slots.set(slot, key, value, value.length);
    slots.raise(slot, used ? Slots.USED : 0);
    fit();
    return true;
  }

  private void saveAll() {
    for (int slot = 0; changed > 0; slot++) {
      save(slot);
    }
  }

  private void save(int slot) {
    if (slots.is(slot, Slots.CHANGED)) {
      store.put(entries.key(slots.place(slot)), entries.value(slots.place(slot)));
      slots.lower(slot, Slots.CHANGED);
      changed--;
    }
  }

  /** Gives an empty slot for the key. */
  private int vacate(Key key) {
    int slot = slots.vacancy(key);
    save(slot);
    slots.clear(slot);
    return slot;
  }

  /** Changed entries are not dropped one by one, which would make a batch of each. */
  private void fit() {
    while (!entries.isEmpty() && (share.isExceeded() || entries.isFull())) {
      if (2 * changed > slots.count()) {
        saveAll();
      }
      entries.freeOldest(place -> leave(place, true));
    }
    while (entries.isSparse()) {
      entries.freeOldest(place -> leave(place, false));
    }
    slots.growIfCrowded();
  }

  /** Where room is short, an entry that has been read is spared for one round of the pages. */
  private void leave(int place, boolean crowded) {
    int slot = slots.holder(place);
    if (slot < 0) {
      return;
    }
    if (crowded && !slots.is(slot, Slots.USED | Slots.CHANGED)) {
      slots.clear(slot);
    } else {
      slots.renew(slot);
      slots.lower(slot, crowded ? Slots.USED : 0);
    }
  }

  private void write(V value) {
    out.clear();
    try {
      if (value != null) {
        codec.write(value, out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private V read() {
    try {
      return in.available() == 0 ? null : codec.read(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
