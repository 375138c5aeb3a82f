package io.hudijoin.sql;

import io.hudijoin.expression.SqlSyntax;
import io.hudijoin.expression.SqlText;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionKind;

/**
 * Expressions as text with a gap for each column. Flink compiles the text when the job is planned.
 */
final class Expressions {
  /** No script holds it. */
  private static final String GAP = "\0";

  private static final Set<String> AGGREGATES =
      Stream.concat(
              SqlStdOperatorTable.instance().getOperatorList().stream()
                  .filter(SqlOperator::isAggregator)
                  .map(SqlOperator::getName),
              BuiltInFunctionDefinitions.getDefinitions().stream()
                  .filter(function -> function.getKind() == FunctionKind.AGGREGATE)
                  .map(BuiltInFunctionDefinition::getName))
          .map(name -> name.toUpperCase(Locale.ROOT))
          .collect(Collectors.toSet());

  private final List<Part> columns = new ArrayList<>();
  private final Map<SqlIdentifier, Part> seen = new IdentityHashMap<>();

  /** The conditions that AND combines, each with its two sides if it is an equality. */
  List<Part> conjuncts(SqlNode node) {
    if (node == null) {
      return List.of();
    } else if (node.getKind() == SqlKind.AND) {
      return operands(node).stream().flatMap(each -> conjuncts(each).stream()).toList();
    } else if (node.getKind() == SqlKind.EQUALS) {
      return List.of(of(node).with("sides", operands(node).stream().map(this::of).toList()));
    }
    return List.of(of(node));
  }

  Part of(SqlNode node) {
    List<SqlNode> all = walk(node).toList();
    for (SqlNode each : all) {
      String what = manyRows(each);
      if (what != null) {
        return Part.refused(
            each,
            what + " is not supported. An expression reads one row.",
            each.isA(SqlKind.QUERY) ? "write it as a JOIN." : Queries.READ_SIDE);
      }
    }
    for (SqlNode each : all) {
      if (each instanceof SqlIdentifier name && !seen.containsKey(name) && !isFunction(name)) {
        seen.put(name, Part.of("column", name).with("name", name.names));
        name.setNames(List.of(GAP + columns.size() + GAP), null);
        columns.add(seen.get(name));
      }
    }
    String text = SqlSyntax.text(node);
    String function = new SqlText(text).unrepeatable().orElse(null);
    if (function != null) {
      return Part.refused(
          node,
          "The value of %s does not follow from the row, so no table can stay equal to it."
              .formatted(function),
          "use a constant, or apply it in the query that reads the table.");
    }
    List<Object> parts = new ArrayList<>();
    String[] pieces = text.split("`" + GAP + "|" + GAP + "`");
    for (int i = 0; i < pieces.length; i++) {
      if (!pieces[i].isEmpty()) {
        parts.add(i % 2 == 0 ? pieces[i] : columns.get(Integer.parseInt(pieces[i])));
      }
    }
    return Part.of(SqlUtil.isNullLiteral(node, false) ? "null" : "expression", node)
        .with("parts", parts);
  }

  private static String manyRows(SqlNode node) {
    if (node.isA(SqlKind.QUERY)) {
      return "A subquery";
    } else if (node.getKind() == SqlKind.OVER) {
      return "A window";
    } else if (node instanceof SqlCall call) {
      String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
      return AGGREGATES.contains(name) ? "The aggregate " + name : null;
    }
    return null;
  }

  /** One that is written without parentheses, such as CURRENT_DATE. */
  private static boolean isFunction(SqlIdentifier name) {
    return name.isSimple()
        && !name.isComponentQuoted(0)
        && new SqlText(name.getSimple()).unrepeatable().isPresent();
  }

  private static Stream<SqlNode> walk(SqlNode node) {
    return node == null
        ? Stream.empty()
        : Stream.concat(Stream.of(node), operands(node).stream().flatMap(Expressions::walk));
  }

  private static List<SqlNode> operands(SqlNode node) {
    if (node instanceof SqlNodeList list) {
      return list.getList();
    }
    return node instanceof SqlCall call ? call.getOperandList() : List.of();
  }
}
