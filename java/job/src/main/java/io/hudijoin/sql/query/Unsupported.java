package io.hudijoin.sql.query;

import io.hudijoin.sql.script.ScriptError;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;

/** The refusals of what a query cannot have. */
final class Unsupported {
  static final String READ_SIDE =
      "write the rows to a table, and do that in the query that reads the table.";

  private Unsupported() {}

  /** For what stands in the place of a query or a table. */
  static ScriptError query(SqlNode node) {
    return switch (node.getKind()) {
      case VALUES ->
          new ScriptError(
              node,
              "VALUES is not supported, since a table is kept equal to a query of its sources.",
              "put the rows in a MySQL table or a topic, and select from that.");
      case SNAPSHOT ->
          new ScriptError(
              node,
              "FOR SYSTEM_TIME AS OF is not supported, since its rows depend on when they arrive.",
              "remove that clause. The join then follows the changes of both sides.");
      case ORDER_BY -> clause(node, "ORDER BY or LIMIT");
      case COLLECTION_TABLE -> clause(node, "A window or table function");
      case LATERAL -> clause(node, "LATERAL");
      default -> clause(node, node.getKind().sql.replace('_', ' '));
    };
  }

  static void refuseClauses(SqlSelect select) {
    if (!select.getWindowList().isEmpty()) {
      String fix = "write the window out after OVER.";
      throw new ScriptError(select.getWindowList().get(0), "WINDOW is not supported.", fix);
    } else if (select.getFrom() == null) {
      throw clause(select, "A SELECT without FROM");
    }
  }

  static ScriptError clause(SqlNode node, String what) {
    return new ScriptError(
        node,
        what + " is not supported. A query may select, filter, join, group and unite rows.",
        READ_SIDE);
  }

  static ScriptError window(SqlNode node) {
    return new ScriptError(
        node,
        "A window is not supported, except for ROW_NUMBER() OVER (PARTITION BY ... ORDER BY ...)"
            + " in a SELECT list or in QUALIFY.",
        "use that to keep the first row of each partition, or join a query with GROUP BY.");
  }

  static ScriptError aggregate(SqlNode node, String name) {
    return new ScriptError(
        node,
        "The aggregate %s is not in the SELECT list or the HAVING of a query with GROUP BY, or is within another."
            .formatted(name),
        "put it there. For one row in all, select and group by a constant such as 'all'. That row"
            + " is missing while there is none to aggregate.");
  }
}
