package io.hudijoin.hudi;

import java.io.Serializable;
import java.util.List;

/** A table's type and its partition columns. Neither can change once it is created. */
public record TableLayout(boolean copyOnWrite, List<String> partitionBy) implements Serializable {
  public boolean partitioned() {
    return !partitionBy.isEmpty();
  }

  @Override
  public String toString() {
    return (copyOnWrite ? "copy-on-write" : "merge-on-read")
        + (partitioned() ? ", partitioned by " + String.join(", ", partitionBy) : "");
  }
}
