package io.hudijoin.expression;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * The values that a type holds, as numbers. Dates, times and intervals count in milliseconds.
 *
 * @param rounding how Flink fits a value to the scale of the bounds
 */
record TypeRange(BigDecimal least, BigDecimal most, RoundingMode rounding) implements Serializable {
  static final long DAY = 86_400_000;

  /** The longest, since only a bound is needed. */
  static final long MONTH = 31 * DAY;

  /** A table stores microseconds in 64 bits. Some 285,000 years are safely within them. */
  static final TypeRange TIME = whole(-9_000_000_000_000_000L, 9_000_000_000_000_000L);

  /** Null for a type that cannot wrap around. */
  static TypeRange of(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case TINYINT -> whole(Byte.MIN_VALUE, Byte.MAX_VALUE);
      case SMALLINT -> whole(Short.MIN_VALUE, Short.MAX_VALUE);
      case INTEGER -> whole(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case BIGINT -> whole(Long.MIN_VALUE, Long.MAX_VALUE);
      case DECIMAL -> {
        DecimalType decimal = (DecimalType) type;
        BigDecimal most =
            new BigDecimal("9".repeat(decimal.getPrecision())).movePointLeft(decimal.getScale());
        yield new TypeRange(most.negate(), most, RoundingMode.HALF_UP);
      }
      case DATE,
          TIMESTAMP_WITHOUT_TIME_ZONE,
          TIMESTAMP_WITH_LOCAL_TIME_ZONE,
          INTERVAL_YEAR_MONTH,
          INTERVAL_DAY_TIME ->
          TIME;
      default -> null;
    };
  }

  /** One of Flink's internal values. Null for infinity and NaN. */
  BigDecimal number(Object value, LogicalType type) {
    if (value instanceof DecimalData decimal) {
      return decimal.toBigDecimal();
    } else if (value instanceof TimestampData time) {
      return BigDecimal.valueOf(time.getMillisecond());
    } else if (value instanceof Float || value instanceof Double) {
      double inexact = ((Number) value).doubleValue();
      if (!Double.isFinite(inexact)) {
        return null;
      }
      // Flink makes a decimal of the digits that it prints, and an integer of the value itself.
      return rounding == RoundingMode.DOWN ? new BigDecimal(inexact) : BigDecimal.valueOf(inexact);
    }
    long unit =
        type.is(LogicalTypeRoot.DATE)
            ? DAY
            : type.is(LogicalTypeRoot.INTERVAL_YEAR_MONTH) ? MONTH : 1;
    return BigDecimal.valueOf(((Number) value).longValue() * unit);
  }

  boolean holds(BigDecimal number) {
    BigDecimal fitted =
        number.scale() > most.scale() ? number.setScale(most.scale(), rounding) : number;
    return fitted.compareTo(least) >= 0 && fitted.compareTo(most) <= 0;
  }

  /** {@code other} may be null. */
  boolean holdsAll(TypeRange other) {
    return other != null && holds(other.least) && holds(other.most);
  }

  private static TypeRange whole(long least, long most) {
    return new TypeRange(BigDecimal.valueOf(least), BigDecimal.valueOf(most), RoundingMode.DOWN);
  }
}
