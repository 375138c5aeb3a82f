package io.hudijoin.plan;

import io.hudijoin.Refusal;
import io.hudijoin.row.Collation;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.types.logical.DecimalType;

/** How MySQL compares two join columns, or why we cannot do the same. */
final class Comparison {
  private static final Map<Kind, Integer> WHOLE_DIGITS = Map.of(Kind.INT, 10, Kind.BIGINT, 19);
  private static final String BYTES =
      "compare the text byte for byte with collate=\"binary\", or name another collation there.";

  private final Column left;
  private final Column right;
  private final Faults faults;
  private final String collation;

  /** {@code asked} is the collation that the author chose, or null. */
  Comparison(Column left, Column right, String asked, Faults faults) {
    this.left = left;
    this.right = right;
    this.faults = faults;
    boolean floats = left.kind() == Kind.FLOAT || left.kind() == Kind.DOUBLE;
    if (!(isExactNumber(left) && isExactNumber(right)) && (left.kind() != right.kind() || floats)) {
      throw refusal(
          "which cannot be done exactly as MySQL does it.",
          "join columns of the same type, and not floating point ones. Integers and decimals mix,"
              + " and select() can CAST.");
    }
    collation = left.kind() == Kind.STRING ? collation(asked) : null;
  }

  /** Null unless the columns are text. */
  String collation() {
    return collation;
  }

  /** A column that holds the values of both. */
  Column merged(String name) {
    if (left.kind() != Kind.DECIMAL && right.kind() != Kind.DECIMAL) {
      Kind kind = left.kind() == right.kind() ? left.kind() : Kind.BIGINT;
      boolean same = Objects.equals(left.collation(), right.collation());
      return new Column(name, kind, 0, 0, same ? left.collation() : collation);
    }
    int scale = Math.max(left.scale(), right.scale());
    int precision = Math.max(wholeDigits(left), wholeDigits(right)) + scale;
    if (precision > DecimalType.MAX_PRECISION) {
      throw refusal(
          "and no decimal holds both.",
          "give them different names with select(), so that they do not merge.");
    }
    return new Column(name, Kind.DECIMAL, precision, scale, null);
  }

  private String collation(String asked) {
    if (asked == null && (left.collation() == null || right.collation() == null)) {
      throw refusal("and one of them has no collation.", BYTES);
    }
    String name =
        asked != null
            ? asked
            : Collation.between(left.collation(), right.collation())
                .orElseThrow(
                    () -> refusal("which MySQL refuses as an illegal mix of collations.", BYTES));
    if (Collation.named(name).isEmpty()) {
      throw refusal("under the collation " + name + ", which hudijoin cannot match.", BYTES);
    }
    return name;
  }

  private static boolean isExactNumber(Column column) {
    return column.kind() == Kind.DECIMAL || WHOLE_DIGITS.containsKey(column.kind());
  }

  private static int wholeDigits(Column column) {
    return WHOLE_DIGITS.getOrDefault(column.kind(), column.precision() - column.scale());
  }

  private Refusal refusal(String why, String fix) {
    return faults.of("compares " + left + " with " + right + ", " + why, fix);
  }
}
