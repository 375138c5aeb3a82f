package io.hudijoin.kafka;

import io.hudijoin.Json;
import io.hudijoin.plan.Node;
import io.hudijoin.row.Column;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Debezium writes a date as a day's number, a time as a count of some unit and a decimal as base64.
 * A message's schema gives the unit or scale. Without one the declared type does, and a value that
 * could be read in two ways is refused.
 */
final class DebeziumValues {
  private static final Pattern WHOLE = Pattern.compile("-?\\d+");
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?");

  /** As milliseconds this is the year 10000, and as microseconds 1978. */
  private static final long LAST_MILLI = 253_402_300_800_000L;

  /** A node of Kafka Connect's schema. */
  record Field(String field, String name, Map<String, String> parameters, List<Field> fields) {
    Stream<Field> children() {
      return Stream.ofNullable(fields).flatMap(List::stream);
    }
  }

  private final Node.KafkaScan scan;
  private final Optional<String> decimals;
  private final Map<String, Field> described = new HashMap<>();
  private String schema = "";

  DebeziumValues(Node.KafkaScan scan, FormatOptions options) {
    this.scan = scan;
    decimals = options.oneOf("decimal.handling.mode", "precise", "string", "double");
  }

  /** Takes the schema of the next message, which is empty if it has none. */
  void follow(String json) {
    if (!json.equals(schema)) {
      Field envelope;
      try {
        envelope = Json.parse(json.isEmpty() ? "{}" : json, Field.class);
      } catch (UncheckedIOException e) {
        throw new BadRecord("has a schema that is not Kafka Connect's");
      }
      described.clear();
      envelope
          .children()
          .filter(image -> "after".equals(image.field))
          .flatMap(Field::children)
          .forEach(field -> described.put(field.field, field));
      schema = json;
    }
  }

  Object parse(String text, int position) {
    Column column = scan.schema().columns().get(position);
    Field field = described.get(column.name());
    String type = field == null ? null : Objects.requireNonNullElse(field.name, "");
    boolean whole = WHOLE.matcher(text).matches();
    Supplier<Object> plain = () -> TextValues.parse(text, column);
    return TextValues.checked(
        text,
        column,
        () -> {
          if (type != null && type.endsWith(".Decimal")) {
            int scale =
                Integer.parseInt(
                    Objects.requireNonNullElse(field.parameters, Map.<String, String>of())
                        .get("scale"));
            return isBase64(text, column, true)
                ? TextValues.parse(unpacked(text, scale).toPlainString(), column)
                : plain.get();
          }
          return switch (column.kind()) {
            case DECIMAL ->
                type == null && isBase64(text, column, false)
                    ? TextValues.decimal(unpacked(text, column.scale()), column)
                    : plain.get();
            case DATE ->
                whole ? TextValues.days(LocalDate.ofEpochDay(Long.parseLong(text))) : plain.get();
            case DATETIME, TIMESTAMP ->
                whole ? time(Long.parseLong(text), type, position) : plain.get();
            case TIME ->
                whole
                    ? unit(type == null ? "Micro" : type)
                            .getDuration()
                            .multipliedBy(Long.parseLong(text))
                            .toNanos()
                        / 1000
                    : plain.get();
            default -> plain.get();
          };
        });
  }

  private boolean isBase64(String text, Column column, boolean bySchema) {
    if (decimals.isPresent()) {
      return decimals.get().equals("precise");
    }
    boolean fits = !text.isEmpty() && text.length() % 4 == 0 && !text.matches(".*[-.].*");
    if (fits && !bySchema && NUMBER.matcher(text).matches()) {
      throw new BadRecord(
          "has '%s' in the column %s, which can be a number or base64. Give the option decimal.handling.mode as Debezium has it"
              .formatted(text, column.name()));
    }
    return fits;
  }

  private static BigDecimal unpacked(String base64, int scale) {
    return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), scale);
  }

  private TimestampData time(long count, String type, int position) {
    boolean fine = LogicalTypeChecks.getPrecision(scan.declared().getTypeAt(position)) > 3;
    if (type == null && fine && count != 0 && Math.abs(count) < LAST_MILLI) {
      throw new BadRecord(
          "has %d in the column %s, which can be milliseconds or microseconds. Declare TIMESTAMP(3) for the first, or have Debezium send schemas"
              .formatted(count, scan.schema().names().get(position)));
    }
    return TextValues.time(
        Instant.EPOCH.plus(count, unit(type == null ? (fine ? "Micro" : "") : type)));
  }

  private static ChronoUnit unit(String type) {
    if (type.contains("Nano")) {
      return ChronoUnit.NANOS;
    }
    return type.contains("Micro") ? ChronoUnit.MICROS : ChronoUnit.MILLIS;
  }
}
