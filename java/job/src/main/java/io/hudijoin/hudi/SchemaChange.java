package io.hudijoin.hudi;

import static java.util.function.Predicate.not;

import io.hudijoin.codec.Json;
import io.hudijoin.row.Column;
import io.hudijoin.row.Schema;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Other columns for a table that keeps its files. Hudi's readers take a file's columns by name, so
 * columns can come and go in place. A type cannot change, not even to a wider one: hudi-rs fails on
 * log files of both types.
 */
public record SchemaChange(TableInfo table, Schema next) {
  /** Whether all files that the table has, or has had, can be read with the next columns. */
  public boolean isReadable() {
    List<Column> written =
        Stream.concat(table.schema().columns().stream(), table.dropped().stream()).toList();
    return table.schema().key().equals(next.key())
        && next.columns().stream()
            .allMatch(now -> written.stream().allMatch(was -> reads(now, was)));
  }

  /** As in "It gains a, and loses b." */
  public String reason() {
    Schema old = table.schema();
    Map<String, List<String>> changes = new TreeMap<>();
    changes.put("gains ", next.names().stream().filter(not(old.names()::contains)).toList());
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
        ? "A column of its sources has changed."
        : changes.entrySet().stream()
            .map(each -> each.getKey() + String.join(", ", each.getValue()))
            .collect(Collectors.joining(", and ", "It ", "."));
  }

  /** The table's details once it has the next columns. */
  TableInfo applied() {
    List<Column> dropped =
        Stream.concat(table.dropped().stream(), table.schema().columns().stream())
            .filter(column -> !next.names().contains(column.name()))
            .toList();
    return Json.with(table.with(next), "dropped", dropped);
  }

  /** Some readers ignore the case of a name. */
  private boolean reads(Column now, Column was) {
    return now.name().equals(was.name())
        ? now.collated(null).equals(was.collated(null))
        : !now.name().equalsIgnoreCase(was.name()) || table.schema().columns().contains(now);
  }
}
