package io.hudijoin.operator.rules;

import java.util.Set;

/** State that a checkpoint holds, by key. */
public interface KeyedValues<V> {
  /** The value, or null. */
  V get(Key key);

  /** Null removes the value. */
  void put(Key key, V value);

  /** Tells that these keys are about to be read, which costs less for many at once. */
  default void fetch(Set<Key> keys) {}
}
