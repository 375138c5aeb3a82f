package io.hudijoin.hudi.write;

import java.util.List;
import java.util.stream.Stream;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.util.SizeEstimator;
import org.apache.hudi.io.HoodieAppendHandle;
import org.apache.hudi.table.HoodieJavaTable;

/** Merge-on-read: each write is a log file. */
record LogFiles(HoodieJavaTable<Object> table) implements GroupFiles {
  private static final int BYTES_PER_RECORD = 128;

  @Override
  public List<WriteStatus> write(
      String instant, FileGroup group, Stream<HoodieRecord<Object>> changes) {
    HoodieAppendHandle<Object, ?, ?, ?> handle =
        new HoodieAppendHandle<>(
            table.getConfig(),
            instant,
            table,
            group.partition(),
            group.fileId(),
            changes.iterator(),
            table.getTaskContextSupplier()) {
          /** Our buffer bounds a block already, and Hudi's estimate walks each object graph. */
          @Override
          @SuppressWarnings("rawtypes")
          protected SizeEstimator<HoodieRecord> getSizeEstimator() {
            return record -> BYTES_PER_RECORD;
          }
        };
    handle.doAppend();
    return handle.close();
  }
}
