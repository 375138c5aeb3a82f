package io.hudijoin.source.kafka.format;

import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/** Turns a field's text into Flink's value for a column, or says that it is none. */
final class TextValues {
  private static final int MOST_DIGITS = 1_000;
  private static final int LAST_YEAR = 9_999;
  static final Set<String> NO_NUMBERS = Set.of("NaN", "Infinity", "-Infinity");

  private TextValues() {}

  /** Only text can be empty. For any other column that is NULL. */
  static Object parse(String text, Column column) {
    if (column.kind() == Kind.STRING) {
      return StringData.fromString(text);
    }
    return text.isBlank() ? null : checked(text, column, () -> value(text.strip(), column));
  }

  /** Parses a row of texts into those positions of a wider row. */
  static void fill(Object[] row, int[] positions, String[] texts, Schema schema) {
    for (int i = 0; i < positions.length; i++) {
      row[positions[i]] =
          texts[i] == null ? null : parse(texts[i], schema.columns().get(positions[i]));
    }
  }

  static byte[] reversed(byte[] bytes) {
    byte[] reversed = bytes.clone();
    ArrayUtils.reverse(reversed);
    return reversed;
  }

  static Object checked(String text, Column column, Supplier<Object> conversion) {
    try {
      return conversion.get();
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new BadRecord("has '%s' in the column %s".formatted(BadRecord.shortened(text), column));
    }
  }

  /** Rounds to the column's scale, as a cast does. */
  static DecimalData decimal(BigDecimal number, Column column) {
    BigDecimal rounded = number.setScale(column.scale(), RoundingMode.HALF_UP);
    if (rounded.precision() > column.precision()) {
      throw new ArithmeticException();
    }
    return DecimalData.fromBigDecimal(rounded, column.precision(), column.scale());
  }

  static int days(LocalDate date) {
    if (date.getYear() < 0 || date.getYear() > LAST_YEAR) {
      throw new ArithmeticException();
    }
    return (int) date.toEpochDay();
  }

  static TimestampData time(Instant instant) {
    days(LocalDate.ofInstant(instant, ZoneOffset.UTC));
    return TimestampData.fromInstant(instant.truncatedTo(ChronoUnit.MICROS));
  }

  private static Object value(String text, Column column) {
    return switch (column.kind()) {
      case BOOLEAN -> truth(text);
      case INT -> number(text).intValueExact();
      case BIGINT -> number(text).longValueExact();
      case FLOAT -> (float) inexact(text, true);
      case DOUBLE -> inexact(text, false);
      case DECIMAL -> decimal(number(text), column);
      case STRING -> StringData.fromString(text);
      case BYTES -> Base64.getDecoder().decode(text);
      case DATE -> days(LocalDate.parse(text));
      case DATETIME, TIMESTAMP -> time(instant(text, ZoneOffset.UTC));
      case TIME -> LocalTime.parse(text).toNanoOfDay() / 1000;
      case ARRAY -> throw new IllegalStateException("No topic has the column " + column);
    };
  }

  private static boolean truth(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "1" -> true;
      case "false", "0" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  private static BigDecimal number(String text) {
    BigDecimal number = text.length() > MOST_DIGITS ? null : new BigDecimal(text);
    if (number == null || Math.abs((long) number.scale()) > MOST_DIGITS) {
      throw new ArithmeticException();
    }
    return number;
  }

  private static double inexact(String text, boolean single) {
    if (NO_NUMBERS.contains(text)) {
      return Double.parseDouble(text);
    }
    double number = number(text).doubleValue();
    if (Double.isInfinite(single ? (float) number : number)) {
      throw new ArithmeticException();
    }
    return number;
  }

  /** In SQL's form or ISO's. {@code zone} is that of a time with no offset. */
  static Instant instant(String text, ZoneId zone) {
    TemporalAccessor time =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(
            text.replaceFirst(" ", "T"), OffsetDateTime::from, LocalDateTime::from);
    return time instanceof LocalDateTime local
        ? local.atZone(zone).toInstant()
        : Instant.from(time);
  }
}
