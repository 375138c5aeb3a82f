package io.hudijoin.kafka;

import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.RowType;

/** Canal's flat messages. Flink's canal-json stops at an ALTER, so this uses Flink's json. */
final class Canal implements Envelope {
  private static final int TYPE = 0;
  private static final int DATABASE = 1;
  private static final int TABLE = 2;
  private static final int DATA = 3;
  private static final int OLD = 4;
  private static final Set<String> LEAVE_ROWS_ALONE =
      Set.of(
          "CREATE",
          "ALTER",
          "QUERY",
          "RENAME",
          "CINDEX",
          "DINDEX",
          "GTID",
          "MHEARTBEAT",
          "XACOMMIT",
          "XAROLLBACK");

  private final List<Column> columns;
  private final Syntax syntax;
  private final Predicate<String> databases;
  private final Predicate<String> tables;

  Canal(Schema schema, FormatOptions options) {
    columns = schema.columns();
    databases = options.pattern("database.include");
    tables = options.pattern("table.include");
    List<RowType.RowField> fields =
        new ArrayList<>(Syntax.texts(List.of("type", "database", "table")).getFields());
    for (String name : List.of("data", "old")) {
      fields.add(new RowType.RowField(name, new ArrayType(Syntax.texts(schema.names()))));
    }
    syntax = Syntax.json(new RowType(fields), false);
  }

  @Override
  public List<Change> open(byte[] value) {
    List<Change> changes = new ArrayList<>();
    for (RowData message : value == null ? List.<RowData>of() : syntax.parse(value)) {
      String type = Envelope.text(message, TYPE);
      if (type.isEmpty()) {
        throw new BadRecord("is no Canal message, since it has no type");
      } else if (databases.test(Envelope.text(message, DATABASE))
          && tables.test(Envelope.text(message, TABLE))
          && !LEAVE_ROWS_ALONE.contains(type)) {
        read(message, type, changes);
      }
    }
    return changes;
  }

  private void read(RowData message, String type, List<Change> to) {
    if (!Set.of("INSERT", "UPDATE", "DELETE").contains(type) || message.isNullAt(DATA)) {
      throw new BadRecord("is Canal's " + type + ", which does not say what rows it changes");
    }
    for (int i = 0; i < message.getArray(DATA).size(); i++) {
      Object[] row = row(message, DATA, i);
      to.add(type.equals("DELETE") ? new Change(row, null) : new Change(row(message, OLD, i), row));
    }
  }

  private Object[] row(RowData message, int field, int index) {
    ArrayData rows = message.isNullAt(field) ? null : message.getArray(field);
    return rows == null || index >= rows.size() || rows.isNullAt(index)
        ? null
        : Envelope.values(
            rows.getRow(index, columns.size()),
            (text, i) -> TextValues.parse(text, columns.get(i)));
  }
}
