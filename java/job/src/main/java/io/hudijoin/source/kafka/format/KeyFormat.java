package io.hudijoin.source.kafka.format;

import io.hudijoin.plan.Node;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.MissingNode;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Reads the columns in a record's key, in the format that the option key.format names. Without that
 * option, a key is a JSON object that has the columns' names, or else bare: their values as text.
 */
public final class KeyFormat {
  private static final Map<LogicalTypeRoot, Integer> RAW_BYTES =
      Map.of(
          LogicalTypeRoot.BOOLEAN, 1,
          LogicalTypeRoot.TINYINT, 1,
          LogicalTypeRoot.SMALLINT, 2,
          LogicalTypeRoot.INTEGER, 4,
          LogicalTypeRoot.BIGINT, 8);

  private final Schema schema;
  private final String format;
  private final List<String> fields;
  private final int[] positions;
  private final String prefix;
  private final boolean exceptKey;
  private final boolean csvValues;
  private final RecordSplitter csv;
  private final Integer rawBytes;
  private final Charset rawCharset;
  private final boolean littleEndian;

  public KeyFormat(Node.KafkaScan scan, FormatOptions options) {
    schema = scan.schema();
    format = options.oneOf("key.format", "csv", "json", "raw").orElse("");
    fields = options.text("key.fields").map(all -> List.of(all.split(";"))).orElse(schema.key());
    if (fields.isEmpty() || !schema.names().containsAll(fields)) {
      throw options.wrong("key.fields", "name columns of the schema, with ; between them.");
    }
    positions = schema.positions(fields);
    prefix = options.text("key.fields-prefix").orElse("");
    if (!fields.stream().allMatch(name -> name.startsWith(prefix))) {
      throw options.wrong("key.fields-prefix", "start the name of each key column with it.");
    }
    exceptKey =
        options.oneOf("value.fields-include", "all", "except_key").orElse("").equals("except_key");
    if (exceptKey && (format.isEmpty() || Envelope.isChangeLog(scan))) {
      throw options.wrong("value.fields-include", "give a key.format, and values in csv or json.");
    }
    FormatOptions own = options.under("key." + format + ".");
    FormatOptions none = options.none();
    csvValues = scan.topic().format().equals("csv");
    FormatOptions ofValue = format.isEmpty() && csvValues ? options : none;
    csv = RecordSplitter.csv(fields, format.equals("csv") ? own : ofValue);
    if (format.equals("json")) {
      own.allowTimestampFormat();
      own.flag("fail-on-missing-field");
    }
    FormatOptions raw = format.equals("raw") ? own : none;
    rawCharset =
        raw.parsed("charset", Charset::forName, "name a character set, such as UTF-8.")
            .orElse(StandardCharsets.UTF_8);
    littleEndian =
        raw.oneOf("endianness", "big-endian", "little-endian").orElse("").startsWith("l");
    rawBytes = RAW_BYTES.get(scan.declared().getTypeAt(positions[0]).getTypeRoot());
    boolean whole = List.of(Kind.STRING, Kind.BYTES).contains(column(0).kind());
    if (format.equals("raw") && (fields.size() > 1 || rawBytes == null && !whole)) {
      throw options.wrong("key.format", "use it for one column of text, bytes or whole numbers.");
    }
  }

  /** The columns that only the record's key holds. */
  List<String> leftOutOfValue() {
    return exceptKey ? fields : List.of();
  }

  /** Whether nothing but the topic's other records can tell that a key holds the key columns. */
  public boolean isBare(byte[] key) {
    return format.isEmpty() && key != null && !isObject(key);
  }

  /** A row with the columns that the key holds. */
  public Object[] read(byte[] key, Envelope envelope) {
    if (key == null) {
      throw new BadRecord("has no key");
    }
    Object[] row = new Object[schema.columns().size()];
    try {
      switch (format.isEmpty() ? guess(key) : format) {
        case "raw" -> row[positions[0]] = raw(key);
        case "json" -> json(JsonTree.parse(key), envelope, row);
        case "csv" -> TextValues.fill(row, positions, csv.parse(key).get(0), schema);
        default -> row[positions[0]] = bare(key);
      }
    } catch (BadRecord bad) {
      throw new BadRecord("has a key that " + bad.getMessage());
    }
    return row;
  }

  /** The fields of a key that is a JSON object. Any other has none. */
  static JsonNode object(byte[] key) {
    return key != null && isObject(key) ? payload(JsonTree.parse(key)) : MissingNode.getInstance();
  }

  private static JsonNode payload(JsonNode key) {
    return key.size() == 2 && key.has("schema") && key.has("payload") ? key.get("payload") : key;
  }

  private String guess(byte[] key) {
    boolean quoted = key.length > 0 && key[0] == '"';
    if (isObject(key)) {
      return "json";
    } else if (fields.size() > 1 || quoted && csvValues) {
      return "csv";
    }
    return quoted ? "json" : "text";
  }

  private void json(JsonNode key, Envelope envelope, Object[] row) {
    JsonNode payload = payload(key);
    Map<String, JsonNode> described = DebeziumValues.fields(key.path("schema"));
    for (int i = 0; i < positions.length; i++) {
      String name = fields.get(i).substring(prefix.length());
      boolean alone = positions.length == 1 && payload.isValueNode();
      JsonNode value = alone ? payload : payload.path(name);
      if (!JsonTree.isNull(value)) {
        JsonNode field = described.getOrDefault(name, key.path("schema"));
        row[positions[i]] = envelope.keyValue(value, field, column(i));
      }
    }
  }

  private Object bare(byte[] key) {
    String text = RecordSplitter.decode(key);
    if (text.chars().anyMatch(Character::isISOControl)) {
      throw new BadRecord("is not text");
    }
    return TextValues.parse(text, column(0));
  }

  private Object raw(byte[] key) {
    if (column(0).kind() == Kind.BYTES) {
      return key;
    } else if (rawBytes == null) {
      return StringData.fromString(RecordSplitter.decode(key, rawCharset));
    } else if (key.length != rawBytes) {
      throw new BadRecord("has %d bytes in place of %d".formatted(key.length, rawBytes));
    }
    BigInteger number = new BigInteger(littleEndian ? TextValues.reversed(key) : key);
    return TextValues.parse(number.toString(), column(0));
  }

  private static boolean isObject(byte[] key) {
    int at = 1;
    while (at < key.length && Character.isWhitespace(key[at])) {
      at++;
    }
    return at < key.length && key[0] == '{' && key[at] == '"';
  }

  private Column column(int field) {
    return schema.columns().get(positions[field]);
  }
}
