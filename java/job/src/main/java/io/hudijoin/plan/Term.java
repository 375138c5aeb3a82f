package io.hudijoin.plan;

import io.hudijoin.row.Schema;
import io.hudijoin.row.collation.Collation;
import java.io.Serializable;

/**
 * A join column.
 *
 * @param collation the one under which it is compared, or null if it is not text
 * @param asNumber whether its text or bytes are compared by the number that they spell
 */
public record Term(String column, String collation, boolean asNumber) implements Serializable {
  public Term(String column, String collation) {
    this(column, collation, false);
  }

  /** Whether values that differ never compare as equal. */
  public boolean isExact() {
    return collation == null || Collation.named(collation).orElseThrow() == Collation.EXACT;
  }

  /**
   * Whether it tells apart all values of a unique column. A looser collation than its own may not.
   */
  public boolean tellsApart(Schema schema) {
    return isExact() || collation.equals(schema.column(column).collation());
  }
}
