package io.hudijoin.deployment;

import io.hudijoin.codec.Json;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.SourceTable;
import io.hudijoin.description.SourceTable.Substitute;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Saved rows know their columns by position, and MySQL is read by name. So a MySQL table's columns
 * keep the order and the letter case in which they were deployed, for as long as a table that reads
 * it goes on. So do their spellings, and the unique index that stands in for a primary key.
 */
final class ColumnOrder {
  private final Map<List<String>, SourceTable> earlier = new HashMap<>();

  /** {@code goesOn} is asked the name of each table that {@code deployed} writes. */
  ColumnOrder(JobDescription deployed, Predicate<String> goesOn) {
    List<JobDescription.Input> read =
        deployed.writes().stream()
            .filter(write -> goesOn.test(write.name()))
            .flatMap(write -> write.input().leaves())
            .map(leaf -> leaf instanceof FromMySql from ? from.plain() : leaf)
            .toList();
    for (Server server : deployed.servers()) {
      for (SourceTable table : server.tables()) {
        if (read.contains(new FromMySql(server.id(), table.database(), table.name()))) {
          earlier.put(id(server, table), table);
        }
      }
    }
  }

  JobDescription restore(JobDescription job) {
    List<Server> servers = new ArrayList<>();
    for (Server server : job.servers()) {
      List<SourceTable> tables =
          server.tables().stream()
              .map(table -> restore(table, earlier.getOrDefault(id(server, table), table)))
              .toList();
      servers.add(Json.with(server, "tables", tables));
    }
    return job.with(servers, job.estimatedRows());
  }

  /** A new column stays where MySQL has it. */
  private static SourceTable restore(SourceTable table, SourceTable was) {
    List<String> order = was.names();
    UnaryOperator<String> spell = name -> respelt(name, order);
    List<SourceColumn> columns = new ArrayList<>(table.columns());
    columns.replaceAll(column -> Json.with(column, "name", spell.apply(column.name())));
    Predicate<SourceColumn> isOld = column -> order.contains(column.name());
    List<SourceColumn> old = new ArrayList<>(columns.stream().filter(isOld).toList());
    old.sort(Comparator.comparing(column -> order.indexOf(column.name())));
    columns.replaceAll(column -> isOld.test(column) ? old.remove(0) : column);
    UnaryOperator<List<String>> spellAll = names -> names.stream().map(spell).toList();
    Substitute substitute = table.substitute();
    boolean keepsKey =
        substitute != null
            && substitute.indexes().stream().map(spellAll).anyMatch(was.key()::equals);
    return new SourceTable(
            table.database(),
            table.name(),
            columns,
            keepsKey ? was.key() : spellAll.apply(table.key()),
            table.uniques().stream().map(spellAll).toList(),
            table.shards(),
            substitute,
            null)
        .speltAfter(was.spellings());
  }

  private static String respelt(String name, List<String> names) {
    return names.contains(name)
        ? name
        : names.stream().filter(name::equalsIgnoreCase).findFirst().orElse(name);
  }

  private static List<String> id(Server server, SourceTable table) {
    return List.of(server.uuid(), table.database(), table.name());
  }
}
