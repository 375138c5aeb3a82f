package io.hudijoin.sql.query;

import io.hudijoin.error.Spelling;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.ScriptError;
import java.util.List;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/**
 * The columns that a part of a query can name.
 *
 * @param columns what * gives
 * @param tables the columns of each name or alias
 */
record Scope(List<Column> columns, List<Named> tables) implements Expressions.Terms {
  /**
   * A column.
   *
   * @param value null for one that cannot be had, which is refused only where it is used
   * @param onUse refuses it, or has its table read it
   * @param isArrival whether it is a PROCTIME()
   */
  record Column(String name, Value value, Runnable onUse, boolean isArrival) {
    Column(String name, Value value) {
      this(name, value, () -> {}, false);
    }

    Value require() {
      onUse.run();
      return value;
    }

    Column named(String other) {
      return new Column(other, value, onUse, isArrival);
    }

    Column with(Value other) {
      return new Column(name, other, onUse, isArrival);
    }
  }

  record Named(List<String> name, List<Column> columns) {
    boolean endsWith(List<String> end) {
      return name.subList(Math.max(name.size() - end.size(), 0), name.size()).equals(end);
    }
  }

  /** The columns that the qualifier of a name, or of a *, stands for. */
  List<Column> qualified(List<String> name, int line) {
    List<String> table = name.subList(0, name.size() - 1);
    if (table.isEmpty()) {
      return columns;
    }
    List<Named> found = tables.stream().filter(each -> each.endsWith(table)).toList();
    String spelt = String.join(".", table);
    if (found.size() > 1) {
      throw new ScriptError(
          line, "The query has two tables " + spelt + ".", "give each its own alias.");
    } else if (found.isEmpty()) {
      String known = String.join(", ", tables.stream().map(it -> Nodes.last(it.name)).toList());
      throw new ScriptError(
          line,
          "The query has no table " + spelt + " here.",
          "use one of " + known + ". A table with an alias goes by that alone.");
    }
    return found.get(0).columns;
  }

  @Override
  public Value apply(SqlNode node) {
    return node instanceof SqlIdentifier name ? find(name.names, Nodes.line(name)) : null;
  }

  /** Whether it stands for the time at which a row arrives. */
  boolean isArrival(SqlNode node) {
    return node instanceof SqlIdentifier name
        ? column(name.names, Nodes.line(name)).isArrival
        : Expressions.name(node).equals("PROCTIME");
  }

  Value find(List<String> name, int line) {
    return column(name, line).require();
  }

  private Column column(List<String> name, int line) {
    List<Column> candidates = qualified(name, line);
    String last = Nodes.last(name);
    List<Column> found = candidates.stream().filter(each -> each.name.equals(last)).toList();
    if (found.size() > 1) {
      String twice = "More than one column is named " + String.join(".", name) + ".";
      throw new ScriptError(line, twice, "put its table's name or alias before it.");
    } else if (found.isEmpty()) {
      List<String> known = candidates.stream().map(Column::name).distinct().toList();
      throw new ScriptError(
          line,
          "There is no column " + String.join(".", name) + "." + Spelling.suggest(last, known),
          "use one of " + String.join(", ", known) + ". Case counts.");
    }
    return found.get(0);
  }

  List<String> names() {
    return columns.stream().map(Column::name).toList();
  }
}
