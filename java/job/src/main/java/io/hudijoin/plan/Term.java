package io.hudijoin.plan;

import io.hudijoin.row.Collation;
import java.io.Serializable;

/**
 * A join column.
 *
 * @param collation the one under which it is compared, or null if it is not text
 */
public record Term(String column, String collation) implements Serializable {
  /** Whether values that differ never compare as equal. */
  boolean isExact() {
    return collation == null || Collation.named(collation).orElseThrow() == Collation.EXACT;
  }

  @Override
  public String toString() {
    return collation == null ? column : column + " COLLATE " + collation;
  }
}
