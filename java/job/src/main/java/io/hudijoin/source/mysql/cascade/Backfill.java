package io.hudijoin.source.mysql.cascade;

import io.hudijoin.error.Cause;
import io.hudijoin.source.mysql.table.ForeignKey.Action;
import io.hudijoin.source.mysql.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each child a place in the state, and reads the rows that no snapshot brings: of a table
 * that the job does not read, or that has gained a foreign key. A cascade may have taken rows
 * before they are read. So afterwards each key that the job had before, and has not seen since, is
 * deleted.
 */
final class Backfill {
  private static final Logger LOG = LoggerFactory.getLogger(Backfill.class);
  private static final int KEYS_A_STEP = 16_384;

  /** The saved progress of a child. */
  static final class Child {
    public TableName name;
    public String shape;

    /** Of its rows. The next number is that of its index. */
    public int space;

    /** Null unless its rows are being read. */
    public String nextChunk;

    /** The spaces of its rows under earlier shapes, whose keys are still to be checked. */
    public List<Integer> earlier = new ArrayList<>();

    /** Whether the keys in its mirrors are still to be checked. */
    public boolean mirrored;

    /** Before this binlog position, nothing tells the keys of rows that a cascade takes. */
    public long blindUntil;
  }

  private final IntFunction<Space> spaces;
  private final Database database;
  private final Downstream downstream;
  private final Map<TableName, Child> children = new LinkedHashMap<>();
  private Map<TableName, TableState> members = Map.of();
  int nextSpace;
  private Iterator<byte[]> earlierKeys;
  private Downstream.Listing listing;

  Backfill(
      Cascades.Saved saved, IntFunction<Space> spaces, Database database, Downstream downstream) {
    saved.children().forEach(child -> children.put(child.name, child));
    nextSpace = saved.nextSpace();
    this.spaces = spaces;
    this.database = database;
    this.downstream = downstream;
  }

  List<Child> children() {
    return List.copyOf(children.values());
  }

  /**
   * Fits the state to a new graph. Returns whether a child has started anew.
   *
   * @param unread the tables of which the job has no row yet, and will be given all
   * @param outdated the tables whose rows in the state are known to be wrong
   */
  boolean fit(List<TableState> graph, Set<TableName> unread, Predicate<TableName> outdated) {
    members =
        graph.stream()
            .filter(TableState::isChild)
            .collect(Collectors.toMap(TableState::name, each -> each));
    close();
    for (Child child : children()) {
      if (!members.containsKey(child.name)) {
        children.remove(child.name);
        child.earlier.addAll(List.of(child.space, child.space + 1));
        child.earlier.forEach(space -> spaces.apply(space).clear());
      }
    }
    // What went from a table before it was read may have taken rows from those below it.
    Set<TableState> anew = new HashSet<>();
    for (TableState member : members.values()) {
      Child child = children.get(member.name());
      if (child == null || !child.shape.equals(member.shape()) || outdated.test(member.name())) {
        anew.addAll(member.withDescendants());
      }
    }
    for (TableState member : members.values()) {
      if (anew.contains(member)) {
        restart(member, unread.contains(member.name()));
      }
      int space = children.get(member.name()).space;
      member.keepIn(spaces.apply(space), spaces.apply(space + 1));
    }
    return !anew.isEmpty();
  }

  private void restart(TableState member, boolean unread) {
    Child child = children.get(member.name());
    if (child == null) {
      child = new Child();
      child.name = member.name();
      child.nextChunk = unread ? null : "";
      if (!unread && member.table.read()) {
        child.mirrored = downstream.mirrors(child.name);
        child.blindUntil = child.mirrored ? 0 : Long.MAX_VALUE;
      }
      children.put(child.name, child);
    } else {
      child.nextChunk = "";
      child.earlier.add(child.space);
      spaces.apply(child.space + 1).clear();
    }
    if (child.nextChunk != null) {
      LOG.info("Reading all of {}, so as to follow the cascades into it", child.name);
    }
    child.shape = member.shape();
    child.space = nextSpace;
    nextSpace += 2;
  }

  boolean isDone() {
    return children.values().stream()
        .noneMatch(child -> child.nextChunk != null || child.mirrored || !child.earlier.isEmpty());
  }

  /** Does a little of what is left. Returns false if it has to wait. */
  boolean step(BiConsumer<TableState, Object[]> rows) {
    for (Child child : children.values()) {
      TableState member = members.get(child.name);
      if (child.nextChunk != null) {
        child.nextChunk =
            database.chunk(member.table, child.nextChunk, r -> rows.accept(member, r));
        if (child.nextChunk == null && child.blindUntil == Long.MAX_VALUE) {
          child.blindUntil = database.binlogEnd();
        }
        return true;
      } else if (!child.earlier.isEmpty()) {
        checkEarlier(child, member);
        return true;
      }
    }
    return checkMirrors();
  }

  private void checkEarlier(Child child, TableState member) {
    Space earlier = spaces.apply(child.earlier.get(0));
    earlierKeys = earlierKeys == null ? earlier.keys() : earlierKeys;
    for (int i = 0; i < KEYS_A_STEP && earlierKeys.hasNext(); i++) {
      member.deleteUnseen(earlierKeys.next());
    }
    if (!earlierKeys.hasNext()) {
      earlier.clear();
      child.earlier.remove(0);
      earlierKeys = null;
    }
  }

  private boolean checkMirrors() {
    Set<TableName> tables =
        children.values().stream()
            .filter(child -> child.mirrored)
            .map(child -> child.name)
            .collect(Collectors.toSet());
    listing = listing == null ? downstream.list(tables) : listing;
    if (!listing.isReady()) {
      return false;
    }
    if (!listing.advance((table, key) -> members.get(table).deleteUnseen(Cells.encode(key)))) {
      tables.forEach(table -> children.get(table).mirrored = false);
      close();
    }
    return true;
  }

  /** Refuses a cascade that can take rows whose keys nothing tells. */
  void requireKnownKeys(Constraint constraint, boolean delete, long position) {
    if (children.values().stream().anyMatch(child -> position < child.blindUntil)) {
      requireKnownKeys(constraint, delete, position, new HashSet<>());
    }
  }

  private void requireKnownKeys(
      Constraint constraint, boolean delete, long position, Set<Object> visited) {
    Action action = constraint.action(delete);
    if (action == Action.RESTRICT || !visited.add(List.of(constraint, delete))) {
      return;
    }
    TableName table = constraint.child.name();
    boolean deletes = delete && action == Action.CASCADE;
    if (position < children.get(table).blindUntil
        && (deletes || constraint.changes(constraint.child.table.key()))) {
      String found =
          "A cascade from %s may have removed rows of %s before the job could read that table by"
              + " its new foreign key, and the job has no mirror of it that tells which.";
      throw downstream
          .affected(table)
          .refusal(Cause.UNLOGGED_CHANGE, found.formatted(constraint.parent.name(), table), "");
    }
    for (Constraint below : constraint.child.toChildren) {
      if (deletes || constraint.changes(below.reference.parentColumns())) {
        requireKnownKeys(below, deletes, position, visited);
      }
    }
  }

  void close() {
    if (listing != null) {
      listing.close();
    }
    listing = null;
    earlierKeys = null;
  }
}
