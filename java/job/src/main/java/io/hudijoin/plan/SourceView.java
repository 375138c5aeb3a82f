package io.hudijoin.plan;

import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Select;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.Step;
import io.hudijoin.row.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A source as one table sees it. A column that the table has not seen is hidden. One that is gone,
 * or has another type now, has a stand-in, so that the job may still name it where that has no
 * effect on any row.
 */
public record SourceView(Node.Scan scan, List<Column> seen) {
  private static final String STAND_IN = "gone.";

  /** {@code choices} may be null. A topic's columns are the author's, so it is seen whole. */
  static SourceView of(Node.Scan scan, Choices choices) {
    List<Column> all = scan.schema().columns();
    return new SourceView(
        scan, choices == null ? all : scan.tableId().map(choices.columns()::get).orElse(all));
  }

  /** Refuses a stream whose rows depend on a stand-in. */
  static void requireNoStandIn(Node stream) {
    if (stream
        .walk()
        .flatMap(node -> node instanceof Node.Calc calc ? calc.steps().stream() : Stream.empty())
        .anyMatch(step -> step.expression().result().name().startsWith(STAND_IN))) {
      throw changed();
    }
  }

  /** Refuses a column that is a stand-in, by its unique name. */
  static void requireNoStandIn(String column) {
    if (column.startsWith(STAND_IN)) {
      throw changed();
    }
  }

  /** The source's columns whose names the table has not seen. */
  List<Column> unseen() {
    List<String> names = seen.stream().map(Column::name).toList();
    return scan.schema().columns().stream().filter(each -> !names.contains(each.name())).toList();
  }

  /** {@code prefix} makes the names of its columns unique. */
  Relation relation(String prefix) {
    Map<String, String> visible = new LinkedHashMap<>();
    present().forEach(column -> visible.put(column.name(), prefix + column.name()));
    if (!visible.keySet().containsAll(scan.schema().key())) {
      throw changed();
    }
    List<Step> standIns = new ArrayList<>();
    for (Column column : gone()) {
      Column standIn = column.named(STAND_IN + prefix + column.name());
      standIns.add(new Step(new Expression("NULL", List.of(), standIn, none -> null), false));
      visible.put(column.name(), standIn.name());
    }
    return new Relation(scan, prefix, standIns, visible);
  }

  /** The same in an author's terms, for the batch join, which follows the description. */
  Input described(Input source) {
    if (gone().isEmpty() && unseen().isEmpty()) {
      return source;
    }
    List<Select.Item> items = new ArrayList<>();
    present().forEach(column -> items.add(new Select.Item(column.name(), column.name())));
    for (Column column : gone()) {
      String type = column.logicalType().asSerializableString();
      items.add(new Select.Item(column.name(), "CAST(NULL AS " + type + ")"));
    }
    return new Select(source, items);
  }

  private List<Column> present() {
    return scan.schema().columns().stream().filter(seen::contains).toList();
  }

  private List<Column> gone() {
    return seen.stream().filter(column -> !scan.schema().columns().contains(column)).toList();
  }

  private static Refusal changed() {
    String found = "A column that the table uses has changed.";
    return Cause.DEFINITION_CHANGED.refusal(found, "plan the table anew.");
  }
}
