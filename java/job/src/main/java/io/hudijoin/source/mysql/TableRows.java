package io.hudijoin.source.mysql;

import io.hudijoin.source.mysql.cascade.CascadeGraph;
import io.hudijoin.source.mysql.cascade.Message;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import io.hudijoin.source.mysql.values.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Turns the rows of one MySQL table into what its source puts out. Not thread-safe. */
public final class TableRows {
  private static final Captured IN_SNAPSHOT = new Captured(0, null);

  private final List<StreamRows> streams;
  private final List<UsedColumn> columns;
  private final Map<String, Integer> positions = new HashMap<>();
  private final int[] key;

  /** The table's place in the snapshot's graph of cascades, or -1 if it is no child there. */
  private final int child;

  private TableRows(TableName table, List<UsedColumn> columns, int child, Selection selection) {
    this.columns = columns;
    this.child = child;
    streams = StreamRows.of(table, selection);
    for (int i = 0; i < columns.size(); i++) {
      positions.put(columns.get(i).name(), i);
    }
    key = selection.key(table).stream().mapToInt(positions::get).toArray();
  }

  /** For rows with the columns of {@link Selection#inSnapshot}. */
  public static TableRows ofSnapshot(TableName named, Selection selection) {
    TableName table = selection.canonical(named);
    CascadeGraph graph = selection.snapshotGraph();
    int child = graph.hasChild(table) ? graph.indexOf(table) : -1;
    return new TableRows(table, selection.inSnapshot(table), child, selection);
  }

  /** For rows with the columns of {@link Selection#used}. */
  public static TableRows ofBinlog(TableName named, Selection selection) {
    TableName table = selection.canonical(named);
    return new TableRows(table, selection.used(table), -1, selection);
  }

  /** A row of the snapshot. That of a child goes through the cascades. */
  public void read(Object[] row, Consumer<Captured> out) {
    if (child >= 0) {
      out.accept(IN_SNAPSHOT.forCascades(Message.read(child, Values.canonical(row, columns))));
    } else {
      put(row, false, StreamRows.UNTIMED, IN_SNAPSHOT, out);
    }
  }

  /**
   * A change of the key becomes a delete and an upsert.
   *
   * @param before null for an insert
   * @param after null for a delete
   */
  public void changed(
      Object[] before, Object[] after, long millis, Captured place, Consumer<Captured> out) {
    if (before != null && (after == null || !sameKey(before, after))) {
      put(before, true, millis, place, out);
    }
    if (after != null) {
      put(after, false, millis, place, out);
    }
  }

  private boolean sameKey(Object[] before, Object[] after) {
    for (int position : key) {
      if (!Objects.deepEquals(before[position], after[position])) {
        return false;
      }
    }
    return true;
  }

  private void put(
      Object[] row, boolean delete, long millis, Captured place, Consumer<Captured> out) {
    for (StreamRows stream : streams) {
      stream.put(
          name -> row[positions.get(name)],
          delete,
          millis,
          (packed, number) -> out.accept(place.with(number, packed)));
    }
  }
}
