package io.hudijoin.plan;

import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Join;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.description.JobDescription.Where;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.Step;
import io.hudijoin.plan.join.JoinPlanner;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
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
    for (Select.Item item : items) {
      String column = item.expression().strip().replaceFirst("^`([^`]+)`$", "$1");
      if (item.name() == null && column.equals("*")) {
        input.visible().forEach((name, unique) -> faults.add(picked, name, unique, rename));
      } else if (input.visible().containsKey(column)) {
        String name = item.name() == null ? column : item.name();
        faults.add(picked, name, input.visible().get(column), rename);
      } else if (item.name() == null) {
        String hint = " An expression needs a name, as in select(total=\"price * num\").";
        throw faults.noColumn(input, column, "input", hint);
      } else {
        Expression expression = compile(input, item.expression());
        result = result.with(new Step(expression, false));
        faults.add(picked, item.name(), expression.result().name(), rename);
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
