package io.hudijoin.row;

import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;

/** The primary key of a row, as a row. */
public final class KeyOf implements KeySelector<RowData, RowData> {
  private static final int SHOWN_CHARACTERS = 60;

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
    return keys.view(bytes(row));
  }

  public byte[] bytes(RowData row) {
    return keys.pack(rows.get(row, positions), false);
  }

  public String hex(RowData row) {
    return HexFormat.of().formatHex(bytes(row));
  }

  /** Its values, for a person to read. */
  public String shown(RowData row) {
    StringJoiner values = new StringJoiner(", ");
    for (int i = 0; i < positions.length; i++) {
      Object value = rows.get(row, positions[i]);
      boolean isDay = value != null && key.columns().get(i).kind() == Kind.DATE;
      values.add(shown(isDay ? LocalDate.ofEpochDay((Integer) value) : value));
    }
    return values.toString();
  }

  /** Any value, cut short and without control characters. */
  public static String shown(Object value) {
    String text =
        value instanceof byte[] bytes
            ? "0x" + HexFormat.of().formatHex(bytes)
            : String.valueOf(value).replaceAll("\\p{Cntrl}", " ");
    return text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text;
  }
}
