package io.hudijoin.hudi;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.hudi.read.TableReader;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;

/**
 * A table and how this run treats it.
 *
 * @param compactWithin how long a change may be in log files alone. Null if it is never compacted
 * @param options Hudi options that {@link HudiOptions} has passed
 */
public record TableSpec(
    String path,
    TableInfo info,
    Duration compactWithin,
    long retainMillis,
    Map<String, String> options)
    implements Serializable {
  public static TableSpec forReading(String path, TableInfo info) {
    return new TableSpec(path, info, null, 0, Map.of());
  }

  /** See {@link TableInfo#stored}. */
  public TableSpec stored() {
    return new TableSpec(path, info.stored(), compactWithin, retainMillis, options);
  }

  public String name() {
    return info.name();
  }

  /** For a table that is read, which the job knows by its path. */
  public Refusal refusal(Cause cause, String found, String fix) {
    return cause.refusal(found, fix).about(path);
  }

  /** For a table that is read, and has two rows of one record key. */
  public Refusal twice(String key) {
    return refusal(
        Cause.BAD_ROW,
        "The table %s holds the key %s twice, in two partitions or from a plain insert."
            .formatted(path, key),
        "delete one of the rows, write the table by upsert with a global index, and "
            + TableReader.REFILL_READERS);
  }
}
