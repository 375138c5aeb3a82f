package io.hudijoin.plan.visitors;

import io.hudijoin.expression.Step;
import io.hudijoin.plan.Grouping;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.Calc;
import io.hudijoin.plan.Node.Pair;
import io.hudijoin.plan.Node.Star;
import io.hudijoin.plan.Term;
import io.hudijoin.plan.UnionAll;
import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Cuts each node down to its key and the columns that are used above it.
 *
 * @param wanted may also name columns of other nodes
 */
public record Pruning(List<String> wanted) implements Node.Visitor<Node> {
  @Override
  public Node scan(Node.Scan scan) {
    return scan;
  }

  @Override
  public Calc calc(Calc calc) {
    Schema schema = calc.schema().keeping(wanted);
    Set<String> needed = new LinkedHashSet<>(schema.names());
    Deque<Step> steps = new ArrayDeque<>();
    for (int i = calc.steps().size() - 1; i >= 0; i--) {
      Step step = calc.steps().get(i);
      if (step.filters() || needed.contains(step.expression().result().name())) {
        steps.addFirst(step);
        needed.addAll(step.reads());
      }
    }
    Node input = calc.input().accept(new Pruning(List.copyOf(needed)));
    return new Calc(calc.id(), input, calc.prefix(), List.copyOf(steps), schema.names(), schema);
  }

  @Override
  public Node star(Star star) {
    List<Term> from = star.arms().stream().flatMap(arm -> arm.from().stream()).toList();
    List<Node.Arm> arms =
        star.arms().stream()
            .map(arm -> arm.with(input(arm.input(), arm.to()), arm.required()))
            .toList();
    Schema schema = star.schema().keeping(wanted);
    return new Star(
        star.id(), input(star.driver(), from), arms, star.ttlMillis(), star.repairs(), schema);
  }

  @Override
  public Node pair(Pair pair) {
    List<Pair.Side> sides =
        pair.sides().stream()
            .map(side -> new Pair.Side(input(side.input(), side.on()), side.on(), side.outer()))
            .toList();
    return new Pair(pair.id(), sides, pair.schema().keeping(wanted));
  }

  @Override
  public Node grouping(Grouping grouping) {
    Schema schema = inOwnOrder(grouping.schema());
    List<Grouping.Call> calls =
        grouping.calls().stream().filter(call -> wanted.contains(call.result().name())).toList();
    List<Column> reads = grouping.with(grouping.input(), calls, schema).reads();
    Pruning below = new Pruning(reads.stream().map(Column::name).toList());
    return grouping.with(below.input(grouping.input(), List.of()), calls, schema);
  }

  @Override
  public Node union(UnionAll union) {
    Schema schema = inOwnOrder(union.schema());
    List<UnionAll.Branch> branches = new ArrayList<>();
    for (UnionAll.Branch branch : union.branches()) {
      Map<String, String> columns = new LinkedHashMap<>(branch.columns());
      columns.keySet().retainAll(schema.names());
      Node input = new Pruning(List.copyOf(columns.values())).input(branch.input(), List.of());
      branches.add(new UnionAll.Branch(branch.name(), input, columns));
    }
    return new UnionAll(union.id(), branches, schema);
  }

  private Schema inOwnOrder(Schema schema) {
    return schema.keeping(
        schema.names().stream().filter(schema.keeping(wanted).names()::contains).toList());
  }

  /** In the input's own order, so that a table of which all is used needs no copying. */
  private Node input(Node input, List<Term> joinColumns) {
    Set<String> used = new HashSet<>(wanted);
    used.addAll(input.schema().key());
    joinColumns.forEach(term -> used.add(term.column()));
    return input.accept(
        new Pruning(input.schema().names().stream().filter(used::contains).toList()));
  }
}
