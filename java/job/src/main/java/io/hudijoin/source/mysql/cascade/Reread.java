package io.hudijoin.source.mysql.cascade;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Settles {@link Doubts} by reading the rows concerned from one view of MySQL. It runs when the
 * binlog has been read to the view's end, so the rows are those of that place, and replay can go on
 * from them. That fails only for a cascade that the view may or may not have: its doubts stay.
 *
 * @param undecided takes what happens between the view's two positions
 */
record Reread(Database.View view, Doubts due, Doubts undecided) {
  private static final int VALUES_A_QUERY = 256;

  void run(Collection<TableState> tables) {
    List<Constraint> constraints =
        tables.stream()
            .filter(state -> due.reached().contains(state.name()))
            .flatMap(state -> state.toParents.stream())
            .toList();
    for (boolean more = true; more; ) {
      more = false;
      for (Constraint constraint : constraints) {
        List<Object[]> values = due.take(constraint, VALUES_A_QUERY);
        if (!values.isEmpty()) {
          readChildren(constraint, values);
          more = true;
        }
      }
    }
  }

  /** Those that the state has under the values, and then those that MySQL has. */
  private void readChildren(Constraint constraint, List<Object[]> values) {
    Map<ByteBuffer, Object[]> keys = new HashMap<>();
    for (Object[] value : values) {
      constraint.forEachChild(
          value,
          key -> {
            keys.put(ByteBuffer.wrap(key), Cells.decode(key));
            if (keys.size() == VALUES_A_QUERY) {
              readKeys(constraint, keys);
            }
          });
    }
    readKeys(constraint, keys);
    view.select(
        constraint.child.table,
        constraint.reference.compared(),
        values.stream().map(constraint::compared).toList(),
        row -> take(constraint, constraint.child.keyOf(row), row));
  }

  /** Leaves the map empty. */
  private void readKeys(Constraint constraint, Map<ByteBuffer, Object[]> keys) {
    if (!keys.isEmpty()) {
      view.select(
          constraint.child.table,
          constraint.child.table.key(),
          new ArrayList<>(keys.values()),
          row -> {
            byte[] key = constraint.child.keyOf(row);
            if (keys.remove(ByteBuffer.wrap(key)) != null) {
              take(constraint, key, row);
            }
          });
      keys.keySet().forEach(gone -> take(constraint, gone.array(), null));
      keys.clear();
    }
  }

  private void take(Constraint constraint, byte[] key, Object[] row) {
    TableState table = constraint.child;
    Object[] held = table.get(key);
    boolean stays = !undecided.reached().isEmpty();
    if (undecided.isLogged(table, key)) {
      if (stays) {
        undecided.reach(constraint);
        undecided.suspect(constraint, constraint.ofChild(held));
        undecided.suspect(constraint, constraint.ofChild(row));
      }
      return;
    }
    for (Constraint below : table.toChildren) {
      if (below.passesUpdatesOn()
          || !Arrays.deepEquals(below.ofParent(held), below.ofParent(row))) {
        due.suspect(below, below.ofParent(held));
        due.suspect(below, below.ofParent(row));
      }
    }
    if (!Arrays.deepEquals(held, row)) {
      table.replace(key, held, row);
      if (stays) {
        undecided.written(table, held, row, false);
      }
    }
  }
}
