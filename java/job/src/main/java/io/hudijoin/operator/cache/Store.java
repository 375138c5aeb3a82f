package io.hudijoin.operator.cache;

import io.hudijoin.operator.rules.Key;
import java.util.Collection;
import java.util.function.BiPredicate;

/** What lies behind a cache. It has each value as its codec writes it, which is never empty. */
public interface Store {
  /** The value, or null. */
  byte[] get(Key key);

  /** Gives the values of some keys, or null, in the order that suits it, until told false. */
  void getAll(Collection<Key> keys, BiPredicate<Key, byte[]> found);

  /** Null removes the value. */
  void put(Key key, byte[] value);
}
