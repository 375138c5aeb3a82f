package io.hudijoin.hudi.sync;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;

/**
 * All that a catalog says of a table, as Hudi's readers find it at one moment.
 *
 * @param columns with Hudi's own in front
 * @param partitions the folders, within the table. An unpartitioned table has none
 * @param stamps the properties by which Hudi's sync tool tells how far a catalog has come
 */
public record Outline(
    boolean copyOnWrite,
    List<Schema.Field> columns,
    List<String> partitionBy,
    Set<String> partitions,
    Map<String, String> stamps) {
  /** Whether the two differ only in their times, as they do after most commits. */
  public boolean saysTheSameAs(Outline other) {
    return other != null
        && copyOnWrite == other.copyOnWrite
        && columns.equals(other.columns)
        && partitionBy.equals(other.partitionBy)
        && partitions.equals(other.partitions)
        && stamps.keySet().equals(other.stamps.keySet());
  }
}
