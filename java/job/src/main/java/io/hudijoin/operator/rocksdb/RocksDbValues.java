package io.hudijoin.operator.rocksdb;

import io.hudijoin.operator.cache.Store;
import io.hudijoin.operator.rules.Key;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.function.BiConsumer;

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
  public void getAll(Collection<Key> keys, BiConsumer<Key, byte[]> found) {
    keys.stream()
        .map(key -> new Wanted(family.address(key, null), key))
        .sorted(Comparator.comparing(Wanted::address, Arrays::compareUnsigned))
        .forEach(each -> found.accept(each.key, family.get(each.address)));
  }

  @Override
  public void put(Key key, byte[] value) {
    family.put(family.address(key, null), value);
  }
}
