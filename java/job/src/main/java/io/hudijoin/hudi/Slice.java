package io.hudijoin.hudi;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * The files that make one version of a file group, by their paths within the table.
 *
 * @param base null if it has none
 */
public record Slice(String partition, String fileId, String base, List<String> logs)
    implements Serializable {
  /** Once one more file is written. A base file takes the place of all before it. */
  public Slice then(String file) {
    return isBase(file)
        ? new Slice(partition, fileId, file, List.of())
        : new Slice(
            partition, fileId, base, Stream.concat(logs.stream(), Stream.of(file)).toList());
  }

  public static boolean isBase(String file) {
    return file.endsWith(".parquet");
  }

  public String group() {
    return partition + "/" + fileId;
  }
}
