package io.hudijoin.plan;

import io.hudijoin.row.Schema;
import io.hudijoin.row.collation.Collation;
import java.io.Serializable;
import java.util.List;

/**
 * A join column.
 *
 * @param collation the one under which it is compared, or null if it is not text
 * @param asNumber whether its text or bytes are compared by the number that they spell
 */
public record Term(String column, String collation, boolean asNumber) implements Serializable {

  /** Whether values that differ never compare as equal. */
  public boolean isExact() {
    return collation == null || Collation.named(collation).orElseThrow() == Collation.EXACT;
  }

  /** The columns whose unique values their terms tell apart. A looser collation may not. */
  public static List<String> telling(List<Term> terms, Schema schema) {
    return terms.stream()
        .filter(it -> it.isExact() || it.collation.equals(schema.column(it.column).collation()))
        .map(Term::column)
        .toList();
  }
}
