package io.hudijoin.row.collation;

import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/**
 * The order in which MySQL sorts text under a collation. Texts that the collation finds equal tie.
 * The Unicode collations follow ICU, which places some rare symbols and scripts otherwise than
 * MySQL does. Thread-safe.
 */
public final class TextOrder {
  public static final TextOrder BYTES = new TextOrder(utf8 -> utf8);

  private static final Map<String, TextOrder> BY_NAME = new ConcurrentHashMap<>();
  private static final Charset LATIN1 = Charset.forName("windows-1252");

  private final UnaryOperator<byte[]> keys;

  private TextOrder(UnaryOperator<byte[]> keys) {
    this.keys = keys;
  }

  /** Text without a collation sorts by its bytes. Empty for an order that we do not know. */
  public static Optional<TextOrder> named(String mySqlName) {
    return Optional.ofNullable(
        mySqlName == null ? BYTES : BY_NAME.computeIfAbsent(mySqlName, TextOrder::create));
  }

  /**
   * Bytes that sort, unsigned, as the text does. They are in saved state, so they cannot change.
   */
  public byte[] key(byte[] utf8) {
    return keys.apply(utf8);
  }

  private static TextOrder create(String mySqlName) {
    Collation collation = Collation.named(mySqlName).orElse(null);
    CollationName name = CollationName.parse(mySqlName);
    if (collation == null || collation == Collation.EXACT) {
      return collation == null ? null : BYTES;
    } else if (Collation.unicodeWeights(name) instanceof UcaWeights uca) {
      List<Weigher> levels =
          uca.levels().stream().map(each -> new Weigher(mySqlName, each, false)).toList();
      return name.padsWithSpaces()
          ? padded(levels.get(0)::weight)
          : new TextOrder(utf8 -> byLevels(utf8, levels));
    } else if (name.isUnicode() || name.charset().equals("ascii")) {
      return padded(codePoint -> folded(codePoint, collation));
    }
    return mySqlName.matches("latin1_(bin|swedish_ci)")
        ? padded(
            codePoint ->
                new String(folded(codePoint, collation), StandardCharsets.UTF_8).getBytes(LATIN1))
        : null;
  }

  /** Under these collations, a character weighs as the UTF-8 of one that equals it. */
  private static byte[] folded(int codePoint, Collation collation) {
    byte[] utf8 = Character.toString(codePoint).getBytes(StandardCharsets.UTF_8);
    return codePoint <= ' ' ? utf8 : collation.weigh(utf8);
  }

  /**
   * MySQL pads the shorter text with spaces. So each space is followed by a byte that tells whether
   * the text goes on with something less, such as a tab, or ends, or goes on with something
   * greater.
   */
  private static TextOrder padded(Weights weights) {
    byte[] space = weights.of(' ');
    return new TextOrder(
        utf8 -> {
          ByteArrayOutputStream key = new ByteArrayOutputStream();
          int spaces = 0;
          for (int codePoint : new String(utf8, StandardCharsets.UTF_8).codePoints().toArray()) {
            byte[] weight = weights.of(codePoint);
            int order = Integer.signum(Arrays.compareUnsigned(weight, space));
            if (order == 0) {
              spaces++;
            } else if (weight.length > 0) {
              for (; spaces > 0; spaces--) {
                key.writeBytes(space);
                key.write(1 + order);
              }
              key.writeBytes(weight);
            }
          }
          key.writeBytes(space);
          key.write(1);
          return key.toByteArray();
        });
  }

  /** No weight starts with two zeros, so a level that ends sooner sorts first. */
  private static byte[] byLevels(byte[] utf8, List<Weigher> levels) {
    ByteArrayOutputStream key = new ByteArrayOutputStream();
    for (Weigher level : levels) {
      key.writeBytes(level.weigh(utf8));
      key.writeBytes(new byte[2]);
    }
    return key.toByteArray();
  }
}
