package io.hudijoin.kafka;

import io.hudijoin.plan.Node;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Debezium's change events, with or without their schema. Flink's debezium-json stops at an update
 * with no before-image, and reads none of Debezium's encoded values, so this uses Flink's json.
 */
final class Debezium implements Envelope {
  private static final int OP = 0;
  private static final int SCHEMA = 1;
  private static final int DDL = 2;
  private static final int BEFORE = 3;
  private static final int AFTER = 4;
  private static final int PAYLOAD = 5;

  private final int width;
  private final Syntax syntax;
  private final DebeziumValues values;

  Debezium(Node.KafkaScan scan, FormatOptions options) {
    // Each message shows whether it has one.
    options.flag("schema-include");
    width = scan.schema().columns().size();
    values = new DebeziumValues(scan, options);
    List<RowType.RowField> fields =
        new ArrayList<>(Syntax.texts(List.of("op", "schema", "ddl")).getFields());
    for (String name : List.of("before", "after")) {
      fields.add(new RowType.RowField(name, Syntax.texts(scan.schema().names())));
    }
    fields.add(new RowType.RowField("payload", new RowType(List.copyOf(fields))));
    syntax = Syntax.json(new RowType(fields), false);
  }

  @Override
  public List<Change> open(byte[] value) {
    List<Change> changes = new ArrayList<>();
    for (RowData message : value == null ? List.<RowData>of() : syntax.parse(value)) {
      values.follow(Envelope.text(message, SCHEMA));
      RowData event = message.isNullAt(PAYLOAD) ? message : message.getRow(PAYLOAD, PAYLOAD);
      switch (Envelope.text(event, OP)) {
        case "r", "c" -> changes.add(new Change(null, row(event, AFTER)));
        case "u" ->
            changes.add(
                new Change(event.isNullAt(BEFORE) ? null : row(event, BEFORE), row(event, AFTER)));
        case "d" -> changes.add(new Change(row(event, BEFORE), null));
        case "m" -> {}
        case "t" -> throw new BadRecord("is a truncate, which does not say what rows it deletes");
        default -> {
          if (event.isNullAt(DDL)) {
            throw new BadRecord("is no Debezium change event, since it has no known op");
          }
        }
      }
    }
    return changes;
  }

  private Object[] row(RowData event, int image) {
    if (event.isNullAt(image)) {
      throw new BadRecord("has no " + (image == BEFORE ? "before" : "after") + " image");
    }
    return Envelope.values(event.getRow(image, width), values::parse);
  }
}
