package io.hudijoin.operator.rocksdb;

import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedValues;

/** Flink's value state, with each value as its codec has written it. */
public record RocksDbValues(ColumnFamily family) implements KeyedValues<byte[]> {
  @Override
  public byte[] get(Key key) {
    return family.get(family.address(key, null));
  }

  @Override
  public void put(Key key, byte[] value) {
    family.put(family.address(key, null), value);
  }
}
