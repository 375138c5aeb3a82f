package io.hudijoin.join.flink;

import io.hudijoin.join.JoinedChange;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/** Turns the parts of a joined row into a row of the join's schema. */
record JoinedRowBuilder(Schema schema, Rows rows, int key, List<Part> parts)
    implements Serializable {
  /** The columns that one input gives, and their positions in the joined row. */
  record Part(Rows rows, int[] positions) implements Serializable {}

  static JoinedRowBuilder of(Schema schema, List<InputProjection> inputs) {
    List<Part> parts = new ArrayList<>();
    for (InputProjection input : inputs) {
      List<String> names = input.taken.stream().map(Column::name).toList();
      parts.add(new Part(new Rows(input.taken), schema.positions(names)));
    }
    int key = schema.positions(schema.key())[0];
    return new JoinedRowBuilder(schema, new Rows(schema.columns()), key, parts);
  }

  RowData row(JoinedChange change) {
    Object[] values = new Object[schema.columns().size()];
    if (change.key() != null) {
      values[key] = StringData.fromString(change.key());
    }
    for (int i = 0; i < change.parts().length; i++) {
      if (change.parts()[i] != null) {
        parts.get(i).rows.unpack(change.parts()[i], values, parts.get(i).positions);
      }
    }
    return rows.row(values, change.delete());
  }
}
