package io.hudijoin.plan.group;

import io.hudijoin.description.Group;
import io.hudijoin.description.Latest;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.AggregateCall;
import io.hudijoin.expression.AggregateCall.Function;
import io.hudijoin.expression.AggregateCall.Order;
import io.hudijoin.expression.AggregateText;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.SqlText;
import io.hudijoin.expression.Step;
import io.hudijoin.plan.Faults;
import io.hudijoin.plan.Grouping;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Relation;
import io.hudijoin.row.Column;
import io.hudijoin.row.Content;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.row.collation.TextOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Turns a group_by() or a latest() into a {@link Grouping}, or refuses what cannot be kept exact.
 */
public final class GroupPlanner {
  private static final String BYTES =
      "compare the text byte for byte with collate=\"binary\", or name another collation there.";

  private final Faults faults;
  private final String id;
  private final String collate;
  private final BiFunction<Relation, String, Expression> compiler;
  private final Supplier<String> newName;

  /** The input, which gains a step for each argument that is an expression. */
  private Relation rows;

  /** {@code compiler} binds to unique names, and {@code newName} gives one that no column has. */
  public GroupPlanner(
      Faults faults,
      String id,
      Relation input,
      String collate,
      BiFunction<Relation, String, Expression> compiler,
      Supplier<String> newName) {
    this.faults = faults;
    this.id = id;
    this.collate = collate;
    this.compiler = compiler;
    this.newName = newName;
    rows = input;
  }

  public Relation group(Group group) {
    List<String> by = by(group.by());
    Map<String, String> visible = new LinkedHashMap<>();
    List<Column> columns = new ArrayList<>();
    for (String name : group.by()) {
      columns.add(keyColumn(rows.column(name)).named(newName.get()));
      faults.add(visible, name, columns.get(columns.size() - 1).name(), "name it once.");
    }
    List<String> key = List.copyOf(visible.values());

    Map<String, Grouping.Call> calls = new LinkedHashMap<>();
    List<AggregateText> texts =
        group.columns().stream().map(item -> AggregateText.parse(item.expression())).toList();
    texts.forEach(
        text ->
            text.calls().values().forEach(it -> calls.computeIfAbsent(it.text(), any -> call(it))));
    calls.values().forEach(call -> columns.add(call.result()));
    Node node =
        new Grouping(
            id,
            rows.node(id + ":rows"),
            by,
            collate,
            List.copyOf(calls.values()),
            List.of(),
            new Schema(columns, key));

    Relation groups = new Relation(node, "", List.of(), Map.copyOf(visible));
    for (int i = 0; i < texts.size(); i++) {
      AggregateText text = texts.get(i);
      Map<String, String> known = new LinkedHashMap<>();
      group.by().forEach(name -> known.put(name, visible.get(name)));
      text.calls().forEach((name, call) -> known.put(name, calls.get(call.text()).result().name()));
      groups = groups.showing(known);
      String plain = groups.named(text.rest());
      Expression rest = plain == null ? rest(groups, text) : null;
      groups = rest == null ? groups : groups.with(new Step(rest, false));
      String unique = rest == null ? known.get(plain) : rest.result().name();
      faults.add(visible, group.columns().get(i).name(), unique, "give one of them another name.");
    }
    return groups.showing(visible);
  }

  public Relation latest(Latest latest) {
    List<String> by = by(latest.by());
    faults.requireColumns(rows, latest.orderBy(), "input");
    List<Order> order = new ArrayList<>();
    boolean descending = false;
    for (String name : latest.orderBy()) {
      descending = latest.descending().get(order.size());
      requireOrder(rows.column(name), name);
      order.add(new Order(rows.visible().get(name), descending, !descending));
    }
    order.addAll(byKey(descending));
    List<Column> columns =
        rows.schema().columns().stream()
            .map(column -> by.contains(column.name()) ? keyColumn(column) : column)
            .toList();
    Node node =
        new Grouping(
            id, rows.node(id + ":rows"), by, collate, List.of(), order, new Schema(columns, by));
    Map<String, String> visible = new LinkedHashMap<>(rows.visible());
    visible.keySet().removeIf(name -> rows.isPairKey(name) && !latest.by().contains(name));
    return new Relation(node, "", List.of(), visible);
  }

  private List<String> by(List<String> names) {
    faults.requireColumns(rows, names, "input");
    names.forEach(name -> requireEquality(rows.column(name), name));
    List<String> by = names.stream().map(rows.visible()::get).toList();
    if (Set.copyOf(by).size() < by.size()) {
      throw faults.of(
          "has one column twice among " + String.join(", ", names) + ".", "name it once.");
    }
    return by;
  }

  private Column keyColumn(Column column) {
    return Grouping.compared(column, collate).nullable(true);
  }

  private List<Order> byKey(boolean descending) {
    return rows.schema().key().stream()
        .map(name -> new Order(name, descending, !descending))
        .toList();
  }

  private Grouping.Call call(AggregateCall call) {
    Column filter = call.filter() == null ? null : value(call.filter(), null);
    if (filter != null && filter.kind() != Kind.BOOLEAN) {
      throw faults.of(
          "has the condition \"%s\", whose type is %s, not BOOLEAN."
              .formatted(call.filter(), filter.kind()),
          "compare it with something, as in \"paid <> 0\".");
    }
    Column argument = call.argument() == null ? null : value(call.argument(), filter);
    Column result = call.result(argument == null ? null : Grouping.compared(argument, collate));
    if (result == null) {
      String needed =
          call.function() == Function.LISTAGG
              ? "STRING"
              : call.function().isList() ? "a type that is no array" : "a number";
      throw faults.of(
          "has %s, whose argument is %s."
              .formatted(call.text(), argument.named("").toString().strip()),
          "CAST it to " + needed + ".");
    }
    boolean listsDistinct = call.distinct() && call.function().isList();
    if (listsDistinct || call.function() == Function.MIN || call.function() == Function.MAX) {
      requireOrder(argument, call.argument());
    } else if (call.distinct()
        || call.function() == Function.ANY_VALUE && argument.kind() == Kind.ARRAY) {
      requireEquality(argument, call.argument());
    }
    List<Order> order = new ArrayList<>();
    if (listsDistinct) {
      order.add(
          call.order().stream().findFirst().orElse(new Order("", false, true)).of(argument.name()));
    } else if (call.function().isList()) {
      for (Order each : call.order()) {
        Column column = value(each.expression(), filter);
        requireOrder(column, each.expression());
        order.add(each.of(column.name()));
      }
      order.addAll(byKey(false));
    }
    return new Grouping.Call(
        call,
        argument == null ? null : argument.name(),
        filter == null ? null : filter.name(),
        order,
        result.named(newName.get()));
  }

  /** The input's column that holds some text's value, where the filter, if any, is TRUE. */
  private Column value(String text, Column filter) {
    String name = rows.named(text);
    if (name != null) {
      return rows.column(name);
    } else if (text.matches("(?i)`[^`]+`|(?!true$|false$|null$)[a-z_]\\w*")) {
      faults.requireColumns(rows, List.of(text.replace("`", "")), "input");
    }
    Expression expression = compiler.apply(rows, text);
    rows = rows.with(new Step(filter == null ? expression : expression.onlyIf(filter), false));
    return expression.result();
  }

  /** What is computed from a group's columns and calls. */
  private Expression rest(Relation groups, AggregateText text) {
    try {
      Expression it = compiler.apply(groups, text.rest());
      return new Expression(text.inFull(it.text()), it.reads(), it.result(), it.formula());
    } catch (Refusal refusal) {
      SqlText words = new SqlText(text.rest());
      for (String name : rows.visible().keySet()) {
        if (words.mentions(name) && groups.named(name) == null) {
          throw faults.of(
              "has \"%s\", in which %s is neither a column of the group nor inside an aggregate that hudijoin knows."
                  .formatted(text.inFull(text.rest()), name),
              "group by it too, or use count, sum, avg, min, max, any_value, array_agg or"
                  + " listagg.");
        }
      }
      throw refusal.cause().refusal(text.inFull(refusal.found()), text.inFull(refusal.fix()));
    }
  }

  private void requireEquality(Column column, String text) {
    String collation = Grouping.compared(column, collate).collation();
    if (column.kind() == Kind.ARRAY) {
      throw faults.of(
          "compares " + text + ", which is an array.", "take a value out, as in \"a[1]\".");
    } else if (collate == null && column.contains(Content.Type.JSON)) {
      throw faults.of(
          "compares " + text + ", and MySQL compares JSON by its meaning, so that 1 equals 1.0.",
          "take a value out with JSON_VALUE, or " + BYTES);
    } else if (collation != null && Collation.named(collation).isEmpty()) {
      throw faults.of(
          "compares %s under the collation %s, which hudijoin cannot match."
              .formatted(text, collation),
          BYTES);
    }
  }

  private void requireOrder(Column column, String text) {
    requireEquality(column, text);
    String collation = Grouping.compared(column, collate).collation();
    if (column.contains(Content.Type.DECIMAL)) {
      throw faults.of(
          "sorts " + text + ", which is held as text, being a DECIMAL of more than 38 digits.",
          "CAST it to a DECIMAL of up to 38.");
    } else if (TextOrder.named(collation).isEmpty()) {
      throw faults.of(
          "sorts %s under the collation %s, whose order hudijoin does not know."
              .formatted(text, collation),
          BYTES);
    }
  }
}
