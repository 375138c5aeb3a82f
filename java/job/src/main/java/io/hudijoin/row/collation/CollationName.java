package io.hudijoin.row.collation;

import java.util.Set;

/** What MySQL's name for a collation tells: {@code latin1_swedish_ci} is latin1 and swedish_ci. */
record CollationName(String charset, String rules) {
  private static final Set<String> UNICODE =
      Set.of("ucs2", "utf16", "utf16le", "utf32", "utf8mb3", "utf8mb4");

  static CollationName parse(String name) {
    String[] parts = name.split("_", 2);
    // Before 8.0.30, MySQL calls utf8mb3 utf8.
    String charset = parts[0].equals("utf8") ? "utf8mb3" : parts[0];
    return new CollationName(charset, parts.length > 1 ? parts[1] : "");
  }

  boolean isBytes() {
    return charset.equals("binary");
  }

  boolean isUnicode() {
    return UNICODE.contains(charset);
  }

  boolean padsWithSpaces() {
    return !isBytes() && !rules.contains("0900");
  }

  /** Whether MySQL compares a column of this with one of the other, on its right, under this. */
  boolean prevailsOver(CollationName other) {
    if (charset.equals(other.charset)) {
      return equals(other) || (isBin() && !other.isBin());
    }
    if (isBytes() || other.isBytes()) {
      return isBytes();
    }
    return takesAnyCharset()
        || (isUnicode() && !other.isUnicode())
        || other.charset.equals("ascii");
  }

  private boolean isBin() {
    return rules.endsWith("bin");
  }

  /** By MySQL's reckoning, which leaves out utf16 and utf32_bin. */
  private boolean takesAnyCharset() {
    return charset.equals("utf8mb4") || (charset.equals("utf32") && !isBin());
  }
}
