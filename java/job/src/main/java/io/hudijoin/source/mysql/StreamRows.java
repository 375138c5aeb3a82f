package io.hudijoin.source.mysql;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.row.Column;
import io.hudijoin.row.Rows;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.source.mysql.table.AffectedTables;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import io.hudijoin.source.mysql.values.Values;
import java.time.DateTimeException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.table.data.StringData;

/** Makes the rows of a stream from those of one MySQL table that feeds it. */
public final class StreamRows {
  private static final int MOST_ROW_MEGABYTES = 64;
  private static final int SHOWN_CHARACTERS = 60;

  private final AffectedTables affected;
  private final int number;
  private final TableName table;
  private final CapturedTable stream;
  private final int[] positions;
  private final Rows rows;
  private final Object[] blank;

  private StreamRows(int number, TableName table, Selection selection) {
    affected = selection.affected(List.of(table));
    this.number = number;
    this.table = table;
    stream = selection.spec().tables().get(number);
    positions = stream.schema().positions(stream.used().stream().map(UsedColumn::name).toList());
    rows = new Rows(stream.schema().columns());
    blank = new Object[stream.schema().columns().size()];
    if (stream.shardColumn() != null) {
      blank[stream.schema().names().indexOf(stream.shardColumn())] =
          StringData.fromString(table.toString());
    }
  }

  /** One for each stream that a table feeds. */
  public static List<StreamRows> of(TableName table, Selection selection) {
    return selection
        .streams(table)
        .mapToObj(number -> new StreamRows(number, table, selection))
        .toList();
  }

  public int number() {
    return number;
  }

  /** {@code image} gives the value of each column in the form of a {@code DebeziumTableStub}. */
  public byte[] pack(Function<String, Object> image, boolean delete) {
    Object[] values = blank.clone();
    for (int position : positions) {
      Column column = stream.schema().columns().get(position);
      Object value = image.apply(column.name());
      try {
        values[position] = value == null ? null : Values.convert(value, column);
      } catch (DateTimeException e) {
        throw unreadable(image, column, "which is no date");
      } catch (RuntimeException e) {
        throw unreadable(image, column, "which is no " + column.kind());
      }
      if (ZeroDate.of(values[position], column) != null && stream.key().contains(column.name())) {
        throw unreadable(image, column, "which a key cannot hold");
      }
    }
    byte[] row = rows.pack(values, delete);
    if (row.length > MOST_ROW_MEGABYTES << 20) {
      throw affected.refusal(
          Cause.BAD_ROW,
          "The row %s of %s has %,d bytes, and the limit is %d MiB."
              .formatted(key(image), table, row.length, MOST_ROW_MEGABYTES),
          "leave its large columns out with select(), or shorten it. Then ");
    }
    return row;
  }

  private Refusal unreadable(Function<String, Object> image, Column column, String why) {
    return affected.refusal(
        Cause.BAD_ROW,
        "Column %s of %s is %s in the row %s, %s."
            .formatted(column.name(), table, shown(image, column.name()), key(image), why),
        "correct it in MySQL, or leave the column out with select(). Then ");
  }

  private String key(Function<String, Object> image) {
    return stream.key().stream()
        .map(name -> name + "=" + shown(image, name))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private static String shown(Function<String, Object> image, String column) {
    String text =
        image.apply(column) instanceof byte[] bytes
            ? "0x" + HexFormat.of().formatHex(bytes)
            : String.valueOf(image.apply(column)).replaceAll("\\p{Cntrl}", " ");
    return text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text;
  }
}
