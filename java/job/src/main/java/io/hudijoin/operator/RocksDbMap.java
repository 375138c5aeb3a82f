package io.hudijoin.operator;

import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;

/**
 * A {@link KeyedMap} on RocksDB's map state, whose iterator reads a page at a time. A page goes out
 * of date when the map changes. Worse, the next page starts by skipping the item that was given
 * last, so if that has been removed, another is skipped in its place.
 */
final class RocksDbMap<V> implements KeyedMap<V> {
  private final KeyedAccess keyed;
  private final MapState<Key, V> state;
  private long changes;

  RocksDbMap(KeyedAccess keyed, MapState<Key, V> state) {
    this.keyed = keyed;
    this.state = state;
  }

  @Override
  public V get(Key key, Key item) {
    return keyed.get(key, () -> state.get(item));
  }

  @Override
  public void put(Key key, Key item, V value) {
    changes++;
    keyed.run(key, value == null ? () -> state.remove(item) : () -> state.put(item, value));
  }

  @Override
  public Cursor<V> items(Key key) {
    Iterator<Map.Entry<Key, V>> pages = keyed.get(key, state::iterator);
    long changesAtStart = changes;
    return () -> {
      while (pages.hasNext()) {
        Map.Entry<Key, V> item = pages.next();
        V value = changes == changesAtStart ? item.getValue() : get(key, item.getKey());
        if (value == null) {
          // Tells the iterator not to skip.
          pages.remove();
        }
        // Reads the next page now, before the item can be removed.
        pages.hasNext();
        if (value != null) {
          return Map.entry(item.getKey(), value);
        }
      }
      return null;
    };
  }
}
