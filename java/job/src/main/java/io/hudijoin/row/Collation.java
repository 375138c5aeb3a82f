package io.hudijoin.row;

import java.util.Arrays;
import java.util.Optional;

/** The ways of comparing text that we can match exactly with MySQL's. */
public enum Collation {
  /** Equal only if every character is. */
  EXACT,
  /** The same, but trailing spaces do not count. */
  PADDED;

  /** Empty for a collation that we cannot match. */
  public static Optional<Collation> named(String mySqlName) {
    if ("binary".equals(mySqlName)) {
      return Optional.of(EXACT);
    }
    if (mySqlName == null || !mySqlName.endsWith("_bin")) {
      return Optional.empty();
    }
    return Optional.of(mySqlName.endsWith("_0900_bin") ? EXACT : PADDED);
  }

  /** The collation under which MySQL compares two columns. Empty where it refuses to. */
  public static Optional<String> between(String left, String right) {
    return left.equals(right) ? Optional.of(left) : Optional.empty();
  }

  /** Bytes that are equal for two texts just when the texts are. */
  public byte[] weigh(byte[] utf8) {
    int end = utf8.length;
    while (this == PADDED && end > 0 && utf8[end - 1] == ' ') {
      end--;
    }
    return end == utf8.length ? utf8 : Arrays.copyOf(utf8, end);
  }
}
