package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Holds the writes to a shelf of small values until their key is read, or until the flush. It
 * spares the shelf the scans of keys that were never written.
 */
public final class CachedMap<V> implements KeyedMap<V>, Cache {
  private static final int BYTES_PER_WRITE = 128;

  private record Write<V>(Key item, V value) {}

  private final KeyedMap<V> shelf;
  private final HeapShare share;
  private final WrittenKeys written;
  private final DueKeys due;
  private final Map<Key, List<Write<V>>> writes = new HashMap<>();
  private int dueWrites;
  private long dueBytes;

  public CachedMap(KeyedMap<V> shelf, boolean empty, int keyGroups, HeapShare share) {
    this.shelf = shelf;
    this.share = share;
    written = new WrittenKeys(empty, share);
    due = new DueKeys(keyGroups);
  }

  @Override
  public V get(Key key, Key item) {
    save(key);
    return shelf.get(key, item);
  }

  @Override
  public void put(Key key, Key item, V value) {
    List<Write<V>> ofKey = writes.computeIfAbsent(key, any -> new ArrayList<>(2));
    if (ofKey.isEmpty()) {
      written.add(key);
      due.add(key);
    }
    ofKey.add(new Write<>(item, value));
    int bytes = BYTES_PER_WRITE + key.bytes().length + item.bytes().length;
    dueBytes += bytes;
    share.take(bytes);
    if (++dueWrites >= MOST_DUE || share.isExceeded()) {
      flush();
    }
  }

  @Override
  public Cursor<V> items(Key key) {
    if (written.lacks(key)) {
      return () -> null;
    }
    save(key);
    Cursor<V> items = shelf.items(key);
    return () -> {
      save(key);
      return items.next();
    };
  }

  @Override
  public void flush() {
    due.drain(this::save);
    share.take(-dueBytes);
    dueBytes = 0;
    dueWrites = 0;
  }

  @Override
  public void close() {
    share.close();
  }

  private void save(Key key) {
    List<Write<V>> ofKey = writes.remove(key);
    if (ofKey != null) {
      ofKey.forEach(write -> shelf.put(key, write.item, write.value));
    }
  }
}
