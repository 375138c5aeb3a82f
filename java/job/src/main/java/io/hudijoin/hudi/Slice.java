package io.hudijoin.hudi;

import java.io.Serializable;
import java.util.List;
import org.apache.hudi.common.model.FileSlice;

/**
 * The files that make one version of a file group, by their paths within the table.
 *
 * @param base null if it has none
 */
public record Slice(String partition, String fileId, String base, List<String> logs)
    implements Serializable {
  /** With the log files that were written up to a requested time. */
  public static Slice of(FileSlice slice, String upTo) {
    String folder = slice.getPartitionPath().isEmpty() ? "" : slice.getPartitionPath() + "/";
    return new Slice(
        slice.getPartitionPath(),
        slice.getFileId(),
        slice.getBaseFile().map(base -> folder + base.getFileName()).orElse(null),
        slice
            .getLogFiles()
            .filter(log -> !log.isCDC() && log.getDeltaCommitTime().compareTo(upTo) <= 0)
            .map(log -> folder + log.getFileName())
            .toList());
  }

  public String group() {
    return partition + "/" + fileId;
  }
}
