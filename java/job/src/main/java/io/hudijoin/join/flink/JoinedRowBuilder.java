package io.hudijoin.join.flink;

import io.hudijoin.join.JoinedChange;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/** Turns the parts of a joined row into a row of the join's schema. */
public final class JoinedRowBuilder implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Schema schema;
  private final List<List<Column>> parts;
  private transient Tools tools;

  private record Tools(Rows wide, int key, List<Rows> parts, int[][] positions) {}

  JoinedRowBuilder(Schema schema, List<InputProjection> inputs) {
    this.schema = schema;
    parts = inputs.stream().map(InputProjection::taken).toList();
  }

  public Schema schema() {
    return schema;
  }

  public RowData row(JoinedChange change) {
    if (tools == null) {
      tools = open();
    }
    Object[] values = new Object[schema.columns().size()];
    if (change.key() != null) {
      values[tools.key] = StringData.fromString(change.key());
    }
    for (int part = 0; part < change.parts().length; part++) {
      if (change.parts()[part] != null) {
        tools.parts.get(part).unpack(change.parts()[part], values, tools.positions[part]);
      }
    }
    return tools.wide.row(values, change.delete());
  }

  private Tools open() {
    return new Tools(
        new Rows(schema.columns()),
        schema.positions(schema.key())[0],
        parts.stream().map(Rows::new).toList(),
        parts.stream()
            .map(part -> schema.positions(part.stream().map(Column::name).toList()))
            .toArray(int[][]::new));
  }
}
