package io.hudijoin.operator.cache;

import io.hudijoin.codec.Codec;
import io.hudijoin.operator.KeyedAccess;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Spares a store the reads of keys that were used lately or never written, and writes each changed
 * key once for each flush.
 */
public final class CachedValues<V> extends Cache implements KeyedValues<V> {
  private static final int LARGEST_BYTES = 2048;
  private static final int BYTES_PER_DUE_KEY = 48;

  private final KeyedValues<V> store;
  private final Codec<V> codec;
  private final Slots slots;
  private final DataInputDeserializer in = new DataInputDeserializer();
  private DataOutputSerializer out = new DataOutputSerializer(LARGEST_BYTES);

  public CachedValues(
      KeyedValues<V> store, Codec<V> codec, boolean empty, int keyGroups, HeapShare share) {
    super(empty, keyGroups, share);
    this.store = store;
    this.codec = codec;
    slots = new Slots(share);
  }

  @Override
  public V get(Key key) {
    int slot = slots.find(key);
    if (slot >= 0) {
      slots.raise(slot, Slots.USED);
      return value(slots.entry(slot));
    }
    if (wasNeverWritten(key)) {
      return null;
    }
    V value = store.get(key);
    byte[] entry = entry(key, value);
    if (entry != null) {
      slots.set(vacate(key), key, entry);
      fit();
    }
    return value;
  }

  @Override
  public void put(Key key, V value) {
    int slot = slots.find(key);
    if (slot < 0) {
      markWritten(key);
      slot = vacate(key);
    }
    byte[] entry = entry(key, value);
    if (entry == null) {
      slots.clear(slot);
      store.put(key, value);
      return;
    }
    slots.set(slot, key, entry);
    if (!slots.is(slot, Slots.CHANGED)) {
      slots.raise(slot, Slots.CHANGED);
      markDue(key);
      hold(BYTES_PER_DUE_KEY + key.bytes().length);
    }
    if (dueWrites >= MOST_DUE || !share.affords(dueBytes)) {
      saveAll();
    }
    fit();
  }

  @Override
  public void flush() {
    saveAll();
    fit();
  }

  /** A key that has lost its slot was written then. */
  @Override
  void save(Key key) {
    int slot = slots.find(key);
    if (slot >= 0 && slots.is(slot, Slots.CHANGED)) {
      store.put(key, value(slots.entry(slot)));
      slots.lower(slot, Slots.CHANGED);
    }
  }

  /** Gives an empty slot for the key. */
  private int vacate(Key key) {
    int slot = slots.vacancy(key);
    if (slots.is(slot, Slots.CHANGED)) {
      store.put(Slots.key(slots.entry(slot)), value(slots.entry(slot)));
    }
    slots.clear(slot);
    return slot;
  }

  /** Changed entries are not dropped one by one, which would write them out of order. */
  private void fit() {
    while (slots.count() > 0 && share.isExceeded()) {
      if (2 * dueWrites > slots.count()) {
        saveAll();
      } else {
        slots.dropOne();
      }
    }
    slots.growIfCrowded();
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
    int start = Slots.keyEnd(entry);
    in.setBuffer(entry, start, entry.length - start);
    return start == entry.length ? null : KeyedAccess.unchecked(() -> codec.read(in));
  }
}
