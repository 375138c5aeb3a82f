package io.hudijoin.source.mysql.cascade;

import io.hudijoin.source.mysql.table.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The values of foreign keys whose children may be other in MySQL than in the job's state. They
 * matter only in tables that a cascade may have reached without being replayed.
 */
record Doubts(Sets sets, Set<TableName> reached) {
  private static final long SUSPECT = 0;
  private static final long ORPHAN = 1;
  private static final long TAKEN = 2;
  private static final long LOGGED = 3;

  Doubts(Space space, Collection<TableName> reached) {
    this(new Sets(space), new LinkedHashSet<>(reached));
  }

  /** A cascade along the constraint was not replayed. */
  void reach(Constraint constraint) {
    if (!reached.contains(constraint.child.name())) {
      constraint.child.withDescendants().forEach(member -> reached.add(member.name()));
    }
  }

  void suspect(Constraint constraint, Object[] value) {
    add(SUSPECT, constraint, value);
  }

  /**
   * Notes a write that may hide a cascade of two steps, whose middle row the state never had or no
   * longer has: a child without its parent, or a parent that is written over its children.
   */
  void written(TableState table, Object[] held, Object[] row, boolean logged) {
    for (Constraint constraint : table.toParents) {
      Object[] value = constraint.parent.isChild() ? constraint.ofChild(row) : null;
      if (value != null && !constraint.hasParent(value)) {
        add(ORPHAN, constraint, value);
      }
    }
    for (Constraint constraint :
        logged || held != null ? table.toChildren : List.<Constraint>of()) {
      for (Object[] version : new Object[][] {held, row}) {
        Object[] value = constraint.ofParent(version);
        if (constraint.passesUpdatesOn() || constraint.hasChildren(value)) {
          suspect(constraint, value);
        }
      }
    }
  }

  /** Takes some values to read again. It gives none twice, and none that is no longer in doubt. */
  List<Object[]> take(Constraint constraint, int most) {
    List<Object[]> values = new ArrayList<>();
    for (long kind : new long[] {SUSPECT, ORPHAN}) {
      byte[] set = Cells.encode(kind, constraint.id());
      for (long size = sets.size(set); size > 0 && values.size() < most; size--) {
        byte[] member = sets.get(set, size - 1);
        sets.remove(set, member);
        Object[] value = Cells.decode(member);
        if ((kind == SUSPECT || !constraint.parent.isChild() || !constraint.hasParent(value))
            && sets.add(Cells.encode(TAKEN, constraint.id()), member)) {
          values.add(value);
        }
      }
    }
    return values;
  }

  /** The binlog has a version of the row that may be newer than a view's. */
  void logged(TableState table, byte[] key) {
    sets.add(Cells.encode(LOGGED, table.name().quoted()), key);
  }

  boolean isLogged(TableState table, byte[] key) {
    return sets.contains(Cells.encode(LOGGED, table.name().quoted()), key);
  }

  void clear() {
    sets.space().clear();
    reached.clear();
  }

  private void add(long kind, Constraint constraint, Object[] value) {
    if (value != null) {
      sets.add(Cells.encode(kind, constraint.id()), Cells.encode(value));
    }
  }
}
