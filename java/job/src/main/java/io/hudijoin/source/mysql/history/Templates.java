package io.hudijoin.source.mysql.history;

import io.hudijoin.source.mysql.CapturedTable;
import io.hudijoin.source.mysql.CapturedTable.Used;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.table.Collations;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds what a new shard can take its definition from: the tables that have a shard's columns, and
 * the databases. They are followed like captured tables, since the binlog says only LIKE, and the
 * server may have changed them by the time that it is read.
 */
public final class Templates {
  private Templates() {}

  public static Map<TableName, ColumnLayout> find(Selection selection, ServerLookups server) {
    Map<TableName, ColumnLayout> layouts = new HashMap<>();
    if (selection.shards().isEmpty()) {
      return layouts;
    }
    server.each(
        "SELECT SCHEMA_NAME, DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA",
        row ->
            layouts.put(
                selection.canonical(TableName.ofDatabase(row.getString(1))),
                ColumnLayout.ofDatabase(Collations.canonical(row.getString(2)))));
    List<TableName> tables = new ArrayList<>();
    for (CapturedTable stream : selection.shards()) {
      String[] names = stream.used().stream().map(Used::name).toArray(String[]::new);
      server.each(
          ("SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.COLUMNS WHERE COLUMN_NAME IN"
                  + " (%s) GROUP BY TABLE_SCHEMA, TABLE_NAME HAVING COUNT(*) >= %d")
              .formatted(String.join(", ", Collections.nCopies(names.length, "?")), names.length),
          row -> tables.add(selection.canonical(new TableName(row.getString(1), row.getString(2)))),
          names);
    }
    tables.removeIf(selection::captures);
    tables.forEach(table -> server.find(table).ifPresent(layout -> layouts.put(table, layout)));
    layouts.entrySet().removeIf(each -> !selection.follows(each.getKey(), each.getValue()));
    return layouts;
  }
}
