package io.hudijoin.sql.query;

import io.hudijoin.sql.script.ScriptError;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;

/** Refuses every clause of a query that does more than select, filter and join rows. */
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
    if (select.getGroup() != null) {
      throw clause(select.getGroup(), "GROUP BY");
    } else if (select.getHaving() != null) {
      throw clause(select.getHaving(), "HAVING");
    } else if (select.getQualify() != null) {
      throw clause(select.getQualify(), "QUALIFY");
    } else if (!select.getWindowList().isEmpty()) {
      throw clause(select.getWindowList().get(0), "WINDOW");
    } else if (select.isDistinct()) {
      throw clause(select, "DISTINCT");
    } else if (select.getFrom() == null) {
      throw clause(select, "A SELECT without FROM");
    }
  }

  static ScriptError clause(SqlNode node, String what) {
    return new ScriptError(
        node, what + " is not supported. A query may select, filter and join rows.", READ_SIDE);
  }
}
