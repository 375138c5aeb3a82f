package io.hudijoin.verify.copy;

import io.hudijoin.error.Cause;
import io.hudijoin.source.Copies;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingRunnable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;

/** Sorted maps on disk, in a fixed amount of memory however large they grow. For one thread. */
public final class Scratch implements AutoCloseable {
  private static final long BUFFER_BYTES = 128 << 20;
  private static final long CACHE_BYTES = 128 << 20;
  private static final int FILTER_BITS_PER_KEY = 10;
  private static final int MOST_OPEN_FILES = 256;

  static {
    RocksDB.loadLibrary();
  }

  private final Path folder;
  private final Runnable onRow;
  private final LRUCache cache = new LRUCache(CACHE_BYTES);
  private final BloomFilter filter = new BloomFilter(FILTER_BITS_PER_KEY);
  private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
  private final ColumnFamilyOptions layout =
      new ColumnFamilyOptions()
          .setCompressionType(CompressionType.LZ4_COMPRESSION)
          .setTableFormatConfig(
              new BlockBasedTableConfig()
                  .setBlockCache(cache)
                  .setCacheIndexAndFilterBlocks(true)
                  .setFilterPolicy(filter));
  private final Options options =
      new Options()
          .setCreateIfMissing(true)
          .setDbWriteBufferSize(BUFFER_BYTES)
          .setMaxOpenFiles(MOST_OPEN_FILES)
          .setAllowFAllocate(false)
          .setAvoidFlushDuringShutdown(true);
  private final Set<Space> open = new LinkedHashSet<>();
  private final RocksDB db;
  private int made;

  /** {@code onRow} runs for each entry that is walked over, and may throw to end the walk. */
  public Scratch(Path folder, Runnable onRow) {
    this.folder = folder;
    this.onRow = onRow;
    db = call(() -> RocksDB.open(options, folder.toString()));
  }

  public Space space() {
    byte[] name = Integer.toString(made++).getBytes(StandardCharsets.US_ASCII);
    Space space =
        new Space(call(() -> db.createColumnFamily(new ColumnFamilyDescriptor(name, layout))));
    open.add(space);
    return space;
  }

  @Override
  public void close() {
    open.forEach(space -> space.family.close());
    open.clear();
    IOUtils.closeAllQuietly(List.of(db, options, layout, unlogged, filter, cache));
  }

  private void run(ThrowingRunnable<RocksDBException> action) {
    call(
        () -> {
          action.run();
          return null;
        });
  }

  private <T> T call(SupplierWithException<T, RocksDBException> call) {
    try {
      return call.get();
    } catch (RocksDBException e) {
      throw Cause.ENVIRONMENT.refusal(
          "The working files in %s cannot be used: %s".formatted(folder, e.getMessage()),
          "check the free space. It takes about three times that of the tables.");
    }
  }

  /** One map. Closing it frees its files. */
  public final class Space implements Copies.Space {
    private final ColumnFamilyHandle family;

    private Space(ColumnFamilyHandle family) {
      this.family = family;
    }

    @Override
    public byte[] get(byte[] key) {
      return call(() -> db.get(family, key));
    }

    @Override
    public void put(byte[] key, byte[] value) {
      run(() -> db.put(family, unlogged, key, value));
    }

    @Override
    public void remove(byte[] key) {
      run(() -> db.delete(family, unlogged, key));
    }

    @Override
    public long size() {
      return forEach((key, value) -> {});
    }

    public long forEach(BiConsumer<byte[], byte[]> action) {
      return forEach(new byte[0], action);
    }

    /** Walks the entries whose keys have a given start, in order. Returns how many there are. */
    public long forEach(byte[] start, BiConsumer<byte[], byte[]> action) {
      long count = 0;
      try (RocksIterator entries = db.newIterator(family)) {
        for (entries.seek(start); entries.isValid(); entries.next(), count++) {
          byte[] key = entries.key();
          if (!Arrays.equals(start, 0, start.length, key, 0, Math.min(start.length, key.length))) {
            break;
          }
          onRow.run();
          action.accept(key, entries.value());
        }
        run(entries::status);
      }
      return count;
    }

    @Override
    public void close() {
      if (open.remove(this)) {
        try (family) {
          run(() -> db.dropColumnFamily(family));
        }
      }
    }
  }
}
