package io.hudijoin.hudi;

import static java.util.function.Predicate.not;

import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Other columns, or another key, for a table. */
public record SchemaChange(Schema old, Schema next) {
  /**
   * Whether the table's files can stay. Hudi's readers take a file's columns by name, so columns
   * can be added. A type cannot change, not even to a wider one: hudi-rs fails on log files of
   * both.
   */
  public boolean onlyAdds() {
    List<Column> stored = next.columns().stream().map(each -> each.collated(null)).toList();
    return old.key().equals(next.key())
        && old.columns().stream().allMatch(each -> stored.contains(each.collated(null)));
  }

  /** As in "It gains a, and loses b." */
  public String reason() {
    Map<String, List<String>> changes = new TreeMap<>();
    changes.put("gains ", next.names().stream().filter(not(old.names()::contains)).toList());
    changes.put("is keyed by ", old.key().equals(next.key()) ? List.of() : next.key());
    changes.put("loses ", old.names().stream().filter(not(next.names()::contains)).toList());
    changes.put(
        "now has ",
        next.columns().stream()
            .filter(
                column -> old.names().contains(column.name()) && !old.columns().contains(column))
            .map(Column::toString)
            .toList());
    changes.values().removeIf(List::isEmpty);
    return changes.isEmpty()
        ? "A column or an index of its sources has changed."
        : changes.entrySet().stream()
            .map(each -> each.getKey() + String.join(", ", each.getValue()))
            .collect(Collectors.joining(", and ", "It ", "."));
  }
}
