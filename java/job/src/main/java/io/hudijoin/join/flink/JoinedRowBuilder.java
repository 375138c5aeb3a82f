package io.hudijoin.join.flink;

import io.hudijoin.join.JoinedChange;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.Schema;
import io.hudijoin.row.Splice;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/** Turns the parts of a joined row into a row of the join's schema. */
record JoinedRowBuilder(Schema schema, Splice plain, Splice keyed, Rows key)
    implements Serializable {
  static JoinedRowBuilder of(Schema schema, List<InputProjection> inputs) {
    List<List<Column>> parts = new ArrayList<>(inputs.stream().map(input -> input.taken).toList());
    Splice plain = new Splice(schema.columns(), parts);
    List<Column> key = List.of(schema.column(schema.key().get(0)));
    parts.add(0, key);
    return new JoinedRowBuilder(schema, plain, new Splice(schema.columns(), parts), new Rows(key));
  }

  RowData row(JoinedChange change) {
    byte[] row =
        change.key() == null
            ? plain.of(change.parts(), change.delete())
            : keyed.of(withKey(change), change.delete());
    return Rows.view(row, schema.columns().size());
  }

  /** A pair makes its own key, which is text. */
  private byte[][] withKey(JoinedChange change) {
    byte[][] parts = new byte[1 + change.parts().length][];
    parts[0] = key.pack(new Object[] {StringData.fromString(change.key())}, false);
    System.arraycopy(change.parts(), 0, parts, 1, change.parts().length);
    return parts;
  }
}
