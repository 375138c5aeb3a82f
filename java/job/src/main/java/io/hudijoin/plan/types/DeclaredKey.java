package io.hudijoin.plan.types;

import io.hudijoin.expression.Step;
import io.hudijoin.plan.Grouping;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.UnionAll;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Tells whether the key that a script declares for a table is one, and if not, why. */
final class DeclaredKey {
  /** The column that says which shard or which branch a row is from. */
  static final String SHARD = "_shard";

  /** Constants whose values differ if their texts do. */
  private static final String LITERAL = "'([^']|'')*'|0|-?[1-9]\\d*|TRUE|FALSE";

  /** {@code why} goes on after a sentence about the declared key. */
  record Fault(String why, String fix) {}

  private final Map<Node.Scan, List<String>> proven = new HashMap<>();

  /** No two of the scan's rows agree in these columns, though they are not its key. */
  void know(Node.Scan scan, List<String> columns) {
    proven.put(scan, columns);
  }

  /** Whether no two rows of the node agree in these columns. */
  boolean identifies(List<String> columns, Node node) {
    if (columns.containsAll(node.schema().key())) {
      return true;
    } else if (node instanceof Node.Calc calc) {
      return identifies(calc.origins(columns), calc.input());
    } else if (node instanceof Node.Star star) {
      return identifies(columns, star.driver());
    } else if (node instanceof Node.Pair) {
      return node.inputs().stream().allMatch(side -> identifies(columns, side));
    } else if (node instanceof Grouping grouping) {
      return !grouping.firstBy().isEmpty() && identifies(columns, grouping.input());
    } else if (node instanceof UnionAll union) {
      return columns.stream().anyMatch(column -> namesBranch(column, union))
          && union.branches().stream().allMatch(it -> identifies(in(it, columns), it.input()));
    }
    List<String> known = proven.getOrDefault(node, List.of());
    return !known.isEmpty() && columns.containsAll(known);
  }

  /** For rows that the declared key does not identify, or whose own key is not selected. */
  static Fault fault(Node rows) {
    Node origin = rows;
    while (origin instanceof Node.Calc || origin instanceof Node.Star) {
      origin = origin.inputs().get(0);
    }
    String unsure = ", which may not tell its rows apart: ";
    List<String> key = rows.schema().key();
    if (origin instanceof Node.Pair) {
      return new Fault(
          unsure + "a join is FULL, or can match many rows on its other side.",
          "select the primary keys of both sides, and declare them together as the table's key.");
    } else if (origin instanceof UnionAll) {
      return new Fault(
          unsure + "they come from a UNION ALL.",
          "select in each branch a constant of its own, as in 'web' AS source, and the key of its"
              + " rows as it is. Declare these together as the table's key.");
    } else if (origin instanceof Grouping grouping) {
      String clause = grouping.firstBy().isEmpty() ? "GROUP BY or DISTINCT" : "PARTITION BY";
      return new Fault(
          ", but has a row for each group of its " + clause + ".",
          "select all that the rows are grouped by, with no CAST, and declare that as the table's"
              + " key.");
    } else if (key.contains(SHARD)) {
      return new Fault(
          unsure + "they come from many tables, which may use the same ids.",
          "give the source the columns database_name STRING METADATA VIRTUAL and table_name STRING"
              + " METADATA VIRTUAL. Select them and its key, and declare these together as the"
              + " table's key.");
    }
    return new Fault(
        ", but its rows are identified by (" + String.join(", ", key) + ").",
        "select that key as it is, with no CAST, and declare it as the table's key.");
  }

  private static List<String> in(UnionAll.Branch branch, List<String> columns) {
    return columns.stream().map(branch.columns()::get).filter(Objects::nonNull).toList();
  }

  private static boolean namesBranch(String column, UnionAll union) {
    long constants =
        union.branches().stream()
            .map(branch -> literal(branch.columns().get(column), branch.input()))
            .filter(Objects::nonNull)
            .distinct()
            .count();
    return constants == union.branches().size() || column.equals(union.schema().key().get(0));
  }

  /** The constant that a column is in every row, or null. */
  private static String literal(String column, Node node) {
    if (column == null) {
      return null;
    } else if (node instanceof Grouping grouping && !grouping.firstBy().isEmpty()) {
      return literal(column, grouping.input());
    }
    List<Step> steps = node instanceof Node.Calc calc ? calc.steps() : List.of();
    return steps.stream()
        .map(Step::expression)
        .filter(it -> it.result().name().equals(column) && it.text().matches(LITERAL))
        .map(it -> it.text())
        .findAny()
        .orElse(null);
  }
}
