package io.hudijoin.operator.rocksdb;

import io.hudijoin.operator.cache.HeapShare;
import io.hudijoin.operator.rules.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.state.rocksdb.RocksDBKeyedStateBackend;
import org.apache.flink.util.FlinkRuntimeException;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;

/**
 * The bytes of one of Flink's keyed states, laid out as Flink lays them out, so that Flink saves,
 * restores and rescales them. Flink's own access makes a call into RocksDB for each write. Here
 * writes wait until the next read or {@link #flush}, and then go in batches, in key order.
 */
public final class ColumnFamily {
  /** More would hold a barrier up. */
  private static final int MOST_WAITING = 200_000;

  private static final int MOST_BYTES = 64 << 20;

  private final RocksDBKeyedStateBackend<?> backend;
  private final RocksDB db;
  private final ColumnFamilyHandle handle;
  private final int keyGroups;
  private final int prefixBytes;
  private final HeapShare share;
  private final Writes writes;

  /** The state must have been asked of Flink before. Flink shows neither field to other code. */
  public ColumnFamily(KeyedStateBackend<?> keyed, String state, HeapShare share) {
    backend = (RocksDBKeyedStateBackend<?>) keyed;
    try {
      db = (RocksDB) FieldUtils.readField(backend, "db", true);
      handle =
          (ColumnFamilyHandle)
              MethodUtils.invokeMethod(backend, true, "getColumnFamilyHandle", state);
    } catch (ReflectiveOperationException e) {
      throw new FlinkRuntimeException("Flink's RocksDB backend is not that of its version", e);
    }
    keyGroups = backend.getNumberOfKeyGroups();
    prefixBytes = backend.getKeyGroupPrefixBytes();
    this.share = share;
    writes = new Writes(handle.getID(), keyGroups, prefixBytes);
  }

  /** The key group, the key, Flink's empty namespace, and then a map's item unless it is null. */
  byte[] address(Key key, Key item) {
    int group = KeyGroupRangeAssignment.assignToKeyGroup(key, keyGroups);
    byte[] address = new byte[prefixBytes + size(key) + 1 + (item == null ? 0 : size(item))];
    for (int i = 0; i < prefixBytes; i++) {
      address[i] = (byte) (group >>> Byte.SIZE * (prefixBytes - 1 - i));
    }
    int end = append(key, address, prefixBytes);
    if (item != null) {
      append(item, address, end + 1);
    }
    return address;
  }

  byte[] get(byte[] address) {
    flush();
    try {
      return db.get(handle, backend.getReadOptions(), address);
    } catch (RocksDBException e) {
      throw new FlinkRuntimeException("RocksDB cannot read the state", e);
    }
  }

  /** Null removes the value. */
  void put(byte[] address, byte[] value) {
    int grown = writes.add(address, value);
    if (grown > 0) {
      share.take(grown);
    }
    long bytes = writes.bytes();
    if (writes.count() >= MOST_WAITING || bytes >= MOST_BYTES || !share.affords(bytes)) {
      flush();
    }
  }

  /** Up to that many addresses with their values, from one on, as long as they have a prefix. */
  List<Map.Entry<byte[], byte[]>> scan(byte[] prefix, byte[] from, int most) {
    flush();
    List<Map.Entry<byte[], byte[]>> page = new ArrayList<>();
    try (RocksIterator entries = db.newIterator(handle, backend.getReadOptions())) {
      for (entries.seek(from); entries.isValid() && page.size() < most; entries.next()) {
        byte[] address = entries.key();
        if (Arrays.mismatch(prefix, address) != prefix.length) {
          break;
        }
        page.add(Map.entry(address, entries.value()));
      }
      entries.status();
    } catch (RocksDBException e) {
      throw new FlinkRuntimeException("RocksDB cannot read the state", e);
    }
    return page;
  }

  /** A checkpoint lacks whatever was written after the last call. */
  public void flush() {
    if (writes.count() > 0) {
      share.take(-writes.bytes());
      writes.drain(this::write);
    }
  }

  private void write(byte[] serialized) {
    try (WriteBatch batch = new WriteBatch(serialized)) {
      db.write(backend.getWriteOptions(), batch);
    } catch (RocksDBException e) {
      throw new FlinkRuntimeException("RocksDB cannot write the state", e);
    }
  }

  private static int size(Key key) {
    return Writes.sizeOf(key.bytes().length + 1) + key.bytes().length;
  }

  /** As {@link Key.Format} writes it. */
  private static int append(Key key, byte[] to, int at) {
    byte[] bytes = key.bytes();
    int start = Writes.putCount(bytes.length + 1, to, at);
    System.arraycopy(bytes, 0, to, start, bytes.length);
    return start + bytes.length;
  }
}
