package io.hudijoin.aggregate;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;

/**
 * How the cells of one slot are put together. A group's first slot gives its key.
 *
 * @param distinct whether cells of one rank count once
 * @param mostValues of a list
 * @param mostBytes of a list's values
 */
public record Aggregate(Fold fold, boolean distinct, int mostValues, int mostBytes)
    implements Serializable {
  /** What an aggregate does with the values of its cells. */
  public enum Fold {
    /** All have the same, so none is stored. */
    SAME,
    COUNT,
    /** Adds up the bytes of BigIntegers. */
    SUM,
    /** Adds up the bytes of doubles, as {@link FloatSums}. */
    FLOAT_SUM,
    FIRST,
    LIST
  }

  public static Aggregate of(Fold fold) {
    return new Aggregate(fold, false, 0, 0);
  }

  boolean sorts() {
    return distinct || fold == Fold.FIRST || fold == Fold.LIST;
  }

  /** Null unless it is a sum. */
  BigDecimal term(Cell cell) {
    return switch (fold) {
      case SUM -> new BigDecimal(new BigInteger(cell.value()));
      case FLOAT_SUM -> FloatSums.exact(ByteBuffer.wrap(cell.value()).getDouble());
      default -> null;
    };
  }
}
