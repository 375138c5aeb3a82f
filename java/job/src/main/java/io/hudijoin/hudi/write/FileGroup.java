package io.hudijoin.hudi.write;

import org.apache.hudi.common.model.HoodieWriteStat;

/** One bucket of one partition. It has one writer. */
public record FileGroup(String partition, String fileId) {
  static FileGroup of(HoodieWriteStat file) {
    return new FileGroup(file.getPartitionPath(), file.getFileId());
  }
}
