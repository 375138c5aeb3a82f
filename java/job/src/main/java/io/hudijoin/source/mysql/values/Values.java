package io.hudijoin.source.mysql.values;

import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Rows;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.source.mysql.table.UsedColumn;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/**
 * Converts values to Flink's. The snapshot and the binlog carry them alike: as a long, a double,
 * bytes, or the text that MySQL prints.
 */
public final class Values {
  private static final long MICROS_A_SECOND = 1_000_000;
  private static final long MICROS_A_DAY = 86_400 * MICROS_A_SECOND;
  private static final int DATE_LENGTH = "0000-00-00".length();
  private static final int SECONDS_LENGTH = "0000-00-00 00:00:00".length();
  private static final DateTimeFormatter MICROSECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final Pattern ZERO_DATE = Pattern.compile("0000-00-00[ 0:.]*");

  private Values() {}

  /**
   * Gives a {@link ZeroDate} for one.
   *
   * @throws DateTimeException for any other date that does not exist
   */
  public static Object convert(Object value, Column column) {
    return switch (column.kind()) {
      case BOOLEAN -> (Long) value != 0;
      case INT -> Math.toIntExact((Long) value);
      case BIGINT -> (Long) value;
      case FLOAT -> ((Double) value).floatValue();
      case DOUBLE -> (Double) value;
      case DECIMAL -> {
        BigDecimal number = new BigDecimal((String) value).setScale(column.scale());
        DecimalData fitted = DecimalData.fromBigDecimal(number, column.precision(), column.scale());
        yield Objects.requireNonNull(fitted, "too many digits");
      }
      case STRING -> StringData.fromString((String) value);
      case BYTES -> (byte[]) value;
      case TIME -> micros((String) value, 0);
      case DATE, DATETIME, TIMESTAMP -> moment((String) value, column);
      default -> throw new IllegalStateException("MySQL has no " + column.kind());
    };
  }

  /** One spelling for a value, which a query and the binlog give with other digits. */
  public static Object canonical(Object value, Kind kind) {
    if (!(value instanceof String text)) {
      return value;
    }
    return switch (kind) {
      case DECIMAL -> new BigDecimal(text).toPlainString();
      case TIME -> carried(micros(text, 0), kind);
      case DATETIME, TIMESTAMP ->
          text.length() > SECONDS_LENGTH
              ? text + "0".repeat(SECONDS_LENGTH + 1 + Column.MICROS - text.length())
              : text + ".000000";
      default -> text;
    };
  }

  /** A row of {@link #canonical} values. Null for null. */
  public static Object[] canonical(Object[] row, List<UsedColumn> columns) {
    return row == null
        ? null
        : IntStream.range(0, row.length)
            .mapToObj(i -> canonical(row[i], columns.get(i).kind()))
            .toArray();
  }

  /** The {@link #canonical} value that {@link #convert} turns into this one. */
  public static Object carried(Object value, Kind kind) {
    return switch (kind) {
      case BOOLEAN -> (Boolean) value ? 1L : 0L;
      case INT, BIGINT -> ((Number) value).longValue();
      case FLOAT, DOUBLE -> ((Number) value).doubleValue();
      case DECIMAL -> ((DecimalData) value).toBigDecimal().toPlainString();
      case STRING -> value.toString();
      case BYTES -> value;
      case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
      case DATETIME, TIMESTAMP -> MICROSECONDS.format(((TimestampData) value).toLocalDateTime());
      case TIME -> {
        Duration time = Duration.of(Math.abs((Long) value), ChronoUnit.MICROS);
        yield String.format(
            Locale.ROOT,
            "%s%02d:%02d:%02d.%06d",
            (Long) value < 0 ? "-" : "",
            time.toHours(),
            time.toMinutesPart(),
            time.toSecondsPart(),
            time.toNanosPart() / 1000);
      }
      default -> throw new IllegalStateException("MySQL has no " + kind);
    };
  }

  private static Object moment(String text, Column column) {
    if (text.startsWith("0000") && ZERO_DATE.matcher(text).matches()) {
      return ZeroDate.SURE.in(column);
    }
    long day =
        LocalDate.of(number(text, 0, 4), number(text, 5, 7), number(text, 8, DATE_LENGTH))
            .toEpochDay();
    if (column.kind() == Kind.DATE) {
      return (int) day;
    }
    return Rows.timestamp(day * MICROS_A_DAY + micros(text, DATE_LENGTH + 1));
  }

  /** Reads [-]h:mm:ss[.f] from a position on. */
  private static long micros(String text, int start) {
    boolean negative = text.charAt(start) == '-';
    int colon = text.indexOf(':');
    long minutes =
        number(text, start + (negative ? 1 : 0), colon) * 60L + number(text, colon + 1, colon + 3);
    long micros = minutes * 60 + number(text, colon + 4, colon + 6);
    for (int i = colon + 7; i < colon + 7 + Column.MICROS; i++) {
      micros = micros * 10 + (i < text.length() ? text.charAt(i) - '0' : 0);
    }
    return negative ? -micros : micros;
  }

  private static int number(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }
}
