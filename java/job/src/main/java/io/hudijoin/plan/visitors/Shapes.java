package io.hudijoin.plan.visitors;

import io.hudijoin.description.SourceTable;
import io.hudijoin.expression.AggregateCall.Order;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.Step;
import io.hudijoin.plan.Grouping;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Term;
import io.hudijoin.plan.UnionAll;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Writes {@link Node#shape}. Jobs store this text and resume only while it stays the same, so every
 * character of it is written here, and none by another class's {@code toString}.
 */
public final class Shapes implements Node.Visitor<String> {
  @Override
  public String scan(Node.Scan scan) {
    if (scan instanceof Node.MySqlScan mysql) {
      SourceTable table = mysql.table();
      return table.database()
          + "."
          + table.name()
          + ofSource(scan.source())
          + mysql.serverUuid()
          + ")";
    } else if (scan instanceof Node.KafkaScan kafka) {
      return "%s as %s".formatted(scan.source(), schema(scan.schema()))
          + optional(" by ", kafka.topic().orderBy())
          + optional(" if ", kafka.topic().only());
    }
    return scan.source();
  }

  @Override
  public String calc(Node.Calc calc) {
    return calc.input().accept(this)
        + (calc.steps().isEmpty() ? "" : " " + list(calc.steps(), Shapes::step))
        + (calc.picked().equals(calc.schema().names()) ? "" : " " + list(calc.picked()))
        + " as "
        + schema(calc.schema());
  }

  @Override
  public String star(Node.Star star) {
    return "%s(%s)%s".formatted(star.id(), star.driver().accept(this), ttl(star.ttlMillis()))
        + star.arms().stream().map(this::arm).collect(Collectors.joining())
        + (star.repairs() ? " repaired" : "")
        + result(star);
  }

  @Override
  public String pair(Node.Pair pair) {
    return pair.id() + " pairs " + list(pair.sides(), this::side) + result(pair);
  }

  @Override
  public String grouping(Grouping grouping) {
    return "%s groups (%s) by %s over %s"
            .formatted(
                grouping.id(),
                grouping.input().accept(this),
                list(grouping.by()),
                list(grouping.reads(), Shapes::column))
        + " with %s first by %s as %s"
            .formatted(
                list(grouping.calls(), Shapes::call),
                list(grouping.firstBy(), Shapes::order),
                list(grouping.schema().names()));
  }

  @Override
  public String union(UnionAll union) {
    Function<UnionAll.Branch, String> branch =
        it ->
            "%s: (%s) %s"
                .formatted(
                    it.name(), it.input().accept(this), list(List.copyOf(it.columns().values())));
    return "%s unites %s as %s"
        .formatted(union.id(), list(union.branches(), branch), schema(union.schema()));
  }

  private static String call(Grouping.Call call) {
    return call.written().text()
        + optional(" of ", call.argument())
        + optional(" if ", call.filter())
        + " by "
        + list(call.order(), Shapes::order);
  }

  private static String order(Order order) {
    return order.expression() + (order.descending() ? " DESC" : "");
  }

  public static String ofSource(String id) {
    return " of " + id + " (server ";
  }

  private String arm(Node.Arm arm) {
    String how = arm.required() ? "inner" : "left";
    return " %s join (%s)%s".formatted(how, arm.input().accept(this), ttl(arm.ttlMillis()))
        + " on %s = %s".formatted(list(arm.from(), Shapes::term), list(arm.to(), Shapes::term));
  }

  private String side(Node.Pair.Side side) {
    return (side.outer() ? "outer " : "")
        + "(%s) on %s".formatted(side.input().accept(this), list(side.on(), Shapes::term));
  }

  /** State from before the last words were added has a float key cut to a whole number. */
  private static String result(Node.Joined join) {
    boolean floats = join.inputs().stream().anyMatch(input -> input.schema().hasFloatInKey());
    return " as " + list(join.schema().names()) + (floats ? " with exact float keys" : "");
  }

  private static String step(Step step) {
    Expression expression = step.expression();
    return (step.filters() ? "where " : expression.result().name() + " = ")
        + "%s of %s".formatted(expression.text(), list(expression.reads(), Shapes::column));
  }

  private static String term(Term term) {
    return term.column()
        + optional(" COLLATE ", term.collation())
        + (term.asNumber() ? " AS NUMBER" : "");
  }

  private static String schema(Schema schema) {
    return list(schema.columns(), Shapes::column) + " key " + list(schema.key());
  }

  private static String column(Column column) {
    String digits = "(" + column.precision() + "," + column.scale() + ")";
    return "%s %s".formatted(column.name(), column.kind().name())
        + (column.kind() == Kind.DECIMAL ? digits : "")
        + (column.kind() == Kind.ARRAY ? " OF" + column(column.element()) : "")
        + optional(" COLLATE ", column.collation());
  }

  private static String ttl(long millis) {
    return millis > 0 ? " with ttl" : "";
  }

  private static String optional(String word, String value) {
    return value == null ? "" : word + value;
  }

  private static String list(List<String> names) {
    return "[" + String.join(", ", names) + "]";
  }

  private static <T> String list(List<T> items, Function<T, String> text) {
    return list(items.stream().map(text).toList());
  }
}
