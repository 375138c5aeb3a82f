package io.hudijoin.hudi;

/** One bucket of one partition. It has one writer. */
record FileGroup(String partition, int bucket) {
  String fileId() {
    return RecordKeys.fileId(bucket);
  }
}
