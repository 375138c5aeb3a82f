package io.hudijoin.plan.join;

import io.hudijoin.error.Refusal;
import io.hudijoin.plan.Faults;
import io.hudijoin.plan.Term;
import io.hudijoin.row.Column;
import io.hudijoin.row.Content;
import io.hudijoin.row.Kind;
import io.hudijoin.row.collation.Collation;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.types.logical.DecimalType;

/** How MySQL compares two join columns, or why we cannot do the same. */
final class JoinComparison {
  private static final String BYTES =
      "compare the text byte for byte with collate=\"binary\", or name another collation there.";
  private static final String APART =
      "give them different names with select(), so that they do not merge.";

  private final Column left;
  private final Column right;
  private final Faults faults;
  private final String collation;
  private final boolean asNumbers;

  /** {@code asked} is the collation that the author chose, or null. */
  JoinComparison(Column left, Column right, String asked, Faults faults) {
    this.left = left;
    this.right = right;
    this.faults = faults;
    boolean numbers = isNumber(left) && isNumber(right);
    if (!numbers) {
      requireOneType(asked);
    }
    boolean speltAlike = Objects.equals(left.content(), right.content());
    // Saved state has wide decimals as text where a collation was asked for.
    boolean text = left.kind() == Kind.STRING && (!numbers || speltAlike && asked != null);
    collation = text ? collation(asked) : null;
    asNumbers = numbers && !speltAlike;
  }

  /** How one of the two columns, by any name, is compared. */
  Term term(Column column) {
    return new Term(column.name(), collation, asNumbers && column.content() != null);
  }

  /** A column that holds the values of both. */
  Column merged(String name) {
    if (asNumbers || (left.kind() == Kind.BOOLEAN) != (right.kind() == Kind.BOOLEAN)) {
      throw refusal("and no one column holds both.", APART);
    }
    if (left.kind() != Kind.DECIMAL && right.kind() != Kind.DECIMAL) {
      Kind kind = left.kind() == right.kind() ? left.kind() : Kind.BIGINT;
      boolean same = Objects.equals(left.collation(), right.collation());
      Content content = Objects.equals(left.content(), right.content()) ? left.content() : null;
      return new Column(name, kind, 0, 0, same ? left.collation() : collation, content);
    }
    return decimalFor(left, right)
        .orElseThrow(() -> refusal("and no decimal holds both.", APART))
        .named(name);
  }

  /** A decimal that holds two exact numbers, if there is one. */
  static Optional<Column> decimalFor(Column one, Column other) {
    int scale = Math.max(one.scale(), other.scale());
    int precision = Math.max(one.wholeDigits(), other.wholeDigits()) + scale;
    return Optional.of(new Column(one.name(), Kind.DECIMAL, precision, scale, null))
        .filter(any -> precision <= DecimalType.MAX_PRECISION);
  }

  private void requireOneType(String asked) {
    if (left.kind() == Kind.ARRAY || right.kind() == Kind.ARRAY) {
      throw refusal(
          "and arrays cannot be joined.", "take a value out in select(), as in \"a[1]\".");
    } else if (left.kind() != right.kind()
        || left.kind() == Kind.FLOAT
        || left.kind() == Kind.DOUBLE) {
      throw refusal(
          "which cannot be done exactly as MySQL does it.",
          "join columns of the same type, and not floating point ones. Integers, decimals and bits"
              + " mix, and select() can CAST.");
    } else if (eitherContains(Content.Type.BIT)) {
      throw refusal(
          "and one is a BIT, for which MySQL would read the other's bytes as digits.",
          "join it to a BIT or a number. To compare its bytes, CAST it AS BYTES in select().");
    } else if (asked == null && eitherContains(Content.Type.JSON)) {
      throw refusal(
          "and MySQL compares JSON by its meaning, so that 1 equals 1.0.",
          "take a value out with JSON_VALUE in select(), or compare the text byte for byte with"
              + " collate=\"binary\".");
    }
  }

  private boolean eitherContains(Content.Type type) {
    return left.contains(type) || right.contains(type);
  }

  private String collation(String asked) {
    if (asked == null && (left.collation() == null || right.collation() == null)) {
      throw refusal("and one of them has no collation.", BYTES);
    }
    String name =
        asked != null ? asked : Collation.between(left.collation(), right.collation()).orElse(null);
    if (name == null) {
      throw refusal("which MySQL refuses as an illegal mix of collations.", BYTES);
    } else if (Collation.named(name).isEmpty()) {
      throw refusal("under the collation " + name + ", which hudijoin cannot match.", BYTES);
    }
    return name;
  }

  private static boolean isNumber(Column column) {
    return column.holdsExactNumbers()
        || column.kind() == Kind.BOOLEAN
        || column.contains(Content.Type.BIT)
        || column.contains(Content.Type.DECIMAL);
  }

  private Refusal refusal(String why, String fix) {
    return faults.of("compares " + left + " with " + right + ", " + why, fix);
  }
}
