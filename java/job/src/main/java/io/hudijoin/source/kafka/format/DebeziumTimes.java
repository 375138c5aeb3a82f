package io.hudijoin.source.kafka.format;

import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.MICROS;
import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.NANOS;

import io.hudijoin.plan.Node;
import io.hudijoin.plan.types.TopicColumns;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Debezium's dates and times: counts of days or of parts of a second, or ISO's text. */
final class DebeziumTimes {
  private static final String MODE = "time.precision.mode";
  private static final String[] MODES = {
    "adaptive", "adaptive_time_microseconds", "connect", "isostring", "microseconds", "nanoseconds"
  };
  private static final Pattern WHOLE = Pattern.compile("-?\\d+");
  private static final Pattern ZONED = Pattern.compile(".+(Z|[-+]\\d\\d:\\d\\d)");

  /** By the last word of a type's name, in Debezium's schemas and in Kafka Connect's own. */
  private static final Map<String, ChronoUnit> SINCE_1970 =
      Map.of("Date", DAYS, "Timestamp", MILLIS, "MicroTimestamp", MICROS, "NanoTimestamp", NANOS);

  private static final Map<String, ChronoUnit> SPANS =
      Map.of(
          "Time", MILLIS,
          "MicroTime", MICROS,
          "NanoTime", NANOS,
          "MicroDuration", MICROS,
          "NanoDuration", NANOS);

  private static final Map<String, ChronoUnit> OF_MODE =
      Map.of("connect", MILLIS, "microseconds", MICROS, "nanoseconds", NANOS);

  /** As milliseconds this is the year 10000, and as microseconds 1978. */
  private static final long LAST_MILLI = 253_402_300_800_000L;

  private static final long MILLIS_A_DAY = 86_400_000;

  /** MySQL's 839 hours. No other database has a TIME beyond a day. */
  private static final long MOST_MICROS = 839 * 3_600_000_000L;

  private final Node.KafkaScan scan;
  private final String mode;

  DebeziumTimes(Node.KafkaScan scan, FormatOptions options) {
    this.scan = scan;
    mode = options.oneOf(MODE, MODES).orElse("");
  }

  /** {@code type} is the last word of the name that the schema gives, or empty. */
  Object parse(String text, JsonNode field, String type, Column column) {
    if (!WHOLE.matcher(text).matches()) {
      return ZONED.matcher(text).matches() ? zoned(text, column) : TextValues.parse(text, column);
    }
    long count = Long.parseLong(text);
    boolean span = column.kind() == Kind.TIME;
    ChronoUnit unit =
        type.isEmpty() ? unit(count, field, column) : (span ? SPANS : SINCE_1970).get(type);
    if (unit == null) {
      throw new BadRecord("has Debezium's %s in the column %s".formatted(type, column));
    } else if (span) {
      return unit.getDuration().multipliedBy(count).toNanos() / 1000;
    }
    return ofInstant(Instant.EPOCH.plus(count, unit), column);
  }

  private static Object zoned(String text, Column column) {
    if (column.kind() == Kind.TIME) {
      OffsetTime utc = OffsetTime.parse(text).withOffsetSameInstant(ZoneOffset.UTC);
      return utc.toLocalTime().toNanoOfDay() / 1000;
    } else if (!text.contains("T") && !text.contains(" ")) {
      LocalDate date = LocalDate.parse(text, DateTimeFormatter.ISO_OFFSET_DATE);
      return ofInstant(date.atStartOfDay().toInstant(ZoneOffset.UTC), column);
    }
    return ofInstant(TextValues.instant(text, ZoneOffset.UTC), column);
  }

  private static Object ofInstant(Instant instant, Column column) {
    if (column.kind() != Kind.DATE) {
      return TextValues.time(instant);
    } else if (!instant.truncatedTo(DAYS).equals(instant)) {
      throw new DateTimeException("not a whole day");
    }
    return TextValues.days(LocalDate.ofInstant(instant, ZoneOffset.UTC));
  }

  /** Of a count whose unit no schema names. */
  private ChronoUnit unit(long count, JsonNode field, Column column) {
    if (column.kind() == Kind.DATE || count == 0) {
      return DAYS;
    }
    int digits = TopicColumns.precision(scan, column);
    boolean span = column.kind() == Kind.TIME;
    if (!span && !field.isMissingNode()) {
      // The source's column is a plain number. In 32 bits that is no count of milliseconds.
      if (field.path("type").asText().equals("int32")) {
        throw new DateTimeException("not milliseconds");
      }
      return MILLIS;
    } else if (OF_MODE.containsKey(mode)) {
      return OF_MODE.get(mode);
    } else if (span && mode.equals("adaptive_time_microseconds")) {
      return MICROS;
    } else if (mode.startsWith("adaptive") || !span && digits <= 3) {
      return digits <= 3 ? MILLIS : digits <= Column.MICROS ? MICROS : NANOS;
    } else if (span) {
      return spanUnit(count, digits, column);
    } else if (count > -LAST_MILLI && count < LAST_MILLI) {
      throw BadRecord.ambiguous("" + count, column, "milliseconds or microseconds", MODE);
    }
    return MICROS;
  }

  /** MySQL's connector sends any TIME in microseconds, and the others go by its precision. */
  private static ChronoUnit spanUnit(long count, int digits, Column column) {
    boolean millis = count > 0 && count <= MILLIS_A_DAY;
    boolean micros = count > -MOST_MICROS && count < MOST_MICROS;
    if (millis && digits <= 3 && fits(count, 3, digits) && !fits(count, 6, digits)) {
      return MILLIS;
    } else if (digits > Column.MICROS && count >= MOST_MICROS) {
      return NANOS;
    } else if (millis || !micros || digits > Column.MICROS) {
      throw BadRecord.ambiguous("" + count, column, "in more than one unit", MODE);
    }
    return MICROS;
  }

  /** Whether a count of units with so many decimal places has no more than the declared ones. */
  private static boolean fits(long count, int places, int digits) {
    return count % (long) Math.pow(10, places - digits) == 0;
  }
}
