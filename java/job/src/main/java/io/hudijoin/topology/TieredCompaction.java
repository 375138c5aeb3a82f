package io.hudijoin.topology;

import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionOptionsUniversal;
import org.rocksdb.CompactionStyle;
import org.rocksdb.DBOptions;

/**
 * Has RocksDB merge files of like size. Each checkpoint flushes a small file that spans all keys,
 * and compaction by levels would rewrite a whole level for every four of those.
 */
public final class TieredCompaction implements RocksDBOptionsFactory {
  private static final int MOST_RUNS = 8;
  private static final int LEAST_MERGED = 4;
  private static final int LIKE_PERCENT = 30;

  @Override
  public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> toClose) {
    return options;
  }

  @Override
  public ColumnFamilyOptions createColumnOptions(
      ColumnFamilyOptions options, Collection<AutoCloseable> toClose) {
    if (options.compactionStyle() != CompactionStyle.UNIVERSAL) {
      return options;
    }
    CompactionOptionsUniversal tiers =
        new CompactionOptionsUniversal().setMinMergeWidth(LEAST_MERGED).setSizeRatio(LIKE_PERCENT);
    toClose.add(tiers);
    return options
        .setCompactionOptionsUniversal(tiers)
        .setLevel0FileNumCompactionTrigger(MOST_RUNS);
  }
}
