package io.hudijoin.plan;

import io.hudijoin.description.Drop;
import io.hudijoin.description.Group;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.Where;
import io.hudijoin.description.Latest;
import io.hudijoin.description.Union;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.Step;
import io.hudijoin.plan.group.GroupPlanner;
import io.hudijoin.plan.join.JoinPlanner;
import io.hudijoin.plan.join.UnionPlanner;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Plans the stream that one table is written from. */
public final class StreamPlanner {
  private final String table;
  private final Function<Input, Node.Scan> scans;
  private final Choices kept;
  private final Expression.Compiler compiler;
  private final Set<Integer> pairs = new TreeSet<>();
  private int tables;
  private int joins;
  private int values;
  private int groupings;
  private int unions;

  /** {@code kept} is null for a table that is planned anew. */
  public StreamPlanner(
      String table, Function<Input, Node.Scan> scans, Choices kept, Expression.Compiler compiler) {
    this.kept = kept;
    this.table = table;
    this.scans = scans;
    this.compiler = compiler;
  }

  public Node plan(Input input) {
    Node stream = relation(input).result("select:" + table);
    SourceView.requireNoStandIn(stream);
    return stream;
  }

  /** As in {@link Choices}, once the stream is planned. */
  Set<Integer> pairs() {
    return pairs;
  }

  private Relation relation(Input input) {
    if (input instanceof Select select) {
      return select(relation(select.input()), select.columns());
    } else if (input instanceof Where where) {
      return where(relation(where.input()), where.condition());
    } else if (input instanceof Join join) {
      return join(join);
    } else if (input instanceof Drop drop) {
      return drop(relation(drop.input()), drop.columns());
    } else if (input instanceof Group group) {
      return grouping(group.input(), "group_by()", group.collate()).group(group);
    } else if (input instanceof Latest latest) {
      return grouping(latest.input(), "latest()", latest.collate()).latest(latest);
    } else if (input instanceof Union union) {
      String id = "select:" + table + "/union" + ++unions;
      List<Relation> branches = union.inputs().stream().map(this::relation).toList();
      return new UnionPlanner(new Faults("A union for table " + table), id, union, branches)
          .plan(this::newName);
    }
    return SourceView.of(scans.apply(input), kept).relation(prefix(++tables));
  }

  /** Goes before the names of the columns of a stream's sources, which count from 1. */
  static String prefix(int source) {
    return "t" + source + ".";
  }

  private Relation join(Join join) {
    int number = ++joins;
    // It goes into the names of files, so it must not grow with the depth of a chain.
    String id = "join:" + table + (number == 1 ? "" : "/" + number);
    Relation left = relation(join.left());
    Relation right = relation(join.right());
    Relation joined =
        new JoinPlanner(table, id, join, left, right, this::newName)
            .plan(kept != null && kept.pairs().contains(number));
    if (joined.base() instanceof Node.Pair) {
      pairs.add(number);
    }
    return joined;
  }

  private GroupPlanner grouping(Input input, String call, String collate) {
    String id = "join:" + table + "/group" + ++groupings;
    Faults faults = new Faults("A " + call + " for table " + table);
    return new GroupPlanner(faults, id, relation(input), collate, this::compile, this::newName);
  }

  private Relation drop(Relation input, List<String> columns) {
    Faults faults = new Faults("A drop() for table " + table);
    faults.requireColumns(input, columns, "input");
    // It may have been renamed, and would then come back as a new column.
    columns.forEach(name -> SourceView.requireNoStandIn(input.visible().get(name)));
    Map<String, String> visible = new LinkedHashMap<>(input.visible());
    visible.keySet().removeAll(columns);
    for (String key : input.schema().key()) {
      if (!visible.containsValue(key)) {
        throw faults.of(
            "names " + input.nameOf(key) + ", which is part of the key.",
            "keep it. Rows are told apart by their key.");
      }
    }
    return input.showing(visible);
  }

  private Relation where(Relation input, String condition) {
    Expression expression = compile(input, condition);
    if (expression.result().kind() != Kind.BOOLEAN) {
      throw new Faults("A where() for table " + table)
          .of(
              "has the condition \"%s\", whose type is %s, not BOOLEAN."
                  .formatted(condition, expression.result().kind()),
              "compare it with something, as in \"paid <> 0\".");
    }
    return input.with(new Step(expression, true));
  }

  private Relation select(Relation input, List<Select.Item> items) {
    Faults faults = new Faults("A select() for table " + table);
    String rename = "give one of them another name.";
    Relation result = input;
    Map<String, String> picked = new LinkedHashMap<>();
    Set<String> replaceable = new HashSet<>();
    for (Select.Item item : items) {
      // A column that has a name of its own takes the place of that in an earlier "*".
      BiConsumer<String, String> add =
          item.name() != null && replaceable.remove(item.name())
              ? picked::put
              : (name, unique) -> faults.add(picked, name, unique, rename);
      String column = input.named(item.expression());
      if (item.name() == null && item.expression().strip().equals("*")) {
        input.visible().forEach(add);
        replaceable.addAll(input.visible().keySet());
      } else if (column != null) {
        String name = item.name() == null ? column : item.name();
        add.accept(name, input.visible().get(column));
      } else if (item.name() == null) {
        String hint = " An expression needs a name, as in select(total=\"price * num\").";
        throw faults.noColumn(input, item.expression(), "input", hint);
      } else {
        Expression expression = compile(input, item.expression());
        result = result.with(new Step(expression, false));
        add.accept(item.name(), expression.result().name());
      }
    }
    Map<String, String> visible = new LinkedHashMap<>();
    input.schema().key().stream()
        .filter(key -> !picked.containsValue(key))
        .forEach(key -> visible.put(input.nameOf(key), key));
    String fix = "rename it. The key is always kept, and one of its columns has that name.";
    picked.forEach((name, unique) -> faults.add(visible, name, unique, fix));
    return result.showing(visible);
  }

  /** Compiles over the author's names, then binds to the unique ones. */
  private Expression compile(Relation input, String text) {
    Expression expression = compiler.compile(text, input.columns());
    List<Column> reads = expression.reads().stream().map(it -> input.column(it.name())).toList();
    return new Expression(text, reads, expression.result().named(newName()), expression.formula());
  }

  private String newName() {
    return "v" + ++values;
  }
}
