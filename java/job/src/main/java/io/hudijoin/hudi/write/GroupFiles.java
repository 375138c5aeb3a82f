package io.hudijoin.hudi.write;

import java.util.List;
import java.util.stream.Stream;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.model.HoodieRecord;

/** Writes the next file of a file group, in the way of one table type. */
interface GroupFiles {
  /** One bucket of one partition. It has one writer. */
  record FileGroup(String partition, String fileId) {}

  /** No key may come twice. */
  List<WriteStatus> write(String instant, FileGroup group, Stream<HoodieRecord<Object>> changes);

  /** Follows each round of writes. */
  default void rest() {}

  /** Hears of the last file that an earlier attempt has written, under an instant that is open. */
  default void continueFrom(FileGroup group, String file) {}
}
