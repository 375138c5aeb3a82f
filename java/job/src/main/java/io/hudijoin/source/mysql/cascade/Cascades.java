package io.hudijoin.source.mysql.cascade;

import io.hudijoin.error.Cause;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Reference;
import io.hudijoin.source.mysql.table.ForeignKey.Action;
import io.hudijoin.source.mysql.table.TableName;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts out the changes that InnoDB makes for foreign keys, which the binlog lacks.
 *
 * <p>While the state is <i>exact</i>, it holds each child table as it was at the place where the
 * binlog is being read, and a change of a parent is replayed on it. Rows that were read from MySQL
 * are newer than that place, and so are the rows of a transaction that is read again after a
 * restore. Replay would then move the wrong rows. So until the binlog has passed them, a cascade
 * only leaves {@link Doubts}, which a {@link Reread} settles.
 */
public final class Cascades {
  private static final Logger LOG = LoggerFactory.getLogger(Cascades.class);
  private static final long UNKNOWN = Long.MAX_VALUE;
  private static final long FIRST_PATIENCE_MILLIS = 10_000;

  /** The spaces of the doubts, and then the first of the children's. */
  private static final int FIRST_CHILD_SPACE = 2;

  /**
   * What a checkpoint holds beside the spaces.
   *
   * @param horizon the binlog position from which on no row in the state is newer than the binlog
   * @param ahead whether a table has been read, and the binlog has yet to pass that moment
   */
  public record Saved(
      CascadeGraph graph,
      List<Backfill.Child> children,
      int nextSpace,
      long horizon,
      boolean ahead,
      int dueSpace,
      List<TableName> reached) {
    public static final Saved NONE =
        new Saved(CascadeGraph.NONE, List.of(), FIRST_CHILD_SPACE, 0, false, 0, List.of());

    /** For another primary, whose binlog may repeat some of what the state holds. */
    public Saved withoutHorizon() {
      return new Saved(graph, children, nextSpace, UNKNOWN, ahead, dueSpace, reached);
    }
  }

  private final Database database;
  private final Downstream downstream;
  private final Backfill backfill;
  private CascadeGraph graph;
  private List<TableState> members;
  private boolean exact;
  private long horizon;
  private boolean ahead;
  private long position = ProgressEntry.IN_SNAPSHOT;
  private long lastChange = ProgressEntry.IN_SNAPSHOT;
  private long complete = ProgressEntry.IN_SNAPSHOT;
  private int dueSpace;
  private Doubts due;
  private Doubts undecided;
  private Database.View view;
  private long viewedAt;
  private long patience = FIRST_PATIENCE_MILLIS;

  public Cascades(
      Saved saved, IntFunction<Space> spaces, Database database, Downstream downstream) {
    this.database = database;
    this.downstream = downstream;
    backfill = new Backfill(saved, spaces, database, downstream);
    horizon = saved.horizon;
    ahead = saved.ahead;
    dueSpace = saved.dueSpace;
    due = new Doubts(spaces.apply(dueSpace), saved.reached);
    undecided = new Doubts(spaces.apply(1 - dueSpace), List.of());
    undecided.clear();
    define(saved.graph, Set.of());
  }

  public Saved save() {
    // A restore may read the last transaction again.
    long exactFrom = hasChildren() ? Math.max(horizon, Math.max(position, lastChange + 1)) : 0;
    List<TableName> reached = List.copyOf(due.reached());
    return new Saved(
        graph,
        backfill.children(),
        backfill.nextSpace,
        exactFrom,
        ahead && hasChildren(),
        dueSpace,
        reached);
  }

  public boolean hasChildren() {
    return !graph.references().isEmpty();
  }

  /** False until the binlog has been reached, and has passed the reading of each table. */
  public boolean isLoaded() {
    return position != ProgressEntry.IN_SNAPSHOT
        && backfill.isDone()
        && (!ahead || !hasChildren() || position >= horizon);
  }

  /** Whether it has put out all cascades up to the position, and no newer row. */
  public boolean isExact() {
    return exact || !hasChildren();
  }

  /** A binlog position such that all cascades before it have been put out. */
  public long complete() {
    return complete;
  }

  /**
   * Sets the graph that later rows belong to.
   *
   * @param unread the tables of which the job has no row yet, and will be given all
   */
  public void define(CascadeGraph next, Set<TableName> unread) {
    Map<TableName, TableState> byName = new LinkedHashMap<>();
    next.tables().forEach(table -> byName.put(table.name(), new TableState(table, downstream)));
    for (Reference reference : next.references()) {
      Constraint constraint =
          new Constraint(reference, byName.get(reference.child()), byName.get(reference.parent()));
      constraint.child.toParents.add(constraint);
      constraint.parent.toChildren.add(constraint);
    }
    for (TableName table : List.copyOf(due.reached())) {
      if (next.hasChild(table)) {
        byName.get(table).withDescendants().forEach(below -> due.reached().add(below.name()));
      } else if (graph.table(table).read() && !downstream.affected(table).readers().isEmpty()) {
        String found =
            "The job was to read rows of %s again for a cascade, and its foreign key has gone.";
        throw downstream.affected(table).refusal(Cause.UNLOGGED_CHANGE, found.formatted(table), "");
      } else {
        due.reached().remove(table);
      }
    }
    graph = next;
    members = List.copyOf(byName.values());
    fit(unread, table -> false);
  }

  /** Reads the children among some tables again, since they were changed past the binlog. */
  public void refresh(Predicate<TableName> tables) {
    fit(Set.of(), tables);
  }

  private void fit(Set<TableName> unread, Predicate<TableName> outdated) {
    closeView();
    if (backfill.fit(members, unread, outdated)) {
      exact = false;
      ahead = true;
      horizon = UNKNOWN;
    }
  }

  /** A row of a child's snapshot. {@code table} is its place in the graph. */
  public void read(int table, Object[] row) {
    TableState member = members.get(table);
    write(member, member.keyOf(row), row, false);
  }

  /**
   * A change in the binlog, at the position last given to {@link #advance}.
   *
   * @param before null for an insert. It needs only the key and the columns that are referred to
   * @param after null for a delete
   * @param checked false if the session had foreign_key_checks=0, so that nothing cascaded
   */
  public void logged(int table, Object[] before, Object[] after, boolean checked) {
    TableState member = members.get(table);
    lastChange = position;
    if (member.isChild()) {
      move(member, before, after);
    }
    if (checked && before != null) {
      cascade(member, before, after);
    }
  }

  /** The binlog has rows of a table that cannot be decoded. Its children are read again later. */
  public void unreadable(int table) {
    for (Constraint constraint : members.get(table).toChildren) {
      backfill.requireKnownKeys(constraint, true, position);
      backfill.requireKnownKeys(constraint, false, position);
    }
  }

  /** The binlog has been read up to a position. No transaction that starts before it is to come. */
  public void advance(long to) {
    position = to;
    if (view != null && position >= view.to()) {
      LOG.info("Reading rows of {} again, since a cascade may have changed them", due.reached());
      new Reread(view, due, undecided).run(members);
      complete = Math.max(complete, view.from());
      due.clear();
      Doubts empty = due;
      due = undecided;
      undecided = empty;
      dueSpace = 1 - dueSpace;
      patience = FIRST_PATIENCE_MILLIS;
      closeView();
    }
    if (exact || due.reached().isEmpty() && backfill.isDone() && isDecoded()) {
      complete = Math.max(complete, position);
      if (!exact && position >= horizon) {
        due.clear();
        exact = true;
        ahead = false;
      }
    }
  }

  /** Does some of the work that asks MySQL. Returns whether more can be done at once. */
  public boolean work(long nowMillis) {
    if (exact || position == ProgressEntry.IN_SNAPSHOT || !isDecoded()) {
      return false;
    }
    if (!backfill.isDone()) {
      horizon = UNKNOWN;
      return backfill.step((member, row) -> write(member, member.keyOf(row), row, false));
    }
    if (horizon == UNKNOWN) {
      horizon = database.binlogEnd();
    }
    if (view == null && position >= horizon && !due.reached().isEmpty()) {
      view = database.view();
      viewedAt = nowMillis;
    } else if (view != null && nowMillis - viewedAt > patience) {
      // The job is far behind, and an open view keeps MySQL from purging old versions of rows.
      horizon = Math.max(horizon, view.to());
      patience *= 2;
      closeView();
    }
    advance(position);
    return false;
  }

  /** False for as long as {@link #work} would do nothing. */
  public boolean hasWork() {
    return !exact;
  }

  public void close() {
    if (view != null) {
      view.close();
    }
    backfill.close();
  }

  private boolean isDecoded() {
    return graph.tables().stream().allMatch(CascadeGraph.Table::decoded);
  }

  private void closeView() {
    if (view != null) {
      view.close();
      view = null;
      undecided.clear();
    }
  }

  private void cascade(TableState parent, Object[] before, Object[] after) {
    boolean delete = after == null;
    for (Constraint constraint : parent.toChildren) {
      Object[] value = constraint.ofParent(before);
      Object[] next = constraint.ofParent(after);
      // InnoDB goes by the bytes, so a change of case alone cascades too.
      if (value == null
          || constraint.action(delete) == Action.RESTRICT
          || Arrays.deepEquals(value, next)) {
        continue;
      }
      if (exact && constraint.canReplay(value, delete)) {
        constraint.forEachChild(value, key -> replay(constraint, key, before, after));
        continue;
      }
      backfill.requireKnownKeys(constraint, delete, position);
      exact = false;
      doubt(
          doubts -> {
            doubts.reach(constraint);
            doubts.suspect(constraint, value);
            doubts.suspect(constraint, constraint.action(delete) == Action.CASCADE ? next : null);
          });
    }
  }

  private void replay(
      Constraint constraint, byte[] key, Object[] parentBefore, Object[] parentAfter) {
    Object[] before = constraint.child.get(key);
    Object[] after = constraint.apply(before, parentBefore, parentAfter);
    if (!Arrays.deepEquals(before, after)) {
      move(constraint.child, before, after);
      cascade(constraint.child, before, after);
    }
  }

  private void move(TableState table, Object[] before, Object[] after) {
    byte[] was = before == null ? null : table.keyOf(before);
    byte[] now = after == null ? null : table.keyOf(after);
    if (was != null && !Arrays.equals(was, now)) {
      write(table, was, null, true);
    }
    if (now != null) {
      write(table, now, after, true);
    }
  }

  private void write(TableState table, byte[] key, Object[] row, boolean logged) {
    Object[] held = table.get(key);
    table.replace(key, held, row);
    if (!exact) {
      doubt(doubts -> doubts.written(table, held, row, logged));
      if (isInView()) {
        undecided.logged(table, key);
      }
    }
  }

  private void doubt(Consumer<Doubts> note) {
    note.accept(due);
    if (isInView()) {
      note.accept(undecided);
    }
  }

  /** Whether the open view may or may not have the transaction that is being read. */
  private boolean isInView() {
    return view != null && position >= view.from();
  }
}
