package io.hudijoin.source.mysql.values;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * Reads the binlog's dates and times as the text that MySQL prints. Debezium misreads a negative
 * TIME such as -00:01:00, and fails on a date that does not exist, even in a table that it skips.
 *
 * <p>A packed value is MySQL's: microseconds in the low 24 bits, and above them the fields.
 */
public final class Temporals {
  private static final int FRACTION_BITS = 24;
  private static final int CLOCK_BITS = 17;
  private static final int[] MICROS_PER_UNIT = {0, 10_000, 100, 1};

  private Temporals() {}

  /** Null if the type is another. {@code digits} are those of a second. */
  public static Serializable read(ColumnType type, int digits, ByteArrayInputStream in)
      throws IOException {
    int fractionBytes = (digits + 1) / 2;
    return switch (type) {
      case YEAR -> {
        int year = in.read();
        yield year == 0 ? 0 : 1900 + year;
      }
      case DATE -> {
        int date = in.readInteger(3);
        yield date(date >> 9, date >> 5 & 0xf, date & 0x1f).toString();
      }
      case TIME_V2 -> time(packed(3, fractionBytes, in));
      case DATETIME_V2 -> dateTime(packed(5, fractionBytes, in));
      case TIMESTAMP_V2 ->
          timestamp(
              bigEndian(4, in), bigEndian(fractionBytes, in) * MICROS_PER_UNIT[fractionBytes]);
      // The formats of tables made before MySQL 5.6.4, in decimal digits.
      case TIMESTAMP -> timestamp(in.readLong(4), 0);
      case DATETIME ->
          "%014d"
              .formatted(in.readLong(8))
              .replaceFirst("(....)(..)(..)(..)(..)", "$1-$2-$3 $4:$5:");
      case TIME -> {
        int time = in.readInteger(3) << Byte.SIZE >> Byte.SIZE;
        yield "%+08d".formatted(time).replaceFirst("\\+?(-?...)(..)", "$1:$2:");
      }
      default -> null;
    };
  }

  static String time(long packed) {
    long size = Math.abs(packed);
    StringBuilder text = new StringBuilder(packed < 0 ? "-" : "");
    return clock(text, size >> FRACTION_BITS, size & 0xffffff);
  }

  static String dateTime(long packed) {
    long fields = packed >> FRACTION_BITS;
    long months = fields >> CLOCK_BITS + 5;
    StringBuilder text = date(months / 13, months % 13, fields >> CLOCK_BITS & 0x1f).append(' ');
    return clock(text, fields & (1 << CLOCK_BITS) - 1, packed & 0xffffff);
  }

  private static String timestamp(long seconds, long micros) {
    if (seconds == 0 && micros == 0) {
      return dateTime(0);
    }
    LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    return clock(
        date(time.getYear(), time.getMonthValue(), time.getDayOfMonth()).append(' '),
        time.getHour() << 12 | time.getMinute() << 6 | time.getSecond(),
        micros);
  }

  /** The stored bytes are one number, raised by half its range so that it has no sign. */
  private static long packed(int wholeBytes, int fractionBytes, ByteArrayInputStream in)
      throws IOException {
    int bytes = wholeBytes + fractionBytes;
    long signed = bigEndian(bytes, in) - (1L << Byte.SIZE * bytes - 1);
    long whole = Math.abs(signed) >> Byte.SIZE * fractionBytes;
    long fraction = Math.abs(signed) - (whole << Byte.SIZE * fractionBytes);
    return Long.signum(signed)
        * (whole << FRACTION_BITS | fraction * MICROS_PER_UNIT[fractionBytes]);
  }

  private static long bigEndian(int bytes, ByteArrayInputStream in) throws IOException {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value = value << Byte.SIZE | in.read();
    }
    return value;
  }

  private static StringBuilder date(long year, long month, long day) {
    StringBuilder text = padded(new StringBuilder(), year, 4).append('-');
    return padded(padded(text, month, 2).append('-'), day, 2);
  }

  private static String clock(StringBuilder text, long fields, long micros) {
    padded(text, fields >> 12, 2).append(':');
    padded(text, fields >> 6 & 0x3f, 2).append(':');
    return padded(padded(text, fields & 0x3f, 2).append('.'), micros, 6).toString();
  }

  private static StringBuilder padded(StringBuilder text, long value, int digits) {
    String number = Long.toString(value);
    return text.append("0".repeat(Math.max(0, digits - number.length()))).append(number);
  }
}
