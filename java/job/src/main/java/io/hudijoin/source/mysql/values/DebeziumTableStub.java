package io.hudijoin.source.mysql.values;

import io.debezium.relational.Column;
import io.debezium.relational.ColumnEditor;
import io.debezium.relational.Table;
import io.debezium.relational.TableEditor;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges;
import io.debezium.relational.history.TableChanges.TableChange;
import io.hudijoin.codec.Json;
import io.hudijoin.row.Kind;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import java.nio.charset.StandardCharsets;
import java.sql.Types;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * The table that Debezium is told of: the used columns, each as a long, a double, bytes, or as the
 * text that MySQL prints. Debezium logs a conversion that fails and gives NULL, so it gets none to
 * do.
 */
public final class DebeziumTableStub {
  /** In the binlog, tables go by aliases: Debezium cannot tell names apart that are not ASCII. */
  public static final String ALIAS_DATABASE = "hudijoin_alias";

  private DebeziumTableStub() {}

  /** All that the chunk splitter asks of a table: whether its bounds are numbers. */
  public static TableChange forSplitting(TableId id, boolean numbers) {
    return change(single(id, "bound", numbers ? Kind.BIGINT : Kind.STRING, null));
  }

  public static TableChange forSnapshot(TableId id, Selection selection) {
    return change(table(id, selection.inSnapshot(name(id)), selection.key(name(id)), null));
  }

  /** The layout rides in a comment, so that Flink CDC saves it with the binlog position. */
  public static TableChange forBinlog(TableName name, ColumnLayout layout, Selection selection) {
    if (selection.captures(name)) {
      return change(
          table(alias(name), selection.used(name), selection.key(name), Json.print(layout)));
    }
    return change(single(alias(name), "layout", Kind.BIGINT, Json.print(layout)));
  }

  /** The layouts that were saved with these stubs. */
  public static Map<TableName, ColumnLayout> layouts(Map<TableId, TableChange> stubs) {
    Map<TableName, ColumnLayout> layouts = new HashMap<>();
    for (TableId id : stubs.keySet()) {
      String comment = stubs.get(id).getTable().columns().get(0).comment();
      layouts.put(name(id), Json.parse(comment, ColumnLayout.class));
    }
    return layouts;
  }

  public static TableId alias(TableName name) {
    return new TableId(ALIAS_DATABASE, null, "t" + hex(name.database()) + "_" + hex(name.table()));
  }

  public static TableName name(TableId id) {
    if (!id.catalog().equals(ALIAS_DATABASE)) {
      return new TableName(id.catalog(), id.table());
    }
    String[] parts = id.table().substring(1).split("_", -1);
    return new TableName(text(parts[0]), text(parts[1]));
  }

  /** A table of one column, which is its key unless it holds bytes. */
  public static Table single(TableId id, String column, Kind kind, String comment) {
    List<String> key = kind == Kind.BYTES ? List.of() : List.of(column);
    return table(id, List.of(new UsedColumn(column, null, kind)), key, comment);
  }

  private static Table table(
      TableId id, List<UsedColumn> columns, List<String> key, String comment) {
    TableEditor table = Table.editor().tableId(id);
    for (UsedColumn used : columns) {
      ColumnEditor column = Column.editor().name(used.name()).optional(true);
      switch (used.kind()) {
        case BOOLEAN, INT, BIGINT -> column.type("BIGINT").jdbcType(Types.BIGINT);
        case FLOAT, DOUBLE -> column.type("DOUBLE").jdbcType(Types.DOUBLE);
        case BYTES -> column.type("LONGBLOB").jdbcType(Types.BLOB);
        default -> column.type("LONGTEXT").jdbcType(Types.VARCHAR).charsetName("utf8mb4");
      }
      table.addColumn(column.comment(table.columns().isEmpty() ? comment : null).create());
    }
    return table.setPrimaryKeyNames(key).create();
  }

  private static TableChange change(Table table) {
    return new TableChange(TableChanges.TableChangeType.CREATE, table);
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8));
  }

  private static String text(String hex) {
    return new String(HexFormat.of().parseHex(hex), StandardCharsets.UTF_8);
  }
}
