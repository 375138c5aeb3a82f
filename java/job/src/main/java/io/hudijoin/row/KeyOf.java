package io.hudijoin.row;

import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;

/** The primary key of a row, as a row. */
public final class KeyOf implements KeySelector<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final Schema schema;

  private transient Rows rows;
  private transient Rows keys;
  private transient int[] positions;

  public KeyOf(Schema schema) {
    this.schema = schema;
  }

  public TypeInformation<RowData> type() {
    return schema.keeping(List.of()).rowType();
  }

  @Override
  public RowData getKey(RowData row) {
    if (rows == null) {
      rows = new Rows(schema.columns());
      keys = new Rows(schema.keeping(List.of()).columns());
      positions = schema.positions(schema.key());
    }
    return keys.row(rows.get(row, positions), false);
  }
}
