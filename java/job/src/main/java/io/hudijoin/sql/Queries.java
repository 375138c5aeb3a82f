package io.hudijoin.sql;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlTableRef;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;

/** Queries that select, filter and join. Every other clause is refused. */
final class Queries {
  static final String READ_SIDE =
      "write the rows to a table, and do that in the query that reads the table.";

  private static final Map<JoinType, String> JOINS =
      Map.of(
          JoinType.INNER, "inner",
          JoinType.COMMA, "inner",
          JoinType.CROSS, "inner",
          JoinType.LEFT, "left",
          JoinType.RIGHT, "right",
          JoinType.FULL, "full");

  private final Expressions expressions;

  Queries(Expressions expressions) {
    this.expressions = expressions;
  }

  /** A query, or anything that can follow FROM. */
  Part query(SqlNode node) {
    if (node instanceof SqlSelect select) {
      return select(select);
    } else if (node instanceof SqlIdentifier table) {
      return Part.of("table", node).with("name", table.names).with("hints", List.of());
    } else if (node instanceof SqlTableRef table) {
      return query(table.operand(0)).with("hints", hints(table.operand(1)));
    } else if (node instanceof SqlJoin join) {
      return join(join);
    } else if (node instanceof SqlWith with) {
      return Part.of("with", node)
          .with("views", with.withList.stream().map(this::withItem).toList())
          .with("body", query(with.body));
    } else if (node.getKind() == SqlKind.AS) {
      List<SqlNode> operands = ((SqlCall) node).getOperandList();
      List<String> names = Part.names(operands.subList(1, operands.size()));
      return Part.of("alias", node)
          .with("input", query(operands.get(0)))
          .with("name", names.get(0))
          .with("columns", names.subList(1, names.size()));
    }
    return refused(node);
  }

  Part view(SqlNode at, SqlIdentifier name, SqlNodeList columns, SqlNode query) {
    return Part.of("view", at)
        .with("name", name.names)
        .with("columns", Part.names(columns))
        .with("query", query(query));
  }

  static List<Part> hints(SqlNodeList hints) {
    return hints == null
        ? List.of()
        : hints.stream()
            .map(SqlHint.class::cast)
            .map(
                hint ->
                    Part.of("hint", hint)
                        .with("name", hint.getName().toUpperCase(Locale.ROOT))
                        .with("pairs", hint.getOptionKVPairs()))
            .toList();
  }

  private Part withItem(SqlNode node) {
    SqlWithItem item = (SqlWithItem) node;
    return view(item.name, item.name, item.columnList, item.query);
  }

  private static Part refused(SqlNode node) {
    return switch (node.getKind()) {
      case VALUES ->
          Part.refused(
              node,
              "VALUES is not supported, since a table is kept equal to a query of its sources.",
              "put the rows in a MySQL table or a topic, and select from that.");
      case SNAPSHOT ->
          Part.refused(
              node,
              "FOR SYSTEM_TIME AS OF is not supported, since its rows depend on when they arrive.",
              "remove that clause. The join then follows the changes of both sides.");
      case ORDER_BY -> clause(node, "ORDER BY or LIMIT");
      case COLLECTION_TABLE -> clause(node, "A window or table function");
      case LATERAL -> clause(node, "LATERAL");
      default -> clause(node, node.getKind().sql.replace('_', ' '));
    };
  }

  private static Part clause(SqlNode node, String what) {
    return Part.refused(
        node, what + " is not supported. A query may select, filter and join rows.", READ_SIDE);
  }

  private Part select(SqlSelect select) {
    if (select.getGroup() != null) {
      return clause(select.getGroup(), "GROUP BY");
    } else if (select.getHaving() != null) {
      return clause(select.getHaving(), "HAVING");
    } else if (select.getQualify() != null) {
      return clause(select.getQualify(), "QUALIFY");
    } else if (!select.getWindowList().isEmpty()) {
      return clause(select.getWindowList().get(0), "WINDOW");
    } else if (select.isDistinct()) {
      return clause(select, "DISTINCT");
    } else if (select.getFrom() == null) {
      return clause(select, "A SELECT without FROM");
    }
    return Part.of("select", select)
        .with("hints", hints(select.getHints()))
        .with("items", select.getSelectList().stream().map(this::item).toList())
        .with("from", query(select.getFrom()))
        .with("where", expressions.conjuncts(select.getWhere()));
  }

  private Part item(SqlNode node) {
    if (node instanceof SqlIdentifier name && name.isStar()) {
      return Part.of("star", node).with("table", name.names.subList(0, name.names.size() - 1));
    }
    boolean renamed = node.getKind() == SqlKind.AS;
    SqlNode value = renamed ? ((SqlCall) node).operand(0) : node;
    SqlNode alias = renamed ? ((SqlCall) node).operand(1) : node;
    return Part.of("item", node)
        .with("name", alias instanceof SqlIdentifier id ? id.names.get(id.names.size() - 1) : null)
        .with("expression", expressions.of(value));
  }

  private Part join(SqlJoin join) {
    if (!JOINS.containsKey(join.getJoinType())) {
      return clause(join, join.getJoinType().name().replace('_', ' '));
    }
    boolean using = join.getConditionType() == JoinConditionType.USING;
    return Part.of("join", join.getRight())
        .with("how", JOINS.get(join.getJoinType()))
        .with("left", query(join.getLeft()))
        .with("right", query(join.getRight()))
        .with("natural", join.isNatural())
        .with("using", using ? Part.names((SqlNodeList) join.getCondition()) : List.of())
        .with("on", using ? List.of() : expressions.conjuncts(join.getCondition()));
  }
}
