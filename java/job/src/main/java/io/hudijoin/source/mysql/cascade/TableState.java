package io.hudijoin.source.mysql.cascade;

import io.hudijoin.row.Rows;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Table;
import io.hudijoin.source.mysql.table.Reachable;
import io.hudijoin.source.mysql.table.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A table of the {@link CascadeGraph}. A child keeps its rows by key, and by each foreign key. */
final class TableState {
  final Table table;
  final List<Constraint> toParents = new ArrayList<>();
  final List<Constraint> toChildren = new ArrayList<>();
  private final Downstream downstream;
  private final int[] key;
  private Space rows;

  /** The keys of its rows, by {@link Constraint#group}. */
  Sets index;

  TableState(Table table, Downstream downstream) {
    this.table = table;
    this.downstream = downstream;
    key = table.positions(table.key());
  }

  void keepIn(Space rowSpace, Space indexSpace) {
    rows = rowSpace;
    index = new Sets(indexSpace);
  }

  TableName name() {
    return table.name();
  }

  boolean isChild() {
    return !toParents.isEmpty();
  }

  /** All that its saved rows depend on. */
  String shape() {
    return table.columns().stream()
            .map(each -> each.name() + " " + each.kind() + " " + each.collation())
            .toList()
        + " key "
        + table.key()
        + (table.decoded() ? "" : " unseen")
        + toParents.stream().map(Constraint::shape).toList();
  }

  /** Itself, and each table that a change of it can reach. */
  Set<TableState> withDescendants() {
    return Reachable.from(
        Stream.of(this), state -> state.toChildren.stream().map(key -> key.child));
  }

  byte[] keyOf(Object[] row) {
    return Cells.encode(Rows.pick(row, key));
  }

  /** Deletes a key that the job may hold, unless the state has it. */
  void deleteUnseen(byte[] keyBytes) {
    if (table.read() && get(keyBytes) == null) {
      downstream.emit(table, rowOf(keyBytes), true);
    }
  }

  private Object[] rowOf(byte[] keyBytes) {
    Object[] values = Cells.decode(keyBytes);
    Object[] row = new Object[table.columns().size()];
    for (int i = 0; i < key.length; i++) {
      row[key[i]] = values[i];
    }
    return row;
  }

  Object[] get(byte[] keyBytes) {
    return Cells.decode(rows.get(keyBytes));
  }

  /**
   * Keeps a row, and passes it on if the job reads this table. {@code held} is what {@link #get}
   * gives. A null row is a delete.
   */
  void replace(byte[] keyBytes, Object[] held, Object[] row) {
    for (Constraint constraint : toParents) {
      byte[] was = constraint.group(constraint.ofChild(held));
      byte[] now = constraint.group(constraint.ofChild(row));
      if (!Arrays.equals(was, now)) {
        if (was != null) {
          index.remove(was, keyBytes);
        }
        if (now != null) {
          index.append(now, keyBytes);
        }
      }
    }
    rows.put(keyBytes, Cells.encode(row));
    if (table.read()) {
      downstream.emit(table, row == null ? rowOf(keyBytes) : row, row == null);
    }
  }
}
