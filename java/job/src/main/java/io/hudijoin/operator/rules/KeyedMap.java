package io.hudijoin.operator.rules;

import java.util.Map;

/** State that a checkpoint holds: a map under each key, of any size. */
public interface KeyedMap<V> {
  V get(Key key, Key item);

  /** Null removes the item. */
  void put(Key key, Key item, V value);

  /**
   * May be kept while the map changes. It gives every item that is there throughout, with its value
   * of the moment, and none that has gone. Items added meanwhile may be left out.
   */
  Cursor<V> items(Key key);

  /** A pass over one map. */
  interface Cursor<V> {
    /** Null at the end. */
    Map.Entry<Key, V> next();
  }
}
