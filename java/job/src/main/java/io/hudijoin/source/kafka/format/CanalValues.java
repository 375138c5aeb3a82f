package io.hudijoin.source.kafka.format;

import io.hudijoin.plan.Node;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Canal sends each value as text, and its column's type in MySQL beside it. */
final class CanalValues {
  private static final Pattern NO_DAY = Pattern.compile("\\d{4}-(00-\\d\\d|\\d\\d-00)( .*)?");
  private static final Pattern SPAN = Pattern.compile("(-?)(\\d{2,3}):([0-5]\\d):([0-5][\\d.]+)");
  private static final Pattern DIGITS = Pattern.compile("\\d{1,20}");
  private static final int MOST_TYPES = 4096;

  private final ZoneId zone;
  private final Map<String, MySqlType> types = new HashMap<>();

  CanalValues(Node.KafkaScan scan, FormatOptions options) {
    String fix = "name that of Canal's JVM, such as Asia/Shanghai.";
    zone = options.parsed("time-zone", ZoneId::of, fix).orElse(null);
    for (Column column : scan.schema().columns()) {
      if (zone == null && column.kind() == Kind.TIMESTAMP) {
        throw FormatOptions.invalid(
            scan.topic(),
            "has the TIMESTAMP_LTZ column %s, and Canal sends times with no zone."
                .formatted(column.name()),
            "name the zone of Canal's JVM, as in options={\"time-zone\": \"UTC\"}, or in a"
                + " script 'canal-json.time-zone' = 'UTC'. Or declare the column TIMESTAMP,"
                + " which keeps Canal's wall clock.");
      }
    }
  }

  /** {@code mysqlType} is empty if the message has none. */
  Object parse(String text, String mysqlType, Column column) {
    if (types.size() > MOST_TYPES) {
      types.clear();
    }
    MySqlType type = types.computeIfAbsent(mysqlType, MySqlType::of);
    return TextValues.checked(
        text,
        column,
        () ->
            switch (column.kind()) {
              case BYTES -> bytes(text, type);
              case DATE, DATETIME, TIMESTAMP -> day(text, column);
              case TIME -> span(text, column);
              default -> TextValues.parse(spelt(text, type, column), column);
            });
  }

  /** Bytes come as ISO-8859-1, and a BIT as its number. */
  private static byte[] bytes(String text, MySqlType type) {
    if (type.is("bit")) {
      byte[] lowFirst = TextValues.reversed(new BigInteger(text).toByteArray());
      int length = Math.min(Long.BYTES, (type.size(0, 1) + 7) / Byte.SIZE);
      return TextValues.reversed(Arrays.copyOf(lowFirst, length));
    } else if (type.isText()) {
      return text.getBytes(StandardCharsets.UTF_8);
    } else if (text.chars().anyMatch(c -> c > 0xFF)) {
      throw new IllegalArgumentException();
    }
    byte[] bytes = text.getBytes(StandardCharsets.ISO_8859_1);
    // The binlog leaves out the zeros that fill up a BINARY.
    int length = type.is("binary") ? Math.min(0xFF, type.size(0, 1)) : 0;
    return Arrays.copyOf(bytes, Math.max(bytes.length, length));
  }

  /** A date with no day or month is NULL, as from MySQL itself. */
  private Object day(String text, Column column) {
    if (text.isBlank() || NO_DAY.matcher(text).matches()) {
      return null;
    } else if (column.kind() == Kind.TIMESTAMP) {
      return TextValues.time(TextValues.instant(text.strip(), zone));
    }
    return TextValues.parse(text, column);
  }

  /** MySQL's TIME can be negative, or longer than a day. */
  private static Object span(String text, Column column) {
    Matcher parts = SPAN.matcher(text);
    return parts.matches()
        ? Duration.parse(parts.replaceFirst("$1PT$2H$3M$4S")).toNanos() / 1000
        : TextValues.parse(text, column);
  }

  /** An ENUM comes as its label's number, and a SET as a bit for each of its labels. */
  private static String spelt(String text, MySqlType type, Column column) {
    List<String> labels = type.arguments();
    if (type.unsigned() && type.bits() > 0 && text.startsWith("-")) {
      return new BigInteger(text).add(BigInteger.ONE.shiftLeft(type.bits())).toString();
    } else if (column.kind() != Kind.STRING
        || !type.is("enum", "set")
        || labels.isEmpty()
        || !DIGITS.matcher(text).matches()) {
      return text;
    }
    BigInteger number = new BigInteger(text);
    if ((type.is("set") ? number.bitLength() : number.intValueExact()) > labels.size()) {
      throw new IllegalArgumentException();
    } else if (type.is("enum")) {
      return number.signum() == 0 ? "" : labels.get(number.intValue() - 1);
    }
    return IntStream.range(0, labels.size())
        .filter(number::testBit)
        .mapToObj(labels::get)
        .collect(Collectors.joining(","));
  }
}
