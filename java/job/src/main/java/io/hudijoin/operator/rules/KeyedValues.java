package io.hudijoin.operator.rules;

/** State that a checkpoint holds, by key. */
public interface KeyedValues<V> {
  /** The value, or null. */
  V get(Key key);

  /** Null removes the value. */
  void put(Key key, V value);
}
