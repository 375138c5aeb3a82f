package io.hudijoin.operator.rocksdb;

import io.hudijoin.codec.Codec;
import io.hudijoin.operator.cache.WrittenKeys;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.KeyedMap;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Flink's map state. Each value there follows a byte that says whether it is null. */
public final class RocksDbMap<V> implements KeyedMap<V> {
  private static final int PAGE_ITEMS = 128;
  private static final int USUAL_BYTES = 64;

  private final ColumnFamily family;
  private final Codec<V> codec;
  private final WrittenKeys written;
  private long changes;

  public RocksDbMap(ColumnFamily family, Codec<V> codec, WrittenKeys written) {
    this.family = family;
    this.codec = codec;
    this.written = written;
  }

  @Override
  public V get(Key key, Key item) {
    return written.lacks(key) ? null : value(family.get(family.address(key, item)));
  }

  @Override
  public void put(Key key, Key item, V value) {
    changes++;
    written.add(key);
    family.put(family.address(key, item), value == null ? null : Uncheck.apply(this::bytes, value));
  }

  @Override
  public Cursor<V> items(Key key) {
    return written.lacks(key) ? () -> null : new Pages(family.address(key, null));
  }

  private byte[] bytes(V value) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(USUAL_BYTES);
    out.writeBoolean(false);
    codec.write(value, out);
    return out.getCopyOfBuffer();
  }

  private V value(byte[] bytes) {
    return bytes == null ? null : Uncheck.apply(codec::read, from(bytes, 1));
  }

  private static DataInputDeserializer from(byte[] bytes, int start) {
    return new DataInputDeserializer(bytes, start, bytes.length - start);
  }

  /** A page goes out of date when the map changes, and its items are then read one by one. */
  private final class Pages implements Cursor<V> {
    private final byte[] prefix;
    private Iterator<Map.Entry<byte[], byte[]>> page = Collections.emptyIterator();
    private long changesAtRead;

    /** Where the next page starts. Null if there is none. */
    private byte[] from;

    Pages(byte[] prefix) {
      this.prefix = prefix;
      from = prefix;
    }

    @Override
    public Map.Entry<Key, V> next() {
      while (page.hasNext() || from != null && turn()) {
        Map.Entry<byte[], byte[]> item = page.next();
        V value = value(changes == changesAtRead ? item.getValue() : family.get(item.getKey()));
        if (value != null) {
          return Map.entry(Uncheck.apply(Key::read, from(item.getKey(), prefix.length)), value);
        }
      }
      return null;
    }

    private boolean turn() {
      List<Map.Entry<byte[], byte[]>> items = family.scan(prefix, from, PAGE_ITEMS);
      byte[] last = items.size() < PAGE_ITEMS ? null : items.get(PAGE_ITEMS - 1).getKey();
      from = last == null ? null : Arrays.copyOf(last, last.length + 1);
      changesAtRead = changes;
      page = items.iterator();
      return page.hasNext();
    }
  }
}
