package io.hudijoin.operator.rocksdb;

import io.hudijoin.operator.cache.Store;
import io.hudijoin.operator.rules.Key;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiPredicate;

/** Flink's value state. */
public record RocksDbValues(ColumnFamily family) implements Store {
  private record Wanted(byte[] address, Key key) {}

  @Override
  public byte[] get(Key key) {
    return family.get(family.address(key, null));
  }

  /**
   * In the order of their addresses, so that keys of one block share its reading. RocksDB's
   * MultiGet is no faster, and in Java gives null for an error.
   */
  @Override
  public void getAll(Collection<Key> keys, BiPredicate<Key, byte[]> found) {
    List<Wanted> sorted =
        keys.stream()
            .map(key -> new Wanted(family.address(key, null), key))
            .sorted(Comparator.comparing(Wanted::address, Arrays::compareUnsigned))
            .toList();
    for (Wanted each : sorted) {
      if (!found.test(each.key, family.get(each.address))) {
        return;
      }
    }
  }

  @Override
  public void put(Key key, byte[] value) {
    family.put(family.address(key, null), value);
  }
}
