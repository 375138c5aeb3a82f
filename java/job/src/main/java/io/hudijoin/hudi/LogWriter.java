package io.hudijoin.hudi;

import io.hudijoin.Refusal;
import io.hudijoin.row.Rows;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.generic.IndexedRecord;
import org.apache.flink.table.data.RowData;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieEmptyRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.util.SizeEstimator;
import org.apache.hudi.io.HoodieAppendHandle;
import org.apache.hudi.table.HoodieJavaTable;

/**
 * Folds changes to the last one per key, and writes each bucket's as a log file. The folding is
 * needed: Hudi writes a file's deletes after its upserts, which would lose a row that was deleted
 * and inserted again.
 */
public final class LogWriter {
  private static final int BYTES_PER_ENTRY = 128;

  private final Connection connection;
  private final HoodieJavaTable<Object> table;
  private final Rows rows;
  private final AvroRows avro;
  private final long maxBytes;
  private final Map<Integer, Map<String, byte[]>> buckets = new TreeMap<>();
  private long bytes;

  public LogWriter(TableSpec spec) {
    connection = new Connection(spec);
    table = connection.table();
    rows = new Rows(spec.info().schema().columns());
    avro = new AvroRows(spec.info().schema());
    maxBytes = connection.config().getProps().getLong(HudiOptions.BUFFER_BYTES);
  }

  public void add(RecordKeys.Place place, byte[] row) {
    byte[] old =
        buckets
            .computeIfAbsent(place.bucket(), bucket -> new LinkedHashMap<>())
            .put(place.recordKey(), row);
    bytes += row.length + (old == null ? BYTES_PER_ENTRY : -old.length);
  }

  public boolean isEmpty() {
    return buckets.isEmpty();
  }

  public boolean isFull() {
    return bytes >= maxBytes;
  }

  /** Returns the write stats that the commit of the instant needs. */
  public List<String> flush(String instant) {
    List<String> stats = new ArrayList<>();
    buckets.forEach((bucket, changes) -> stats.addAll(write(instant, bucket, changes)));
    buckets.clear();
    bytes = 0;
    return stats;
  }

  private List<String> write(String instant, int bucket, Map<String, byte[]> changes) {
    Iterator<HoodieRecord<Object>> records =
        changes.entrySet().stream()
            .map(change -> record(change.getKey(), rows.view(change.getValue())))
            .iterator();
    HoodieAppendHandle<Object, ?, ?, ?> handle =
        new HoodieAppendHandle<>(
            connection.config(),
            instant,
            table,
            Connection.PARTITION,
            RecordKeys.fileId(bucket),
            records,
            table.getTaskContextSupplier()) {
          /** Our buffer bounds a block already, and Hudi's estimate walks each object graph. */
          @Override
          @SuppressWarnings("rawtypes")
          protected SizeEstimator<HoodieRecord> getSizeEstimator() {
            return record -> BYTES_PER_ENTRY;
          }
        };
    handle.doAppend();
    return Connection.printStats(handle.close());
  }

  @SuppressWarnings("unchecked")
  private HoodieRecord<Object> record(String recordKey, RowData row) {
    HoodieKey key = new HoodieKey(recordKey, Connection.PARTITION);
    HoodieRecord<?> record =
        Rows.isDelete(row)
            ? new HoodieEmptyRecord<>(key, HoodieRecord.HoodieRecordType.AVRO)
            : new HoodieAvroIndexedRecord(key, toAvro(recordKey, row));
    return (HoodieRecord<Object>) record;
  }

  private IndexedRecord toAvro(String recordKey, RowData row) {
    try {
      return avro.toAvro(row);
    } catch (AvroRuntimeException e) {
      throw new Refusal(
          "The row with the key %s cannot be written to table %s: %s."
              .formatted(recordKey, connection.spec().info().name(), e.getMessage()),
          "correct the row at its source, and " + Refusal.START_OVER);
    }
  }
}
