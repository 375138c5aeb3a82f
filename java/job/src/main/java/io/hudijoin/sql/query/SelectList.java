package io.hudijoin.sql.query;

import io.hudijoin.sql.query.QueryResolver.Resolved;
import io.hudijoin.sql.query.Relation.Compute;
import io.hudijoin.sql.query.Relation.Filter;
import io.hudijoin.sql.query.Relation.Ranked;
import io.hudijoin.sql.query.Scope.Column;
import io.hudijoin.sql.query.Value.Field;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.ScriptError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWindow;

/**
 * Resolves the clauses of a SELECT that take effect after its WHERE. In SQL's order, they are GROUP
 * BY, HAVING, the windows, QUALIFY, the list itself and DISTINCT.
 */
final class SelectList {
  private final QueryResolver resolver;
  private final SqlSelect select;
  private final Scope from;

  /** Null without a GROUP BY. */
  private final Grouping grouping;

  /** What the windows partition and order by. */
  private final NamedValues ranked;

  /** By their partition and order. */
  private final Map<List<?>, Field> numbers = new HashMap<>();

  private final List<UnaryOperator<Relation>> windows = new ArrayList<>();

  SelectList(QueryResolver resolver, SqlSelect select, Scope from) {
    this.resolver = resolver;
    this.select = select;
    this.from = from;
    grouping = select.getGroup() == null ? null : Grouping.of(resolver, select.getGroup(), from);
    ranked = new NamedValues(resolver, "window");
  }

  /** {@code input} has the rows that pass the WHERE. */
  Resolved resolve(Relation input) {
    List<Column> columns = columns();
    List<Value> having = Expressions.conjuncts(select.getHaving(), this::grouped);
    if (grouping == null && !having.isEmpty()) {
      throw new ScriptError(select.getHaving(), "HAVING needs a GROUP BY.", "use WHERE.");
    }
    Scope aliases = new Scope(columns, List.of());
    List<Value> qualify =
        Expressions.conjuncts(
            select.getQualify(), it -> isAlias(it, aliases) ? aliases.apply(it) : windowed(it));

    Relation rows = grouping == null ? input : Filter.of(grouping.over(input), having);
    rows = Compute.of(rows, ranked.computed());
    for (UnaryOperator<Relation> window : windows) {
      rows = window.apply(rows);
    }
    // An expression that partitions the rows is their key, so it must not be computed again.
    Scope result = new Scope(columns.stream().map(ranked::known).toList(), List.of());
    Resolved all = new Resolved(Filter.of(rows, qualify), result);
    return select.isDistinct() ? Grouping.distinct(resolver, all, Nodes.line(select)) : all;
  }

  private List<Column> columns() {
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < select.getSelectList().size(); i++) {
      SqlNode item = select.getSelectList().get(i);
      if (item instanceof SqlIdentifier star && star.isStar()) {
        for (Column column : from.qualified(star.names, Nodes.line(star))) {
          columns.add(grouping == null ? column : grouping.column(column, Nodes.line(star)));
        }
        continue;
      }
      boolean renamed = item.getKind() == SqlKind.AS;
      SqlNode value = renamed ? ((SqlCall) item).operand(0) : item;
      SqlNode alias = renamed ? ((SqlCall) item).operand(1) : item;
      String name = alias instanceof SqlIdentifier id ? Nodes.last(id.names) : "EXPR$" + i;
      Column column = new Column(name, Expressions.value(value, this::windowed));
      columns.add(grouping == null ? column : grouping.keys().known(column));
    }
    return columns;
  }

  private boolean isAlias(SqlNode node, Scope aliases) {
    return node instanceof SqlIdentifier name
        && name.isSimple()
        && aliases.names().contains(name.getSimple())
        && !from.names().contains(name.getSimple());
  }

  private Value grouped(SqlNode node) {
    return grouping == null ? from.apply(node) : grouping.apply(node);
  }

  private Value windowed(SqlNode node) {
    return node.getKind() == SqlKind.OVER ? number((SqlCall) node) : grouped(node);
  }

  private Value number(SqlCall over) {
    int line = Nodes.line(over);
    if (!Expressions.name(over.operand(0)).equals("ROW_NUMBER")
        || !(over.operand(1) instanceof SqlWindow window)
        || window.getPartitionList().isEmpty()
        || window.getOrderList().isEmpty()
        || window.getRefName() != null
        || window.getLowerBound() != null) {
      throw Unsupported.window(over);
    }
    List<Field> key = window.getPartitionList().stream().map(this::field).distinct().toList();
    List<Ranked.Order> order = new ArrayList<>();
    window.getOrderList().forEach(item -> addOrder(item, order));
    List<?> spec = List.of(key, order);
    if (!numbers.containsKey(spec)) {
      Field number = resolver.newField("window.number", "");
      numbers.put(spec, number);
      windows.add(input -> new Ranked(line, input, key, order, number));
    }
    return Value.of(numbers.get(spec), line);
  }

  private void addOrder(SqlNode item, List<Ranked.Order> order) {
    SqlKind nulls = item.getKind();
    boolean placesNulls = nulls == SqlKind.NULLS_FIRST || nulls == SqlKind.NULLS_LAST;
    SqlNode directed = placesNulls ? ((SqlCall) item).operand(0) : item;
    boolean descending = directed.getKind() == SqlKind.DESCENDING;
    SqlNode node = descending ? ((SqlCall) directed).operand(0) : directed;
    Field field = from.isArrival(node) ? null : field(node);
    if (field != null && nulls == (descending ? SqlKind.NULLS_FIRST : SqlKind.NULLS_LAST)) {
      Value isNull = Value.nullness(field, Nodes.line(node));
      order.add(new Ranked.Order(ranked.field(isNull), descending));
    }
    if (order.stream().noneMatch(it -> field != null && field.equals(it.field()))) {
      order.add(new Ranked.Order(field, descending));
    }
  }

  private Field field(SqlNode node) {
    return ranked.field(Expressions.value(node, this::grouped));
  }
}
