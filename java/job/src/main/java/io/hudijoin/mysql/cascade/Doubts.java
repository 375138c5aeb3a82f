package io.hudijoin.mysql.cascade;

import io.hudijoin.mysql.sql.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The values of foreign keys whose children may be other in MySQL than in the job's state. They
 * matter only in tables that a cascade may have reached without being replayed.
 */
final class Doubts {
  private static final long SUSPECT = 0;
  private static final long ORPHAN = 1;
  private static final long TAKEN = 2;
  private static final long LOGGED = 3;

  private final Sets sets;
  private final Set<TableName> reached;

  Doubts(Space space, Collection<TableName> reached) {
    sets = new Sets(space);
    this.reached = new LinkedHashSet<>(reached);
  }

  Set<TableName> reached() {
    return reached;
  }

  /** A cascade along the link was not replayed. */
  void reach(Link link) {
    if (!reached.contains(link.child.name())) {
      link.child.withDescendants().forEach(member -> reached.add(member.name()));
    }
  }

  void suspect(Link link, Object[] value) {
    add(SUSPECT, link, value);
  }

  /**
   * Notes a write that may hide a cascade of two steps, whose middle row the state never had or no
   * longer has: a child without its parent, or a parent that is written over its children.
   */
  void written(Member table, Object[] held, Object[] row, boolean logged) {
    for (Link link : table.toParents) {
      Object[] value = link.parent.isChild() ? link.ofChild(row) : null;
      if (value != null && !link.hasParent(value)) {
        add(ORPHAN, link, value);
      }
    }
    for (Link link : logged || held != null ? table.toChildren : List.<Link>of()) {
      for (Object[] version : new Object[][] {held, row}) {
        Object[] value = link.ofParent(version);
        if (link.passesUpdatesOn() || link.hasChildren(value)) {
          suspect(link, value);
        }
      }
    }
  }

  /** Takes some values to read again. It gives none twice, and none that is no longer in doubt. */
  List<Object[]> take(Link link, int most) {
    List<Object[]> values = new ArrayList<>();
    for (long kind : new long[] {SUSPECT, ORPHAN}) {
      byte[] set = Cells.encode(kind, link.id());
      for (long size = sets.size(set); size > 0 && values.size() < most; size--) {
        byte[] member = sets.get(set, size - 1);
        sets.remove(set, member);
        Object[] value = Cells.decode(member);
        if ((kind == SUSPECT || !link.parent.isChild() || !link.hasParent(value))
            && sets.add(Cells.encode(TAKEN, link.id()), member)) {
          values.add(value);
        }
      }
    }
    return values;
  }

  /** The binlog has a version of the row that may be newer than a view's. */
  void logged(Member table, byte[] key) {
    sets.add(Cells.encode(LOGGED, table.name().quoted()), key);
  }

  boolean isLogged(Member table, byte[] key) {
    return sets.contains(Cells.encode(LOGGED, table.name().quoted()), key);
  }

  void clear() {
    sets.clear();
    reached.clear();
  }

  private void add(long kind, Link link, Object[] value) {
    if (value != null) {
      sets.add(Cells.encode(kind, link.id()), Cells.encode(value));
    }
  }
}
