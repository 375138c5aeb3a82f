package io.hudijoin.mysql.cascade;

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
 */
final class Reread {
  private static final int VALUES_A_QUERY = 256;

  private final Database.View view;
  private final Doubts due;
  private final Doubts undecided;
  private final Downstream downstream;

  /** {@code undecided} takes what happens between the view's two positions. */
  Reread(Database.View view, Doubts due, Doubts undecided, Downstream downstream) {
    this.view = view;
    this.due = due;
    this.undecided = undecided;
    this.downstream = downstream;
  }

  void run(Collection<Member> members) {
    List<Link> links =
        members.stream()
            .filter(member -> due.reached().contains(member.name()))
            .flatMap(member -> member.toParents.stream())
            .toList();
    for (boolean more = true; more; ) {
      more = false;
      for (Link link : links) {
        List<Object[]> values = due.take(link, VALUES_A_QUERY);
        if (!values.isEmpty()) {
          readChildren(link, values);
          more = true;
        }
      }
    }
  }

  /** Those that the state has under the values, and then those that MySQL has. */
  private void readChildren(Link link, List<Object[]> values) {
    Map<ByteBuffer, Object[]> keys = new HashMap<>();
    for (Object[] value : values) {
      link.forEachChild(
          value,
          key -> {
            keys.put(ByteBuffer.wrap(key), Cells.decode(key));
            if (keys.size() == VALUES_A_QUERY) {
              readKeys(link, keys);
            }
          });
    }
    readKeys(link, keys);
    List<String> columns = link.reference.compared();
    int[] compared = columns.stream().mapToInt(link.reference.columns()::indexOf).toArray();
    view.select(
        link.child.table,
        columns,
        values.stream().map(value -> Cells.pick(value, compared)).toList(),
        row -> take(link, link.child.keyOf(row), row));
  }

  /** Leaves the map empty. */
  private void readKeys(Link link, Map<ByteBuffer, Object[]> keys) {
    if (!keys.isEmpty()) {
      view.select(
          link.child.table,
          link.child.table.key(),
          new ArrayList<>(keys.values()),
          row -> {
            byte[] key = link.child.keyOf(row);
            if (keys.remove(ByteBuffer.wrap(key)) != null) {
              take(link, key, row);
            }
          });
      keys.keySet().forEach(gone -> take(link, gone.array(), null));
      keys.clear();
    }
  }

  private void take(Link link, byte[] key, Object[] row) {
    Member table = link.child;
    Object[] held = table.get(key);
    boolean stays = !undecided.reached().isEmpty();
    if (undecided.isLogged(table, key)) {
      if (stays) {
        undecided.reach(link);
        undecided.suspect(link, link.ofChild(held));
        undecided.suspect(link, link.ofChild(row));
      }
      return;
    }
    for (Link below : table.toChildren) {
      if (below.passesUpdatesOn()
          || !Arrays.deepEquals(below.ofParent(held), below.ofParent(row))) {
        due.suspect(below, below.ofParent(held));
        due.suspect(below, below.ofParent(row));
      }
    }
    if (!Arrays.deepEquals(held, row)) {
      table.replace(key, held, row);
      table.emit(key, row, downstream);
      if (stays) {
        undecided.written(table, held, row, false);
      }
    }
  }
}
