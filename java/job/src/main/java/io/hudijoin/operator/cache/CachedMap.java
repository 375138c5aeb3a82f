package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Holds the writes to a map of small values until their key is read, or until the flush. It spares
 * the map the scans of keys that were never written.
 */
public final class CachedMap<V> extends Cache implements KeyedMap<V> {
  private static final int BYTES_PER_WRITE = 128;

  private record Write<V>(Key item, V value) {}

  private final KeyedMap<V> map;
  private final Map<Key, List<Write<V>>> writes = new HashMap<>();

  public CachedMap(KeyedMap<V> map, boolean empty, int keyGroups, HeapShare share) {
    super(empty, keyGroups, share);
    this.map = map;
  }

  @Override
  public V get(Key key, Key item) {
    save(key);
    return map.get(key, item);
  }

  @Override
  public void put(Key key, Key item, V value) {
    List<Write<V>> ofKey = writes.computeIfAbsent(key, any -> new ArrayList<>(2));
    if (ofKey.isEmpty()) {
      markWritten(key);
      markDue(key);
    }
    ofKey.add(new Write<>(item, value));
    hold(BYTES_PER_WRITE + key.bytes().length + item.bytes().length);
    if (dueWrites >= MOST_DUE || share.isExceeded()) {
      flush();
    }
  }

  @Override
  public Cursor<V> items(Key key) {
    if (wasNeverWritten(key)) {
      return () -> null;
    }
    save(key);
    Cursor<V> items = map.items(key);
    return () -> {
      save(key);
      return items.next();
    };
  }

  @Override
  void save(Key key) {
    List<Write<V>> ofKey = writes.remove(key);
    if (ofKey != null) {
      ofKey.forEach(write -> map.put(key, write.item, write.value));
    }
  }
}
