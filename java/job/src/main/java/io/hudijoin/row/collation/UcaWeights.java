package io.hudijoin.row.collation;

import io.hudijoin.row.collation.Icu.Element;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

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

  // These come after the primary weights of all other letters.
  private static final int COMMON = 0xFB;
  private static final int RARE = 0xFC;
  private static final int FIRST_COMMON = 0x4E00;
  private static final byte FIRST_PUNCTUATION = 0x05;

  private final Icu icu = new Icu();
  private final UcaVersion version;
  private final Level level;

  UcaWeights(UcaVersion version, Level level) {
    this.version = version;
    this.level = level;
  }

  @Override
  public byte[] of(int codePoint) {
    return of(codePoint, this::write);
  }

  /** Weights that sort: those of the letters, and then of each finer level that counts. */
  List<Weights> levels() {

    Weights accents = codePoint -> of(codePoint, (it, out) -> writeUnlessZero(it.secondary(), out));
    Weights forms = codePoint -> of(codePoint, (it, out) -> writeUnlessZero(it.tertiary(), out));
    return List.<Weights>of(this::letter, accents, forms).subList(0, level.ordinal() + 1);
  }

  /**
   * ICU sorts ideographs by their radicals, and MySQL by their codes, with the common ones first.
   */
  private void writeLetter(Element element, ByteArrayOutputStream out) {
    Integer ideograph = icu.ideograph(element.primary());
    if (version != UcaVersion.V900
        && Stream.of('`', '^')
            .anyMatch(it -> icu.elements(it).get(0).primary() == element.primary())) {
      // The older versions have these between the spaces and the punctuation.
      out.writeBytes(new byte[] {FIRST_PUNCTUATION, 0});
      writePrimary(element, out);
    } else if (ideograph == null) {
      writePrimary(element, out);
    } else {
      out.write(ideograph >= FIRST_COMMON && ideograph <= Character.MAX_VALUE ? COMMON : RARE);
      out.writeBytes(ofGroup(ideograph));
    }
  }

  /** A letter of its own, such as the old versions' ð, comes after the one that it is like. */
  private byte[] letter(int codePoint) {
    Integer group = version.group(codePoint, icu.parts(codePoint), false);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    if (group != null) {
      icu.elements(group).stream().limit(1).forEach(like -> writeLetter(like, out));
    }
    out.writeBytes(of(codePoint, this::writeLetter));
    return out.toByteArray();
  }

  private static void writeUnlessZero(int weight, ByteArrayOutputStream out) {
    if (weight != 0) {
      writeShort(weight, out);
    }
  }

  private byte[] of(int codePoint, BiConsumer<Element, ByteArrayOutputStream> writer) {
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
      icu.elements(each).stream()
          .limit(MOST_ELEMENTS)
          .forEach(element -> writer.accept(element, out));
    }
    return out.toByteArray();
  }

  private static byte[] ofGroup(int number) {
    return new byte[] {(byte) GROUP, (byte) (number >> 16), (byte) (number >> 8), (byte) number};
  }

  private static void writePrimary(Element element, ByteArrayOutputStream out) {
    for (int rest = element.primary(); rest != 0; rest <<= Byte.SIZE) {
      out.write(rest >>> 24);
    }
  }

  private void write(Element element, ByteArrayOutputStream out) {
    writePrimary(element, out);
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
