package io.hudijoin.source.mysql;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.progress.HeldRow;
import io.hudijoin.row.Column;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Rows;
import io.hudijoin.row.ZeroDate;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import io.hudijoin.source.mysql.values.Values;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/** Makes the rows of a stream from those of one MySQL table that feeds it. */
public final class StreamRows {
  /** The time of a row that was read by a query. */
  public static final long UNTIMED = 0;

  private static final int MOST_ROW_MEGABYTES = 64;

  /**
   * In place of a change that cannot be packed.
   *
   * @param id that of {@link KeyOf#hex}, unless the key itself cannot be packed
   * @param row null if the row has been deleted
   */
  record Held(int stream, String id, HeldRow row) {
    static Held of(byte[] bytes) {
      return Json.parse(new String(bytes, StandardCharsets.UTF_8), Held.class);
    }

    byte[] bytes() {
      return Json.print(this).getBytes(StandardCharsets.UTF_8);
    }
  }

  private final int number;
  private final TableName table;
  private final CapturedTable stream;
  private final int[] positions;
  private final List<String> keyColumns;
  private final int[] keyPositions;
  private final Rows rows;
  private final Object[] blank;
  private final int[] timePositions;

  private StreamRows(int number, TableName table, Selection selection) {

    this.number = number;
    this.table = table;
    stream = selection.spec().tables().get(number);
    positions = stream.schema().positions(stream.used().stream().map(UsedColumn::name).toList());
    keyColumns = stream.key();
    keyPositions = stream.schema().positions(keyColumns);
    rows = new Rows(stream.schema().columns());
    blank = new Object[stream.schema().columns().size()];
    if (stream.shardColumn() != null) {
      blank[stream.schema().names().indexOf(stream.shardColumn())] =
          StringData.fromString(table.toString());
    }
    Map<String, String> names =
        Map.of(FromMySql.DATABASE_NAME, table.database(), FromMySql.TABLE_NAME, table.table());
    List<String> times = new ArrayList<>();
    stream
        .metadata()
        .forEach(
            (column, what) -> {
              if (what.equals(FromMySql.OP_TS)) {
                times.add(column);
              } else {
                blank[stream.schema().names().indexOf(column)] =
                    StringData.fromString(names.get(what));
              }
            });
    timePositions = stream.schema().positions(times);
  }

  /** One for each stream that a table feeds. */
  public static List<StreamRows> of(TableName table, Selection selection) {
    return selection
        .streams(table)
        .mapToObj(number -> new StreamRows(number, table, selection))
        .toList();
  }

  /**
   * Puts out a change with the number of its stream, or else a {@link Held} in its place.
   *
   * @param image gives the value of each column in the form that {@link Values} takes
   * @param millis when the binlog says that it was made, or {@link #UNTIMED}
   */
  public void put(
      Function<String, Object> image, boolean delete, long millis, ObjIntConsumer<byte[]> out) {
    byte[] row;
    try {
      row = pack(image, positions, delete, millis);
    } catch (Refusal why) {
      putBad(image, delete ? null : HeldRow.of(values(image), why), out);
      return;
    }
    out.accept(row, number);
  }

  /** A delete needs only its key. A row whose very key is bad has never been in a table. */
  private void putBad(Function<String, Object> image, HeldRow row, ObjIntConsumer<byte[]> out) {
    byte[] delete;
    try {
      delete = pack(image, keyPositions, true, UNTIMED);
    } catch (Refusal ofTheKey) {
      String id = Arrays.deepToString(keyColumns.stream().map(image).toArray());
      out.accept(new Held(number, table + id, row).bytes(), Captured.HELD);
      return;
    }
    if (row == null) {
      out.accept(delete, number);
    } else {
      String id = new KeyOf(stream.schema()).hex(rows.view(delete));
      out.accept(new Held(number, id, row).bytes(), Captured.HELD);
    }
  }

  private byte[] pack(Function<String, Object> image, int[] wanted, boolean delete, long millis) {
    Object[] values = blank.clone();
    for (int position : timePositions) {
      values[position] = millis == UNTIMED ? null : TimestampData.fromEpochMillis(millis);
    }
    for (int position : wanted) {
      Column column = stream.schema().columns().get(position);
      Object value = image.apply(column.name());
      try {
        values[position] = value == null ? null : Values.convert(value, column);
      } catch (DateTimeException e) {
        throw unreadable(image, column, "which is no date");
      } catch (RuntimeException e) {
        throw unreadable(image, column, "which is no " + column.kind());
      }
      if ((value == null ? stream.declaredKey() : ZeroDate.of(values[position], column) != null)
          && stream.key().contains(column.name())) {
        throw unreadable(image, column, "which a key cannot hold");
      }
    }
    byte[] row = rows.pack(values, delete);
    if (row.length > MOST_ROW_MEGABYTES << 20) {
      throw Cause.BAD_ROW.refusal(
          "The row %s of %s has %,d bytes, and the limit is %d MiB."
              .formatted(key(image), table, row.length, MOST_ROW_MEGABYTES),
          "shorten it, or leave its large columns out with select().");
    }
    return row;
  }

  private Refusal unreadable(Function<String, Object> image, Column column, String why) {
    return Cause.BAD_ROW.refusal(
        "Column %s of %s is %s in the row %s, %s."
            .formatted(
                column.name(), table, KeyOf.shown(image.apply(column.name())), key(image), why),
        "correct it in MySQL, or leave the column out with select().");
  }

  private String key(Function<String, Object> image) {
    return keyColumns.stream()
        .map(name -> name + "=" + KeyOf.shown(image.apply(name)))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private String values(Function<String, Object> image) {
    return keyColumns.stream().map(image).map(KeyOf::shown).collect(Collectors.joining(", "));
  }
}
