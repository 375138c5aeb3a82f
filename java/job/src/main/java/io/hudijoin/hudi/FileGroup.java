package io.hudijoin.hudi;

import io.hudijoin.hudi.rows.RecordKeys;

/** One bucket of one partition. It has one writer. */
public record FileGroup(String partition, int bucket) {
  public String fileId() {
    return RecordKeys.fileId(bucket);
  }
}
