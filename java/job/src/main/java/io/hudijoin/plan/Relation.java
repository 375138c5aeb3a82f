package io.hudijoin.plan;

import io.hudijoin.expression.Step;
import io.hudijoin.plan.Node.Calc;
import io.hudijoin.plan.visitors.Pruning;
import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A stream while it is planned. Its steps are not a node yet, so that a later look-up can still go
 * into the star beneath them.
 *
 * @param prefix makes the names of a scan's columns unique
 * @param visible the author's name for each column, and the unique one
 */
public record Relation(Node base, String prefix, List<Step> steps, Map<String, String> visible) {
  /** Every column, visible or not, by its unique name. */
  public Schema schema() {
    Schema stored = base.schema().renamed(prefix::concat);
    Stream<Column> computed =
        steps.stream().filter(step -> !step.filters()).map(step -> step.expression().result());
    List<Column> columns = Stream.concat(stored.columns().stream(), computed).toList();
    return new Schema(columns, stored.key(), stored.uniques());
  }

  public Column column(String visibleName) {
    return schema().column(visible.get(visibleName));
  }

  /** The author's name for the column that some text is, with or without backticks, or null. */
  public String named(String text) {
    String name = text.strip().replaceFirst("^`([^`]+)`$", "$1");
    return visible.containsKey(name) ? name : null;
  }

  /** The columns as the author knows them. */
  public List<Column> columns() {
    Schema all = schema();
    return visible.entrySet().stream()
        .map(name -> all.column(name.getValue()).named(name.getKey()))
        .toList();
  }

  /** The first name that the author has for a column, or null. */
  public String nameOf(String uniqueName) {
    return visible.keySet().stream()
        .filter(name -> visible.get(name).equals(uniqueName))
        .findFirst()
        .orElse(null);
  }

  public Relation with(Step step) {
    return new Relation(
        base, prefix, Stream.concat(steps.stream(), Stream.of(step)).toList(), visible);
  }

  public Relation showing(Map<String, String> names) {
    return new Relation(base, prefix, steps, names);
  }

  /** Whether a name is that of a pair's key, which means nothing once there is another. */
  public boolean isPairKey(String name) {
    return name.equals(Node.Pair.KEY) && schema().key().contains(visible.get(name));
  }

  public Node node(String id) {
    return steps.isEmpty() && base instanceof Node.Joined ? base : calc(id);
  }

  /**
   * What is written: the visible columns by their own names, and nothing computed or kept in vain.
   */
  Node result(String id) {
    Schema all = schema();
    Schema shown =
        new Schema(
            columns(),
            all.key().stream().map(this::nameOf).toList(),
            all.uniques().stream()
                .filter(visible.values()::containsAll)
                .map(unique -> unique.stream().map(this::nameOf).toList())
                .toList());
    List<String> picked = List.copyOf(visible.values());
    if (base instanceof Node.Scan
        && steps.isEmpty()
        && shown.equals(base.schema())
        && picked.equals(all.names())) {
      return base;
    }
    Calc pruned = new Pruning(picked).calc(calc(id));
    return new Calc(id, pruned.input(), prefix, pruned.steps(), picked, shown);
  }

  private Calc calc(String id) {
    Schema all = schema();
    return new Calc(id, base, prefix, steps, all.names(), all);
  }
}
