package io.hudijoin.hudi.read;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.row.Rows;
import java.io.IOException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;
import org.apache.hudi.common.serialization.CustomSerializer;
import org.apache.hudi.common.util.collection.ExternalSpillableMap;
import org.apache.hudi.common.util.collection.MappingIterator;

/**
 * Folds what one commit did to several file groups into one change per key. A key that left one
 * group and entered another is an UPDATE_AFTER, so no reader sees it gone for a moment. What does
 * not fit in memory goes to disk.
 */
final class PartitionMoves {
  static final long MEMORY_BYTES = 64 << 20;

  private static final int BYTES_PER_ENTRY = 128;

  private PartitionMoves() {}

  /** Reads and closes {@code changes}. */
  static CloseableIterator<RowData> fold(
      CloseableIterator<RowData> changes, TableSpec table, long memoryBytes) throws IOException {
    RecordKeys keys = new RecordKeys(table.info());
    Rows rows = new Rows(table.info().schema().columns());
    ExternalSpillableMap<String, byte[]> folded =
        new ExternalSpillableMap<>(
            memoryBytes,
            System.getProperty("java.io.tmpdir") + "/",
            key -> BYTES_PER_ENTRY,
            row -> row.length,
            ExternalSpillableMap.DiskMapType.ROCKS_DB,
            new AsItIs(),
            false,
            table.name());
    try {
      changes.forEachRemaining(
          change -> {
            String key = keys.place(change).recordKey();
            byte[] other = folded.get(key);
            RowData kept = other == null ? change : meet(rows.view(other), change, key, table);
            folded.put(key, Rows.bytes(kept));
          });
    } catch (RuntimeException e) {
      folded.close();
      throw e;
    } finally {
      IOUtils.closeQuietly(changes);
    }
    return CloseableIterator.adapterForIterator(
        new MappingIterator<>(folded.iterator(), rows::view), folded);
  }

  private static RowData meet(RowData one, RowData other, String key, TableSpec table) {
    if (!Rows.isDelete(one) && !Rows.isDelete(other)) {
      throw table.twice(key);
    }
    RowData kept = Rows.isDelete(one) ? other : one;
    if (!Rows.isDelete(kept)) {
      kept.setRowKind(RowKind.UPDATE_AFTER);
    }
    return kept;
  }

  private static final class AsItIs implements CustomSerializer<byte[]> {
    @Override
    public byte[] serialize(byte[] row) {
      return row;
    }

    @Override
    public byte[] deserialize(byte[] bytes) {
      return bytes;
    }
  }
}
