package io.hudijoin.sql.query;

import io.hudijoin.expression.SqlSyntax;
import io.hudijoin.expression.SqlText;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.ScriptError;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionKind;

/** Prints an expression with a value for each column. Flink compiles it when the job is planned. */
final class Expressions {
  /** No script holds it. */
  private static final String GAP = "\0";

  private static final Pattern ZONED =
      Pattern.compile("(?i)FROM_UNIXTIME|UNIX_TIMESTAMP|_LTZ|LOCAL TIME ZONE");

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

  private Expressions() {}

  /** The conditions that AND combines, each with its two sides if it is an equality. */
  static List<Value> conjuncts(SqlNode node, Scope scope) {
    if (node == null) {
      return List.of();
    } else if (node.getKind() == SqlKind.AND) {
      return operands(node).stream().flatMap(each -> conjuncts(each, scope).stream()).toList();
    }
    Value whole = value(node, scope);
    if (node.getKind() != SqlKind.EQUALS) {
      return List.of(whole);
    }
    List<SqlNode> sides = operands(node);
    return List.of(whole.equating(value(sides.get(0), scope), value(sides.get(1), scope)));
  }

  static Value value(SqlNode node, Scope scope) {
    List<SqlNode> all = walk(node).toList();
    all.forEach(Expressions::requireOneRow);
    List<SqlIdentifier> columns = new ArrayList<>();
    for (SqlNode each : all) {
      if (each instanceof SqlIdentifier name && !isFunction(name)) {
        columns.add(name);
      }
    }
    String text = withGaps(node, columns);
    String function = new SqlText(text).unrepeatable().orElse(null);
    if (function != null) {
      throw new ScriptError(
          node,
          "The value of %s does not follow from the row, so no table can stay equal to it."
              .formatted(function),
          "use a constant, or apply it in the query that reads the table.");
    }
    int line = Nodes.line(node);
    if (node instanceof SqlIdentifier name) {
      Value it = scope.find(name.names, line);
      return new Value(line, it.text(), it.reads(), it.field(), it.zoned(), it.sides());
    }
    String[] texts = text.split("`" + GAP + "|" + GAP + "`");
    Value[] pieces = new Value[texts.length];
    for (int i = 0; i < texts.length; i++) {
      if (i % 2 == 0) {
        boolean zoned = ZONED.matcher(texts[i]).find();
        pieces[i] = new Value(line, texts[i], Set.of(), null, zoned, List.of());
      } else {
        SqlIdentifier name = columns.get(Integer.parseInt(texts[i]));
        pieces[i] = scope.find(name.names, Nodes.line(name));
      }
    }
    return Value.concat(line, pieces);
  }

  /** The text with each column's index between two gaps. A view's tree is printed at each use. */
  private static String withGaps(SqlNode node, List<SqlIdentifier> columns) {
    List<SqlIdentifier> saved = columns.stream().map(name -> SqlNode.clone(name)).toList();
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).setNames(List.of(GAP + i + GAP), null);
    }
    String text = SqlSyntax.text(node);
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).assignNamesFrom(saved.get(i));
    }
    return text;
  }

  private static void requireOneRow(SqlNode node) {
    String name =
        node instanceof SqlCall call ? call.getOperator().getName().toUpperCase(Locale.ROOT) : "";
    String why = " is not supported. An expression reads one row.";
    if (node.isA(SqlKind.QUERY)) {
      throw new ScriptError(node, "A subquery" + why, "write it as a JOIN.");
    } else if (node.getKind() == SqlKind.OVER) {
      throw new ScriptError(node, "A window" + why, Unsupported.READ_SIDE);
    } else if (AGGREGATES.contains(name)) {
      throw new ScriptError(node, "The aggregate " + name + why, Unsupported.READ_SIDE);
    }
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
