package io.hudijoin.source.mysql.cascade;

import io.hudijoin.row.Rows;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Reference;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Table;
import io.hudijoin.source.mysql.table.ForeignKey.Action;
import io.hudijoin.source.mysql.table.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Random transactions under the rules of foreign keys, with a log that lacks their cascades. */
final class Engine {
  private static final int VALUES = 4;

  record Change(int table, List<Object> before, List<Object> after) {}

  private static final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Violation() {
      super(null, null, false, false);
    }
  }

  final CascadeGraph graph;

  /** A transaction's position is its place here. */
  final List<List<Change>> log = new ArrayList<>();

  /** The tables before each transaction, and after the last. */
  final List<Map<TableName, Set<List<Object>>>> history = new ArrayList<>();

  private final Map<TableName, List<String>> keys;
  private final Random random;
  private Map<TableName, Set<List<Object>>> tables = new HashMap<>();

  /** {@code keys} has the primary key of each table. Columns that are referred to are unique. */
  Engine(CascadeGraph graph, Map<TableName, List<String>> keys, Random random) {
    this.graph = graph;
    this.keys = keys;
    this.random = random;
    graph.tables().forEach(table -> tables.put(table.name(), new HashSet<>()));
    history.add(tables);
  }

  Set<List<Object>> rows(TableName table) {
    return tables.get(table);
  }

  void transact(double inserts) {
    List<Change> changes = new ArrayList<>();
    for (int wanted = 1 + random.nextInt(4); changes.size() < wanted; ) {
      Map<TableName, Set<List<Object>>> saved = tables;
      tables = new HashMap<>();
      saved.forEach((name, rows) -> tables.put(name, new HashSet<>(rows)));
      try {
        Change change = choose(inserts);
        apply(graph.tables().get(change.table), change.before, change.after, List.of());
        requireIntegrity();
        changes.add(change);
      } catch (Violation e) {
        tables = saved;
      }
    }
    log.add(changes);
    history.add(tables);
  }

  private Change choose(double inserts) {
    int number = random.nextInt(graph.tables().size());
    Table table = graph.tables().get(number);
    List<List<Object>> rows = new ArrayList<>(rows(table.name()));
    boolean insert = rows.isEmpty() || random.nextDouble() < inserts;
    List<Object> before = insert ? null : rows.get(random.nextInt(rows.size()));
    if (!insert && random.nextInt(4) == 0) {
      return new Change(number, before, null);
    }
    Object[] after = insert ? new Object[table.columns().size()] : before.toArray();
    for (int i = 0; i < after.length; i++) {
      if (insert || random.nextInt(after.length) == 0) {
        after[i] = random.nextInt(8) == 0 ? null : (Object) (long) random.nextInt(VALUES);
      }
    }
    return new Change(number, before, Arrays.asList(after));
  }

  /** As in InnoDB, an update may not cascade back into a table that it has updated. */
  private void apply(Table table, List<Object> before, List<Object> after, List<Table> updated) {
    rows(table.name()).remove(before);
    if (after != null && (updated.contains(table) || !rows(table.name()).add(after))) {
      throw new Violation();
    }
    List<Table> above = new ArrayList<>(updated);
    if (after != null) {
      above.add(table);
    }
    for (Reference key : before == null ? List.<Reference>of() : graph.references()) {
      if (key.parent().equals(table.name())) {
        List<Object> next = after == null ? null : pick(table, after, key.parentColumns());
        cascade(key, pick(table, before, key.parentColumns()), next, above);
      }
    }
  }

  private void cascade(Reference key, List<Object> value, List<Object> next, List<Table> updated) {
    Table child = table(key.child());
    Action action = next == null ? key.onDelete() : key.onUpdate();
    while (!value.contains(null) && !value.equals(next)) {
      List<Object> row =
          rows(child.name()).stream()
              .filter(each -> pick(child, each, key.columns()).equals(value))
              .findAny()
              .orElse(null);
      if (row == null) {
        return;
      } else if (action == Action.RESTRICT) {
        throw new Violation();
      }
      List<Object> changed = action == Action.CASCADE && next == null ? null : new ArrayList<>(row);
      for (int i = 0; changed != null && i < value.size(); i++) {
        changed.set(
            child.indexOf(key.columns().get(i)), action == Action.CASCADE ? next.get(i) : null);
      }
      apply(child, row, changed, updated);
    }
  }

  private void requireIntegrity() {
    for (Table table : graph.tables()) {
      List<List<Object>> all = values(table, keys.get(table.name()));
      if (Set.copyOf(all).size() != rows(table.name()).size()) {
        throw new Violation();
      }
    }
    for (Reference key : graph.references()) {
      List<List<Object>> parents = values(table(key.parent()), key.parentColumns());
      if (Set.copyOf(parents).size() != parents.size()
          || !parents.containsAll(values(table(key.child()), key.columns()))) {
        throw new Violation();
      }
    }
  }

  private List<List<Object>> values(Table table, List<String> columns) {
    return rows(table.name()).stream()
        .map(row -> pick(table, row, columns))
        .filter(value -> !value.contains(null))
        .toList();
  }

  private Table table(TableName name) {
    return graph.tables().get(graph.indexOf(name));
  }

  static List<Object> pick(Table table, List<Object> row, List<String> columns) {
    return Arrays.asList(Rows.pick(row.toArray(), table.positions(columns)));
  }
}
