package io.hudijoin.hudi;

import java.io.Serializable;
import java.util.Map;

/**
 * A table and how this run treats it.
 *
 * @param options Hudi options that {@link HudiOptions} has passed
 */
public record TableSpec(
    String path, TableInfo info, boolean compaction, long retainMillis, Map<String, String> options)
    implements Serializable {
  public static TableSpec forReading(String path, TableInfo info) {
    return new TableSpec(path, info, false, 0, Map.of());
  }
}
