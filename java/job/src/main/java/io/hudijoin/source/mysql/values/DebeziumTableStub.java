package io.hudijoin.source.mysql.values;

import io.debezium.relational.Column;
import io.debezium.relational.ColumnEditor;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges;
import io.debezium.relational.history.TableChanges.TableChange;
import io.hudijoin.codec.Json;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import java.nio.charset.StandardCharsets;
import java.sql.Types;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/** What Flink CDC is told of a table: one column. Rows pass by it, in batches of our own. */
public final class DebeziumTableStub {
  /** In the binlog, tables go by aliases: Debezium cannot tell names apart that are not ASCII. */
  public static final String ALIAS_DATABASE = "hudijoin_alias";

  private DebeziumTableStub() {}

  /** All that the chunk splitter asks of a table: whether its bounds are numbers. */
  public static TableChange forSplitting(TableId id, boolean numbers) {
    return stub(id, "bound", numbers, null);
  }

  /** The layout rides in a comment, so that Flink CDC saves it with the binlog position. */
  public static TableChange forBinlog(TableName name, ColumnLayout layout) {
    return stub(alias(name), "layout", true, Json.print(layout));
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

  private static TableChange stub(TableId id, String name, boolean number, String comment) {
    ColumnEditor column = Column.editor().name(name).optional(true).comment(comment);
    if (number) {
      column.type("BIGINT").jdbcType(Types.BIGINT);
    } else {
      column.type("LONGTEXT").jdbcType(Types.VARCHAR).charsetName("utf8mb4");
    }
    Table table =
        Table.editor().tableId(id).addColumn(column.create()).setPrimaryKeyNames(name).create();
    return new TableChange(TableChanges.TableChangeType.CREATE, table);
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8));
  }

  private static String text(String hex) {
    return new String(HexFormat.of().parseHex(hex), StandardCharsets.UTF_8);
  }
}
