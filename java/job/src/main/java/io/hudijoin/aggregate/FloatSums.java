package io.hudijoin.aggregate;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * Floats as exact numbers, so that a sum depends neither on the order of its terms nor on terms
 * that were taken back. Each infinity stands in as a number far above any sum of finite floats, and
 * NaN as both.
 */
public final class FloatSums {
  private static final int UP_DIGITS = 400;
  private static final int DOWN_DIGITS = 430;
  private static final BigDecimal UP = BigDecimal.ONE.scaleByPowerOfTen(UP_DIGITS);
  private static final BigDecimal DOWN = BigDecimal.ONE.scaleByPowerOfTen(DOWN_DIGITS);

  private FloatSums() {}

  static BigDecimal exact(double value) {
    if (Double.isFinite(value)) {
      return new BigDecimal(value);
    }
    return Double.isNaN(value) ? UP.add(DOWN) : value > 0 ? UP : DOWN;
  }

  /** The double that is nearest to a sum over a divisor. */
  public static double quotient(BigDecimal sum, long divisor) {
    BigInteger[] infinities =
        sum.movePointLeft(UP_DIGITS)
            .setScale(0, RoundingMode.HALF_UP)
            .toBigInteger()
            .divideAndRemainder(BigInteger.TEN.pow(DOWN_DIGITS - UP_DIGITS));
    double down = infinities[0].signum() == 0 ? 0 : Double.NEGATIVE_INFINITY;
    double up = infinities[1].signum() == 0 ? 0 : Double.POSITIVE_INFINITY;
    // Enough to tell on which side of the middle between two doubles it lies, or that it lies
    // there.
    MathContext digits = new MathContext(sum.precision() + 80);
    BigDecimal finite = divisor == 1 ? sum : sum.divide(BigDecimal.valueOf(divisor), digits);
    return down == 0 && up == 0 ? finite.doubleValue() : down + up;
  }
}
