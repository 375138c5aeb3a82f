package io.hudijoin.sql.query;

import io.hudijoin.sql.query.QueryResolver.Resolved;
import io.hudijoin.sql.query.Relation.Compute;
import io.hudijoin.sql.query.Relation.Group;
import io.hudijoin.sql.query.Scope.Column;
import io.hudijoin.sql.query.Value.Field;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.ScriptError;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;

/**
 * A GROUP BY or a DISTINCT. The terms of a grouped row are what it is grouped by, and aggregate
 * calls, which are collected as they are met.
 */
final class Grouping implements Expressions.Terms {
  private static final List<String> FUNCTIONS =
      List.of("COUNT", "SUM", "MIN", "MAX", "AVG", "ANY_VALUE", "ARRAY_AGG", "LISTAGG");
  private static final String NOT_PLAIN = "ROLLUP|CUBE|GROUPING SETS|\\$?(TUMBLE|HOP|SESSION)";

  private final int line;
  private final Scope rows;
  private final NamedValues keys;
  private final NamedValues calls;
  private final List<Field> key;

  private Grouping(QueryResolver resolver, List<Value> by, Scope rows, int line) {
    this.line = line;
    this.rows = rows;
    keys = new NamedValues(resolver, "group");
    calls = new NamedValues(resolver, "aggregate");
    // A constant tells no groups apart, and is a key only for want of another.
    List<Value> varying = by.stream().filter(it -> !it.reads().isEmpty()).toList();
    key = (varying.isEmpty() ? by : varying).stream().map(keys::field).distinct().toList();
  }

  static Grouping of(QueryResolver resolver, SqlNodeList clause, Scope rows) {
    List<Value> by = items(clause).map(item -> Expressions.value(item, rows)).toList();
    if (by.isEmpty()) {
      throw new ScriptError(
          clause, "GROUP BY () is not supported.", "group by a column, or by a constant.");
    }
    return new Grouping(resolver, by, rows, Nodes.line(clause));
  }

  static Resolved distinct(QueryResolver resolver, Resolved all, int line) {
    List<Column> columns = all.scope().columns();
    List<Value> by = columns.stream().map(Column::require).toList();
    Grouping grouping = new Grouping(resolver, by, all.scope(), line);
    Scope scope = new Scope(columns.stream().map(grouping.keys::known).toList(), List.of());
    return new Resolved(grouping.over(all.relation()), scope);
  }

  private static Stream<SqlNode> items(SqlNode node) {
    if (node instanceof SqlNodeList || node.getKind() == SqlKind.ROW) {
      return Expressions.operands(node).stream().flatMap(Grouping::items);
    } else if (Expressions.name(node).matches(NOT_PLAIN)) {
      throw new ScriptError(
          node,
          "GROUP BY " + Expressions.name(node).replace("$", "") + " is not supported.",
          "group by columns and expressions, such as FLOOR(made TO HOUR). For several groupings,"
              + " write a query for each.");
    }
    return Stream.of(node);
  }

  NamedValues keys() {
    return keys;
  }

  /** Once all that follows it has been resolved. */
  Group over(Relation input) {
    return new Group(line, Compute.of(input, keys.computed()), key, calls.computed());
  }

  /** One of the rows' columns, as the group has it. */
  Column column(Column column, int at) {
    Value value = keys.known(column.require());
    if (!key.containsAll(value.reads())) {
      throw new ScriptError(
          at,
          "Column " + column.name() + " is neither in the GROUP BY nor within an aggregate.",
          "add it to the GROUP BY, by its name and not by its number, or aggregate it with MAX.");
    }
    return new Column(column.name(), value);
  }

  @Override
  public Value apply(SqlNode node) {
    int at = Nodes.line(node);
    if (node instanceof SqlIdentifier name) {
      return column(new Column(String.join(".", name.names), rows.apply(name)), at).value();
    } else if (Expressions.aggregateCall(node) != null) {
      return Value.of(call(node), at);
    } else if (keys.computed().isEmpty() || !Expressions.readsOneRow(node)) {
      return null;
    }
    Value known = keys.known(Expressions.value(node, rows));
    return known.field() == null ? null : known;
  }

  private Field call(SqlNode node) {
    SqlCall call = Expressions.aggregateCall(node);
    String function = Expressions.name(call);
    if (!FUNCTIONS.contains(function)) {
      throw new ScriptError(
          call,
          "The aggregate " + function + " is not supported.",
          "use one of %s. For a value of the first or last row, use ROW_NUMBER()."
              .formatted(String.join(", ", FUNCTIONS)));
    }
    Value whole = Expressions.aggregate(node, rows);
    Field extreme =
        function.matches("MIN|MAX|ANY_VALUE") && call.operandCount() == 1
            ? Expressions.value(call.operand(0), rows).field()
            : null;
    if (extreme == null) {
      return calls.field(whole, function.equals("COUNT") ? "BIGINT" : "");
    }
    // It picks one of the column's values, so it needs no cast and no time zone.
    Value picked = call == node ? Value.picking(function, extreme, whole.line()) : whole;
    return calls.field(picked, extreme.type());
  }
}
