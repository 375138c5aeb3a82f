package io.hudijoin.source.kafka.format;

import io.hudijoin.plan.Node;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/**
 * Debezium encodes a value by its type and by the connector's modes. A message's schema tells how.
 * Without one the options and the declared type do, and a value that could be read in two ways is
 * refused.
 */
final class DebeziumValues {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?");
  private static final Pattern BASE64 = Pattern.compile("(?:[A-Za-z0-9+/=]{4})++");
  private static final Pattern HEX = Pattern.compile("(?:[0-9a-f]{2})++");
  private static final int MOST_SCALE = 16_383;

  /** Shorter base64 is all hex digits too often by chance. */
  private static final int TELLING_HEX = 8;

  /** How decimal.handling.mode = string spells what is no number. */
  private static final Map<String, String> SPECIAL =
      Map.of("NAN", "NaN", "POSITIVE_INFINITY", "Infinity", "NEGATIVE_INFINITY", "-Infinity");

  private final Optional<String> decimals;
  private final Optional<String> binary;
  private final DebeziumTimes times;

  DebeziumValues(Node.KafkaScan scan, FormatOptions options) {
    decimals = options.oneOf("decimal.handling.mode", "precise", "string", "double");
    binary = options.oneOf("binary.handling.mode", "bytes", "base64", "base64-url-safe", "hex");
    times = new DebeziumTimes(scan, options);
  }

  /** The nodes of a struct in Kafka Connect's schema, by name. */
  static Map<String, JsonNode> fields(JsonNode struct) {
    Map<String, JsonNode> fields = new HashMap<>();
    struct.path("fields").forEach(field -> fields.put(field.path("field").asText(), field));
    return fields;
  }

  /** The nodes of the columns in the schema of a change event. */
  static Map<String, JsonNode> columns(JsonNode schema) {
    if (!JsonTree.isNull(schema) && !schema.isObject()) {
      throw new BadRecord("has a schema that is not Kafka Connect's");
    }
    Map<String, JsonNode> images = fields(schema);
    JsonNode image = images.getOrDefault("after", images.get("before"));
    return image == null ? Map.of() : fields(image);
  }

  /** {@code field} is the value's node in the schema, and is missing if there is none. */
  Object parse(JsonNode value, JsonNode field, Column column) {
    String text = JsonTree.text(value);
    String name = field.path("name").asText();
    String type = name.substring(name.lastIndexOf('.') + 1);
    return TextValues.checked(
        text,
        column,
        () ->
            switch (column.kind()) {
              case BYTES -> bytes(text, field, column);
              case DATE, DATETIME, TIMESTAMP, TIME -> times.parse(text, field, type, column);
              case STRING ->
                  TextValues.parse(
                      type.equals("Decimal") ? number(value, field, type, column) : text, column);
              default -> TextValues.parse(number(value, field, type, column), column);
            });
  }

  /** In digits. */
  private String number(JsonNode value, JsonNode field, String type, Column column) {
    String text = JsonTree.text(value);
    JsonNode parameters = field.path("parameters");
    if (value.size() == 2 && value.has("scale") && value.has("value")) {
      return unpacked(value.get("value").asText(), value.get("scale").asText());
    } else if (!value.isTextual()) {
      // With bigint.unsigned.handling.mode = long, the upper half of the range comes negative.
      String source = parameters.path("__debezium.source.column.type").asText();
      boolean wrapped = source.toUpperCase(Locale.ROOT).contains("BIGINT UNSIGNED");
      return wrapped && text.matches("-\\d+") ? Long.toUnsignedString(Long.parseLong(text)) : text;
    } else if (SPECIAL.containsKey(text) || TextValues.NO_NUMBERS.contains(text)) {
      return SPECIAL.getOrDefault(text, text);
    } else if (type.equals("Bits")) {
      return new BigInteger(1, TextValues.reversed(Base64.getDecoder().decode(text))).toString();
    } else if (type.equals("Decimal") && BASE64.matcher(text).matches()) {
      return unpacked(text, parameters.path("scale").asText());
    } else if (field.isMissingNode() && column.kind() == Kind.DECIMAL && isBase64(text, column)) {
      return unpacked(text, String.valueOf(column.scale()));
    }
    return text;
  }

  private boolean isBase64(String text, Column column) {
    if (decimals.isPresent()) {
      return decimals.get().equals("precise");
    }
    boolean fits = BASE64.matcher(text).matches();
    if (fits && NUMBER.matcher(text).matches()) {
      throw BadRecord.ambiguous(text, column, "a number or base64", "decimal.handling.mode");
    }
    return fits;
  }

  private static String unpacked(String base64, String scale) {
    int places = Integer.parseInt(scale);
    if (Math.abs((long) places) > MOST_SCALE) {
      throw new ArithmeticException();
    }
    return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), places)
        .toPlainString();
  }

  private byte[] bytes(String text, JsonNode field, Column column) {
    String type = field.path("type").asText();
    if (!type.equals("bytes") && binary.orElse("").equals("hex")) {
      return HexFormat.of().parseHex(text);
    }
    boolean suspect =
        type.equals("string") || text.length() % 4 != 0 || text.length() >= TELLING_HEX;
    if (!type.equals("bytes") && binary.isEmpty() && suspect && HEX.matcher(text).matches()) {
      throw BadRecord.ambiguous(text, column, "hex or base64", "binary.handling.mode");
    }
    return Base64.getDecoder().decode(text.strip().replace('-', '+').replace('_', '/'));
  }
}
