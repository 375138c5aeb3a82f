package io.hudijoin.row.collation;

import java.nio.charset.StandardCharsets;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;

/** The collations of ascii and latin1. A character weighs as the first of those that equal it. */
enum SingleByteWeights implements Weights {
  ASCII_GENERAL_CI(character -> character < 0x80, SingleByteWeights::upper),
  LATIN1_GENERAL_CI(SingleByteWeights::isLatin1, SingleByteWeights::upper),
  LATIN1_GENERAL_CS(SingleByteWeights::isLatin1, character -> character),
  LATIN1_SWEDISH_CI(SingleByteWeights::isLatin1, SingleByteWeights::swedish);

  /** MySQL's latin1 has these at 0x80 to 0x9F: Windows-1252, with controls in its five gaps. */
  private static final String WINDOWS = "€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";

  private final IntPredicate charset;
  private final IntUnaryOperator fold;

  SingleByteWeights(IntPredicate charset, IntUnaryOperator fold) {
    this.charset = charset;
    this.fold = fold;
  }

  /** Null outside the character set, where a decoder has stood something in for the real byte. */
  @Override
  public byte[] of(int codePoint) {
    return charset.test(codePoint)
        ? Character.toString(fold.applyAsInt(codePoint)).getBytes(StandardCharsets.UTF_8)
        : null;
  }

  private static boolean isLatin1(int character) {
    return character < 0x80
        || (character >= 0xA0 && character <= 0xFF)
        || WINDOWS.indexOf(character) >= 0;
  }

  private static int upper(int character) {
    boolean lower =
        (character >= 'a' && character <= 'z')
            || (character >= 'à' && character <= 'þ' && character != '÷');
    return lower ? character - ('a' - 'A') : character;
  }

  private static int swedish(int character) {
    int upper = upper(character);
    return switch (upper) {
      case 'À', 'Á', 'Â', 'Ã' -> 'A';
      case 'Ç' -> 'C';
      case 'Ð' -> 'D';
      case 'È', 'É', 'Ê', 'Ë' -> 'E';
      case 'Ì', 'Í', 'Î', 'Ï' -> 'I';
      case 'Ñ' -> 'N';
      case 'Ò', 'Ó', 'Ô', 'Õ' -> 'O';
      case 'Ù', 'Ú', 'Û' -> 'U';
      case 'Ü', 'Ý' -> 'Y';
      // MySQL sorts these after Z by giving them the weights of the characters there.
      case 'Å' -> '[';
      case 'Ä', 'Æ' -> '\\';
      case 'Ö' -> ']';
      default -> upper;
    };
  }
}
