package io.hudijoin.source.kafka.format;

import io.hudijoin.plan.Node;
import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import io.hudijoin.source.kafka.Received;
import io.hudijoin.source.kafka.versions.PartitionHistory;
import io.hudijoin.source.kafka.versions.Placeholder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.MissingNode;

/**
 * Debezium's change events, with or without their schema. Flink's debezium-json stops at an update
 * with no before-image, and reads none of Debezium's encoded values.
 */
final class Debezium implements Envelope {
  /** The zero of each type, which Debezium gives a NOT NULL column that the log does not hold. */
  private static final Pattern ZERO =
      Pattern.compile(
          "|false|0(\\.0*)?|AA==|\\{}|\\[]|\\{\"scale\":0,\"value\":\"AA==\"}"
              + "|(1970-01-01)?T?(00:00(:00(\\.0*)?)?)?Z?");

  private final Schema schema;
  private final String orderBy;
  private final DebeziumValues values;
  private final Placeholder placeholder;
  private final ChangeLogStatements statements;
  private Map<String, JsonNode> described;

  Debezium(Node.KafkaScan scan, FormatOptions options) {
    // Each message shows whether it has one.
    options.flag("schema-include");
    schema = scan.schema();
    orderBy = scan.topic().orderBy();
    values = new DebeziumValues(scan, options);
    placeholder = new Placeholder(options);
    statements = new ChangeLogStatements(scan, any -> true, any -> true);
  }

  @Override
  public List<Change> open(Received record, PartitionHistory history) {
    List<Change> changes = new ArrayList<>();
    for (JsonNode message : JsonTree.messages(record.value())) {
      if (message.isNull() || message.size() == 2 && message.path("payload").isNull()) {
        // Kafka Connect's converter has written tombstones so.
        return null;
      }
      described = DebeziumValues.columns(message.path("schema"));
      JsonNode event = message.hasNonNull("payload") ? message.get("payload") : message;
      switch (JsonTree.text(event.path("op"))) {
        case "c" -> changes.add(upsert(Action.INSERT, event, record.key()));
        case "r", "u" -> changes.add(upsert(Action.UPSERT, event, record.key()));
        case "d" -> changes.add(delete(event, record.key()));
        case "m" -> {}
        case "t" -> throw new BadRecord("is a truncate, which does not say what rows it deletes");
        default -> requireHarmlessDdl(event);
      }
    }
    return changes;
  }

  @Override
  public Object keyValue(JsonNode value, JsonNode field, Column column) {
    return values.parse(value, field, column);
  }

  private Change upsert(Action action, JsonNode event, byte[] recordKey) {
    JsonNode after = event.path("after");
    JsonNode before = event.path("before");
    if (!after.isObject()) {
      throw new BadRecord("has no after image");
    }
    Object[] row = schema.columns().stream().map(each -> newValue(before, after, each)).toArray();
    boolean updates = JsonTree.text(event.path("op")).equals("u") && holdsKey(before, recordKey);
    return new Change(action, row, updates ? only(before, schema.key()) : null);
  }

  private Object newValue(JsonNode before, JsonNode after, Column column) {
    if (!isPlaceholder(after, column.name())) {
      return value(after, column);
    } else if (!isFiller(before, column.name())) {
      return new Unchanged(value(before, column), null);
    }
    String cause =
        "has Debezium's placeholder in the column %s, and the job does not know the value that it"
            + " stands for. A --rebuild finds it if an earlier record of the key has it."
            + " With REPLICA IDENTITY FULL, Debezium sends whole rows";
    return new Unchanged(null, cause.formatted(column.name()));
  }

  private Change delete(JsonNode event, byte[] recordKey) {
    JsonNode before = event.path("before");
    String connector = JsonTree.text(event.path("source").path("connector"));
    if (!holdsKey(before, recordKey)) {
      return new Change(Action.KEY_ONLY_DELETE, null, null);
    } else if (orderBy == null || !isKey(orderBy) && lacks(before, orderBy, connector)) {
      return new Change(Action.KEY_ONLY_DELETE, only(before, schema.key()), null);
    }
    // A filler can be any default of the column, which a message with no schema does not tell.
    boolean doubtful =
        connector.equals("postgresql")
            && described.isEmpty()
            && names(before).anyMatch(name -> isFiller(before, name) && !isKey(name));
    List<String> read = Stream.concat(schema.key().stream(), Stream.of(orderBy)).toList();
    return new Change(doubtful ? Action.KEY_ONLY_DELETE : Action.DELETE, only(before, read), null);
  }

  /** MySQL's log has whole rows, in which a zero is a zero. */
  private boolean lacks(JsonNode image, String name, String connector) {
    return List.of("mysql", "mariadb").contains(connector)
        ? !image.hasNonNull(name)
        : isFiller(image, name);
  }

  /**
   * An image may hold just the source's own key, which is in the record's key. Where the job's key
   * is another, the image then has fillers for it.
   */
  private boolean holdsKey(JsonNode image, byte[] recordKey) {
    if (schema.key().stream()
        .anyMatch(name -> !image.hasNonNull(name) || isPlaceholder(image, name))) {
      return false;
    } else if (schema.key().stream().noneMatch(name -> isFiller(image, name))) {
      return true;
    }
    JsonNode own = KeyFormat.object(recordKey);
    return own.isEmpty()
        || schema.key().stream().allMatch(own::has)
        || names(image).anyMatch(name -> !own.has(name) && !isFiller(image, name));
  }

  private void requireHarmlessDdl(JsonNode event) {
    if (!event.hasNonNull("ddl")) {
      throw new BadRecord("is no Debezium change event, since it has no known op");
    }
    // A snapshot starts by dropping each table from the history of schemas.
    if (List.of("", "false").contains(JsonTree.text(event.path("source").path("snapshot")))) {
      statements.requireHarmless(JsonTree.text(event.get("ddl")), "", Map.of());
    }
  }

  private Object[] only(JsonNode image, List<String> wanted) {
    return schema.columns().stream()
        .map(column -> wanted.contains(column.name()) ? value(image, column) : null)
        .toArray();
  }

  private Object value(JsonNode image, Column column) {
    JsonNode value = image.path(column.name());
    return JsonTree.isNull(value) ? null : values.parse(value, field(column.name()), column);
  }

  private boolean isKey(String name) {
    return schema.key().contains(name);
  }

  private boolean isPlaceholder(JsonNode image, String name) {
    return placeholder.is(JsonTree.text(image.path(name)));
  }

  /** Whether a before-image may hold this in place of a value that the log lacks. */
  private boolean isFiller(JsonNode image, String name) {
    String text = JsonTree.text(image.path(name));
    return ZERO.matcher(text).matches()
        || placeholder.is(text)
        || text.equals(JsonTree.text(field(name).path("default")));
  }

  private JsonNode field(String name) {
    return described.getOrDefault(name, MissingNode.getInstance());
  }

  private static Stream<String> names(JsonNode image) {
    return image.properties().stream().map(Map.Entry::getKey);
  }
}
