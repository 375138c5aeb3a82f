package io.hudijoin.hudi;

import java.io.Serializable;
import java.util.List;

/** A table's type and its partition columns. */
public record TableLayout(boolean copyOnWrite, List<String> partitionBy) implements Serializable {
  public boolean partitioned() {
    return !partitionBy.isEmpty();
  }

  /**
   * The layout that one replacement can give a table on its way to this one. Readers cannot take
   * the folders of two partitionings at once, so a table is unpartitioned in between.
   */
  public TableLayout stepFrom(TableLayout now) {
    return now.partitioned() && !now.partitionBy.equals(partitionBy)
        ? new TableLayout(copyOnWrite, List.of())
        : this;
  }

  @Override
  public String toString() {
    return (copyOnWrite ? "copy-on-write" : "merge-on-read")
        + (partitioned() ? ", partitioned by " + String.join(", ", partitionBy) : "");
  }
}
