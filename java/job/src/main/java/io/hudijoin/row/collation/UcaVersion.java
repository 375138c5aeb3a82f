package io.hudijoin.row.collation;

import java.util.HashMap;
import java.util.Map;

/**
 * The versions of the Unicode Collation Algorithm in MySQL, and the characters for which each
 * departs from ICU's root collation. The lists come from comparing the two for every character.
 */
enum UcaVersion {
  V400(4, 0),
  V520(5, 2),
  V900(9, 0);

  private static final int HANGUL_FIRST = 0xAC00;
  private static final int HANGUL_LAST = 0xD7A3;
  private static final int RUPEE = 0x20A8;
  private static final int RIAL = 0xFDFC;

  /** Each word is a letter of its own in 4.0 and 5.2, and later an accented one or ignored. */
  private static final String OLD_LETTERS =
      "Ѓѓ Її Ќќ Ўў Ѷѷ Ӑӑ Ӓӓ Ӗӗ Ӛӛ Ӝӝ Ӟӟ Ӥӥ Ӧӧ Ӫӫ Ӭӭ Ӱӱ Ӳӳ Ӵӵ Ӹӹ"
          + " \u00AD \u0640 \u0F3E \u0F3F \u1680 \u17B4 \u17B5 \u180A";

  private static final Map<Integer, Integer> LETTERS_400 =
      byFirst(OLD_LETTERS + " ÆæǢǣǼǽᴭ Ðð ØøǾǿ Đđ Ħħℏ Łł \u0E4C \u0E4D \u0ECC \u0ECD \uFDFA");
  private static final Map<Integer, Integer> LETTERS_520 =
      byFirst(OLD_LETTERS + " \u07FA \u180E ⅍ \uD809\uDC56 \uD809\uDC57");

  final int major;
  final int minor;

  UcaVersion(int major, int minor) {
    this.major = major;
    this.minor = minor;
  }

  /**
   * For a character that equals only others of a small group, a number for that group. Otherwise
   * null.
   *
   * @param parts its canonical decomposition
   * @param byCase whether case and form count
   */
  Integer group(int codePoint, int[] parts, boolean byCase) {
    if (this == V900) {
      // MySQL gives the last syllables of Hangul another form than their own letters have.
      boolean alone = codePoint == RUPEE || (codePoint >= 0xD700 && codePoint <= 0xD7AF);
      return byCase && alone ? codePoint : null;
    }
    if (codePoint >= HANGUL_FIRST && codePoint <= HANGUL_LAST) {
      return codePoint;
    }
    if (this == V400 && codePoint > Character.MAX_VALUE) {
      return Character.MAX_CODE_POINT;
    }
    // The variants of an ideograph beyond U+FFFF equal each other, but not the ideograph.
    if (this == V520 && parts.length == 1 && parts[0] > Character.MAX_VALUE) {
      return parts[0];
    }
    return (this == V400 ? LETTERS_400 : LETTERS_520).get(codePoint);
  }

  /** For a character that MySQL weighs as ICU does some other text, that text. Otherwise null. */
  String spelling(int codePoint) {
    if (codePoint == RUPEE) {
      return "Rs";
    }
    if (codePoint == RIAL) {
      return "\uFEAD\uFBFC\uFE8D\uFEDD";
    }
    return switch (this) {
      case V400 -> spelling400(codePoint);
      case V520 -> codePoint == 0x06DE || codePoint == 0x108D ? "" : null;
      case V900 -> spelling900(codePoint);
    };
  }

  private static String spelling400(int codePoint) {
    // Georgian letters are the lower case of the old capitals.
    if (codePoint >= 0x10D0 && codePoint <= 0x10F5) {
      return Character.toString(codePoint - 0x10D0 + 0x10A0);
    }
    // Bengali currency numerators.
    if (codePoint >= 0x09F4 && codePoint <= 0x09F7) {
      return Character.toString(codePoint - 0x09F4 + '1');
    }
    return switch (codePoint) {
      case 'Ŀ', 'ŀ' -> "l·";
      case 0x06DE -> "";
      default -> null;
    };
  }

  /** MySQL splits the twelve unassigned code points after Hangul as if they were syllables too. */
  private static String spelling900(int codePoint) {
    int tail = codePoint - (HANGUL_LAST + 1);
    if (tail < 0 || tail >= 12) {
      return null;
    }
    return "\u1113\u1161" + (tail == 0 ? "" : Character.toString(0x11A7 + tail));
  }

  private static Map<Integer, Integer> byFirst(String words) {
    Map<Integer, Integer> firsts = new HashMap<>();
    for (String word : words.split(" ")) {
      word.codePoints().forEach(each -> firsts.put(each, word.codePointAt(0)));
    }
    return Map.copyOf(firsts);
  }
}
