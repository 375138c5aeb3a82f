package io.hudijoin.plan;

import io.hudijoin.expression.Step;
import io.hudijoin.plan.Node.Calc;
import io.hudijoin.plan.Node.Pair;
import io.hudijoin.plan.Node.Star;
import io.hudijoin.row.Schema;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Cuts each node down to its key and the columns that are used above it. */
final class Pruning {
  private Pruning() {}

  static Calc calc(Calc calc, List<String> wanted) {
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
    Node input = prune(calc.input(), List.copyOf(needed));
    return new Calc(calc.id(), input, calc.prefix(), List.copyOf(steps), schema.names(), schema);
  }

  /** {@code wanted} may also name columns of other nodes. */
  private static Node prune(Node node, List<String> wanted) {
    if (node instanceof Calc calc) {
      return calc(calc, wanted);
    } else if (node instanceof Star star) {
      List<Term> from = star.arms().stream().flatMap(arm -> arm.from().stream()).toList();
      return new Star(
          star.id(),
          input(star.driver(), wanted, from),
          star.arms().stream()
              .map(arm -> arm.with(input(arm.input(), wanted, arm.to()), arm.required()))
              .toList(),
          star.ttlMillis(),
          star.repairs(),
          star.schema().keeping(wanted));
    } else if (node instanceof Pair pair) {
      return new Pair(
          pair.id(),
          pair.sides().stream()
              .map(
                  side ->
                      new Pair.Side(
                          input(side.input(), wanted, side.on()), side.on(), side.outer()))
              .toList(),
          pair.schema().keeping(wanted));
    }
    return node;
  }

  /** In the input's own order, so that a table of which all is used needs no copying. */
  private static Node input(Node input, List<String> wanted, List<Term> joinColumns) {
    Set<String> used = new HashSet<>(wanted);
    used.addAll(input.schema().key());
    joinColumns.forEach(term -> used.add(term.column()));
    return prune(input, input.schema().names().stream().filter(used::contains).toList());
  }
}
