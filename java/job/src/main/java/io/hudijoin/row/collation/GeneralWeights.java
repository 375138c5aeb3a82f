package io.hudijoin.row.collation;

import com.ibm.icu.lang.UCharacter;
import java.nio.charset.StandardCharsets;

/**
 * The general_ci collations of Unicode. A character weighs as one other: its capital without
 * accents, as of Unicode 3.0. All characters beyond U+FFFF are equal.
 */
final class GeneralWeights implements Weights {
  private static final int REPLACEMENT = 0xFFFD;

  private final Icu icu = new Icu();

  @Override
  public byte[] of(int codePoint) {
    return Character.toString(fold(codePoint)).getBytes(StandardCharsets.UTF_8);
  }

  private int fold(int codePoint) {
    if (codePoint > Character.MAX_VALUE) {
      return REPLACEMENT;
    }
    if (!isKnown(codePoint)) {
      return codePoint;
    }
    return switch (codePoint) {
      case 'ß' -> 'S';
      case 'ϲ' -> 'Σ';
      case 'Й', 'й' -> 'Й';
      default -> upper(losesAccents(codePoint) ? base(codePoint) : codePoint);
    };
  }

  /** Latin, Greek and Cyrillic letters do. */
  private boolean losesAccents(int codePoint) {
    return UCharacter.isLetter(codePoint)
        && (codePoint < 0x0500 || (codePoint >= 0x1E00 && codePoint < 0x2000));
  }

  private int base(int codePoint) {
    int[] parts = icu.parts(codePoint);
    return parts.length > 1 ? base(parts[0]) : codePoint;
  }

  private int upper(int codePoint) {
    int upper = UCharacter.toUpperCase(codePoint);
    return isKnown(upper) ? upper : codePoint;
  }

  private boolean isKnown(int codePoint) {
    return icu.isInUnicode(3, 0, codePoint);
  }
}
