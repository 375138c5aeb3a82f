package io.hudijoin.hudi.write;

import io.hudijoin.hudi.rows.RecordKeys;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.model.HoodieRecord;

/** Writes the next file of a file group, in the way of one table type. */
interface GroupFiles {
  /** One bucket of one partition. It has one writer. */
  record FileGroup(String partition, int bucket) {
    String fileId() {
      return RecordKeys.fileId(bucket);
    }
  }

  /** No key may come twice. */
  List<WriteStatus> write(String instant, FileGroup group, Stream<HoodieRecord<Object>> changes);

  /** Follows each round of writes. */
  default void rest() {}
}
