package io.hudijoin.row.collation;

import io.hudijoin.row.collation.Icu.Element;
import java.io.ByteArrayOutputStream;

/**
 * The collations that follow the Unicode Collation Algorithm. MySQL leaves out its normalization
 * and its contractions, so we take ICU's elements for one character at a time, not its sort keys.
 *
 * <p>An element is written as ICU's primary weight, of one to four bytes, and then its other
 * weights if they count and are not the usual ones. No such code is the start of another, so
 * weights that are equal end to end have equal elements.
 */
final class UcaWeights implements Weights {
  /** The finest differences that count. */
  enum Level {
    LETTERS,
    ACCENTS,
    CASE
  }

  /** MySQL cuts a longer expansion short. Only U+FDFA has one. */
  private static final int MOST_ELEMENTS = 8;

  private static final int USUAL = 0x0500;

  // No primary weight starts with one of the first two, or with the third and a byte below 0xFD.
  private static final int LONE_ACCENT = 0x00;
  private static final int UNUSUAL = 0x01;
  private static final int GROUP = 0xFF;

  private final Icu icu = new Icu();
  private final UcaVersion version;
  private final Level level;

  UcaWeights(UcaVersion version, Level level) {
    this.version = version;
    this.level = level;
  }

  @Override
  public byte[] of(int codePoint) {
    Integer group = version.group(codePoint, icu.parts(codePoint), level == Level.CASE);
    String spelling = version.spelling(codePoint);
    if (group != null) {
      return ofGroup(group);
    }
    if (spelling == null && !icu.isInUnicode(version.major, version.minor, codePoint)) {
      return ofGroup(codePoint);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int each : spelling == null ? new int[] {codePoint} : spelling.codePoints().toArray()) {
      icu.elements(each).stream().limit(MOST_ELEMENTS).forEach(element -> write(element, out));
    }
    return out.toByteArray();
  }

  private static byte[] ofGroup(int number) {
    return new byte[] {(byte) GROUP, (byte) (number >> 16), (byte) (number >> 8), (byte) number};
  }

  private void write(Element element, ByteArrayOutputStream out) {
    for (int rest = element.primary(); rest != 0; rest <<= Byte.SIZE) {
      out.write(rest >>> 24);
    }
    boolean usual =
        element.secondary() == USUAL && (level != Level.CASE || element.tertiary() == USUAL);
    if (level == Level.LETTERS || usual) {
      return;
    }
    out.write(element.primary() == 0 ? LONE_ACCENT : UNUSUAL);
    writeShort(element.secondary(), out);
    if (level == Level.CASE) {
      writeShort(element.tertiary(), out);
    }
  }

  private static void writeShort(int value, ByteArrayOutputStream out) {
    out.write(value >> Byte.SIZE);
    out.write(value);
  }
}
