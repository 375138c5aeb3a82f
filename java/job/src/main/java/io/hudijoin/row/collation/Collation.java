package io.hudijoin.row.collation;

import io.hudijoin.row.collation.UcaWeights.Level;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** A way of comparing text that we can match exactly with MySQL's. Thread-safe. */
public final class Collation {
  /** Equal only if every character is. */
  public static final Collation EXACT = new Collation(utf8 -> utf8);

  /** The same, but trailing spaces do not count. */
  private static final Collation PADDED = new Collation(Collation::withoutTrailingSpaces);

  /**
   * MySQL compares these by their own codes, which we do not see. Most have several codes for one
   * character, and swe7 lacks some of ASCII.
   */
  private static final Set<String> AMBIGUOUS_CHARSETS =
      Set.of("armscii8", "big5", "cp932", "eucjpms", "sjis", "swe7", "ujis");

  private static final Map<String, Collation> BY_NAME = new ConcurrentHashMap<>();

  private final UnaryOperator<byte[]> weigher;

  private Collation(UnaryOperator<byte[]> weigher) {
    this.weigher = weigher;
  }

  /** Empty for null, and for a collation that we cannot match. */
  public static Optional<Collation> named(String mySqlName) {
    return Optional.ofNullable(mySqlName)
        .map(name -> BY_NAME.computeIfAbsent(name, Collation::create));
  }

  /** Whether texts that MySQL tells apart can be one in Unicode. False for null. */
  public static boolean isAmbiguous(String mySqlName) {
    return mySqlName != null
        && AMBIGUOUS_CHARSETS.contains(CollationName.parse(mySqlName).charset());
  }

  /** Whether that can also come of codes that Unicode lacks. False for null. */
  public static boolean mayLoseCodes(String mySqlName) {
    CollationName name = CollationName.parse(mySqlName == null ? "binary" : mySqlName);
    return !name.isBytes() && !name.isUnicode() && !name.charset().equals("latin1");
  }

  /**
   * The collation under which MySQL evaluates {@code left = right} for two columns. Empty where it
   * reports an illegal mix of collations.
   */
  public static Optional<String> between(String left, String right) {
    CollationName first = CollationName.parse(left);
    CollationName second = CollationName.parse(right);
    if (first.prevailsOver(second)) {
      return Optional.of(left);
    }
    return second.prevailsOver(first) ? Optional.of(right) : Optional.empty();
  }

  /**
   * Bytes that are equal for two texts just when MySQL finds the texts equal. They do not sort as
   * the texts do. They are in saved state, so they cannot change.
   *
   * @return possibly the argument itself
   * @throws io.hudijoin.error.Refusal if the text has a character whose weight we cannot know
   */
  public byte[] weigh(byte[] utf8) {
    return weigher.apply(utf8);
  }

  private static Collation create(String mySqlName) {
    CollationName name = CollationName.parse(mySqlName);
    if (name.isBytes() || mySqlName.equals("utf8mb4_0900_bin")) {
      return EXACT;
    }
    if (name.rules().equals("bin")) {
      return isAmbiguous(mySqlName) ? null : PADDED;
    }
    Weights weights = name.isUnicode() ? unicodeWeights(name) : singleByteWeights(mySqlName);
    return weights == null
        ? null
        : new Collation(new Weigher(mySqlName, weights, name.padsWithSpaces())::weigh);
  }

  static Weights unicodeWeights(CollationName name) {
    return switch (name.rules()) {
      case "0900_ai_ci" -> new UcaWeights(UcaVersion.V900, Level.LETTERS);
      case "0900_as_ci" -> new UcaWeights(UcaVersion.V900, Level.ACCENTS);
      case "0900_as_cs" -> new UcaWeights(UcaVersion.V900, Level.CASE);
      case "unicode_520_ci" -> new UcaWeights(UcaVersion.V520, Level.LETTERS);
      case "unicode_ci" -> new UcaWeights(UcaVersion.V400, Level.LETTERS);
      case "general_ci" -> new GeneralWeights();
      default -> null;
    };
  }

  private static Weights singleByteWeights(String mySqlName) {
    return switch (mySqlName) {
      case "ascii_general_ci" -> SingleByteWeights.ASCII_GENERAL_CI;
      case "latin1_general_ci" -> SingleByteWeights.LATIN1_GENERAL_CI;
      case "latin1_general_cs" -> SingleByteWeights.LATIN1_GENERAL_CS;
      case "latin1_swedish_ci" -> SingleByteWeights.LATIN1_SWEDISH_CI;
      default -> null;
    };
  }

  private static byte[] withoutTrailingSpaces(byte[] utf8) {
    int end = utf8.length;
    while (end > 0 && utf8[end - 1] == ' ') {
      end--;
    }
    return end == utf8.length ? utf8 : Arrays.copyOf(utf8, end);
  }
}
