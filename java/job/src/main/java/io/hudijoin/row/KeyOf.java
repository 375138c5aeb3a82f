package io.hudijoin.row;

import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;

/** The primary key of a row, as a row. */
public final class KeyOf implements KeySelector<RowData, RowData> {
  private final Schema key;
  private final Rows rows;
  private final Rows keys;
  private final int[] positions;

  public KeyOf(Schema schema) {
    key = schema.keeping(List.of());
    rows = new Rows(schema.columns());
    keys = new Rows(key.columns());
    positions = schema.positions(schema.key());
  }

  public TypeInformation<RowData> type() {
    return key.rowType();
  }

  @Override
  public RowData getKey(RowData row) {
    return keys.row(rows.get(row, positions), false);
  }
}
