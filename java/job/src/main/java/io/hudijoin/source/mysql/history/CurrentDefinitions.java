package io.hudijoin.source.mysql.history;

import io.hudijoin.error.Cause;
import io.hudijoin.source.mysql.CapturedTable;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.cascade.CascadeGraph;
import io.hudijoin.source.mysql.cascade.flink.CascadeFinder;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The definitions that a job follows, as the server has them now. Beside the captured tables, these
 * are their <i>ancestors</i>, from which foreign keys cascade into them, and the <i>templates</i>,
 * from which a new shard can take its definition.
 */
public record CurrentDefinitions(Selection selection, ServerLookups server) {
  /** Refuses a table in a chain that the job's user may not read. */
  public static CascadeGraph graph(Selection selection, Login login, String password) {
    try (ServerLookups server = new ServerLookups(login, password)) {
      CurrentDefinitions now = new CurrentDefinitions(selection, server);
      Map<TableName, ColumnLayout> layouts = now.captured();
      layouts.forEach(selection::requireFit);
      return now.addAncestors(layouts);
    }
  }

  /** Refuses a stream that no table feeds. */
  public Map<TableName, ColumnLayout> all() {
    Map<TableName, ColumnLayout> layouts = captured();
    List<CapturedTable> unfed = new ArrayList<>(selection.spec().tables());
    layouts.keySet().forEach(table -> unfed.removeAll(selection.captured(table)));
    if (!unfed.isEmpty()) {
      String found = "MySQL table " + unfed.get(0).name() + " has gone since the check.";
      throw Cause.TABLE_MISSING
          .refusal(found, "submit the job again.")
          .about(unfed.stream().map(CapturedTable::name).toList());
    }
    layouts.putAll(templates());
    addAncestors(layouts);
    return layouts;
  }

  private Map<TableName, ColumnLayout> captured() {
    return find(server.tables().stream().filter(selection::captures));
  }

  /**
   * The databases, and the tables that have a shard's columns. They are followed like captured
   * tables, since the binlog says only LIKE, and the server may have changed them by the time that
   * it is read.
   */
  private Map<TableName, ColumnLayout> templates() {
    List<TableName> names = new ArrayList<>();
    for (CapturedTable stream : selection.shards()) {
      String[] columns = stream.used().stream().map(UsedColumn::name).toArray(String[]::new);
      server.each(
          ("SELECT SCHEMA_NAME, '' FROM information_schema.SCHEMATA UNION ALL SELECT TABLE_SCHEMA,"
                  + " TABLE_NAME FROM information_schema.COLUMNS WHERE COLUMN_NAME IN (%s) GROUP BY"
                  + " TABLE_SCHEMA, TABLE_NAME HAVING COUNT(*) >= %d")
              .formatted(
                  String.join(", ", Collections.nCopies(columns.length, "?")), columns.length),
          row -> names.add(new TableName(row.getString(1), row.getString(2))),
          columns);
    }
    Map<TableName, ColumnLayout> layouts =
        find(names.stream().distinct().filter(name -> !selection.captures(name)));
    layouts.entrySet().removeIf(each -> !selection.follows(each.getKey(), each.getValue()));
    return layouts;
  }

  private Map<TableName, ColumnLayout> find(Stream<TableName> names) {
    Map<TableName, ColumnLayout> layouts = new HashMap<>();
    names.forEach(
        name -> server.find(name).ifPresent(now -> layouts.put(selection.canonical(name), now)));
    return layouts;
  }

  private CascadeGraph addAncestors(Map<TableName, ColumnLayout> layouts) {
    Function<TableName, ColumnLayout> adding =
        table -> layouts.computeIfAbsent(table, any -> ancestor(table).orElse(null));
    return new CascadeFinder(selection, adding).find(List.copyOf(layouts.keySet()), table -> true);
  }

  /** Empty if there is no such table. */
  Optional<ColumnLayout> ancestor(TableName table) {
    if (server.denies(table)) {
      String found =
          "A foreign key cascades from %s towards a table of the job, whose user may not read it.";
      String fix =
          "run GRANT SELECT ON %s TO %s, and submit again."
              .formatted(table.quoted(), server.account());
      throw Cause.ACCESS_DENIED.refusal(found.formatted(table), fix).about(table.toString());
    }
    return server.find(table);
  }
}
