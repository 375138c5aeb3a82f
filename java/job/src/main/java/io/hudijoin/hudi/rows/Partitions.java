package io.hudijoin.hudi.rows;

import io.hudijoin.error.Cause;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.ZeroDate;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.flink.table.data.RowData;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;

/**
 * Gives each row its partition folder, in Hive's style: {@code day=2024-05-01/loc=a%2Fb}. The name
 * in front gives ".." a folder too. NULL and the empty string share one, since Spark fails on
 * {@code loc=}. Not thread-safe.
 */
public final class Partitions implements Serializable {
  /** The only partition of a table that has none. */
  public static final String NONE = "";

  /** Other readers take a partition's value from its folder, and agree on how these are spelt. */
  public static final Set<Kind> KINDS =
      Set.of(Kind.STRING, Kind.INT, Kind.BIGINT, Kind.DATE, Kind.BOOLEAN);

  private static final String NULL = PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH;
  private static final int MOST_BYTES = 255;

  private final TableInfo table;
  private final int[] positions;
  private final Rows rows;

  public Partitions(TableInfo table) {
    this.table = table;
    positions = table.schema().positions(table.layout().partitionBy());
    rows = new Rows(table.schema().columns());
  }

  public String of(RowData row) {
    StringJoiner path = new StringJoiner("/");
    for (int position : positions) {
      Column column = table.schema().columns().get(position);
      String folder = column.name() + "=" + spell(rows.get(row, position), column);
      if (folder.getBytes(StandardCharsets.UTF_8).length > MOST_BYTES) {
        String key = new RecordKeys(table).place(row).recordKey();
        throw table.refusal(
            Cause.BAD_ROW,
            "The %s of the row with the key %s is too long for a partition of table %s. A folder's name has at most %d bytes."
                .formatted(column.name(), key, table.name(), MOST_BYTES),
            "shorten the value, or partition by another column.");
      }
      path.add(folder);
    }
    return path.toString();
  }

  private static String spell(Object value, Column column) {
    String text =
        ZeroDate.toNull(value, column) == null ? "" : RecordKeys.spell(value, column, null);
    if (text.equals(NULL)) {
      return "%5F" + text.substring(1);
    }
    return text.isEmpty() ? NULL : PartitionPathEncodeUtils.escapePathName(text);
  }
}
