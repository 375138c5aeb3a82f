package io.hudijoin.source.kafka.format;

import io.hudijoin.plan.Node;
import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import io.hudijoin.source.kafka.Received;
import io.hudijoin.source.kafka.versions.PartitionHistory;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Canal's flat messages. Flink's canal-json stops at an ALTER, and passes over a truncate. */
final class Canal implements Envelope {
  private static final Set<String> OF_ROWS = Set.of("INSERT", "UPDATE", "DELETE");
  private static final Set<String> HARMLESS = Set.of("GTID", "MHEARTBEAT", "XACOMMIT");

  /** Their statement decides. Canal names one's type and table after its first part alone. */
  private static final Set<String> MAYBE_HARMLESS =
      Set.of("CREATE", "ALTER", "QUERY", "CINDEX", "DINDEX");

  private final Schema schema;
  private final List<String> ofDelete;
  private final String orderBy;
  private final Predicate<String> databases;
  private final Predicate<String> tables;
  private final CanalValues values;
  private final ChangeLogStatements statements;

  Canal(Node.KafkaScan scan, FormatOptions options) {
    schema = scan.schema();
    orderBy = scan.topic().orderBy();
    ofDelete = Stream.concat(schema.key().stream(), Stream.ofNullable(orderBy)).toList();
    databases = options.pattern("database.include");
    tables = options.pattern("table.include");
    values = new CanalValues(scan, options);
    statements = new ChangeLogStatements(scan, databases, tables);
  }

  @Override
  public List<Change> open(Received record, PartitionHistory history) {
    List<Change> changes = new ArrayList<>();
    for (JsonNode message : JsonTree.messages(record.value())) {
      String type = JsonTree.text(message.path("type"));
      String database = JsonTree.text(message.path("database"));
      String table = JsonTree.text(message.path("table"));
      boolean ours = databases.test(database) && tables.test(table);
      if (type.isEmpty()) {
        throw new BadRecord("is no Canal message, since it has no type");
      } else if (OF_ROWS.contains(type) && message.path("data").isArray()) {
        if (ours) {
          read(message, type, history, changes);
        }
      } else if (!HARMLESS.contains(type)) {
        String sql = JsonTree.text(message.path("sql"));
        // With binlog_rows_query_log_events, a write's text comes ahead of its rows.
        boolean echo = type.equals("QUERY") && !message.path("isDdl").asBoolean();
        // A rollback names no table. The rows that it undoes have been sent.
        boolean anyTable = table.isEmpty() && (sql.isEmpty() || type.equals("XAROLLBACK"));
        if (!MAYBE_HARMLESS.contains(type) && (ours || anyTable)) {
          throw new BadRecord("is Canal's " + type + ", which does not say what rows it changes");
        } else if (!echo || !ChangeLogStatements.isWrite(sql)) {
          statements.requireHarmless(sql, database, history.types);
        }
      }
    }
    return changes;
  }

  @Override
  public Object keyValue(JsonNode value, JsonNode field, Column column) {
    return values.parse(JsonTree.text(value), "", column);
  }

  private void read(JsonNode message, String type, PartitionHistory history, List<Change> to) {
    JsonNode types = message.path("mysqlType");
    for (String name : schema.names()) {
      if (types.hasNonNull(name)) {
        history.types.put(name, types.get(name).asText());
      }
    }
    for (int i = 0; i < message.get("data").size(); i++) {
      JsonNode data = message.get("data").get(i);
      if (!data.isObject()) {
        throw new BadRecord("has null in place of a row");
      }
      Object[] row = row(data, types, type.equals("DELETE") ? ofDelete : schema.names());
      if (type.equals("INSERT")) {
        to.add(new Change(Action.INSERT, row, null));
      } else if (type.equals("DELETE")) {
        boolean ordered = orderBy != null && row[schema.names().indexOf(orderBy)] != null;
        to.add(new Change(ordered ? Action.DELETE : Action.KEY_ONLY_DELETE, row, null));
      } else {
        markOmitted(row, data, history);
        Object[] old = row(message.path("old").path(i), types, schema.key());
        to.add(new Change(Action.UPSERT, row, old));
      }
    }
  }

  /** With binlog_row_image=NOBLOB, an update leaves out the large columns that it leaves alone. */
  private void markOmitted(Object[] row, JsonNode data, PartitionHistory history) {
    for (int i = 0; i < row.length; i++) {
      String name = schema.columns().get(i).name();
      if (!data.has(name) && !ofDelete.contains(name)) {
        String cause =
            "leaves out the column %s, and the job does not know its value. Set binlog_row_image=FULL"
                .formatted(name);
        row[i] = new Unchanged(null, history.types.containsKey(name) ? cause : null);
      }
    }
  }

  private Object[] row(JsonNode image, JsonNode types, List<String> wanted) {
    Object[] row = new Object[schema.columns().size()];
    for (int i = 0; i < row.length; i++) {
      Column column = schema.columns().get(i);
      if (image.hasNonNull(column.name()) && wanted.contains(column.name())) {
        String type = JsonTree.text(types.path(column.name()));
        row[i] = values.parse(JsonTree.text(image.get(column.name())), type, column);
      }
    }
    return row;
  }
}
