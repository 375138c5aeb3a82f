package io.hudijoin.sql.query;

import io.hudijoin.expression.SqlSyntax;
import io.hudijoin.expression.SqlText;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.ScriptError;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionKind;

/** Prints an expression with a value for each column. Flink compiles it when the job is planned. */
final class Expressions {
  /** Gives the value of each column's name, and of some calls. For other calls it gives null. */
  interface Terms extends Function<SqlNode, Value> {}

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

  /** What may follow an aggregate call. */
  private static final Set<SqlKind> SUFFIXES =
      Set.of(SqlKind.FILTER, SqlKind.WITHIN_GROUP, SqlKind.IGNORE_NULLS, SqlKind.RESPECT_NULLS);

  private Expressions() {}

  /** The conditions that AND combines, each with its two sides if it is an equality. */
  static List<Value> conjuncts(SqlNode node, Terms terms) {
    if (node == null) {
      return List.of();
    } else if (node.getKind() == SqlKind.AND) {
      return operands(node).stream().flatMap(each -> conjuncts(each, terms).stream()).toList();
    }
    Value whole = value(node, terms);
    if (node.getKind() != SqlKind.EQUALS || whole.field() != null) {
      return List.of(whole);
    }
    List<SqlNode> sides = operands(node);
    return List.of(whole.equating(value(sides.get(0), terms), value(sides.get(1), terms)));
  }

  static Value value(SqlNode node, Terms terms) {
    return value(node, terms, null);
  }

  /** An aggregate call with its suffixes. {@code terms} are those of the rows in a group. */
  static Value aggregate(SqlNode node, Terms terms) {
    return value(node, terms, aggregateCall(node));
  }

  /** The call that a node is, under any FILTER or the like. Null unless it is an aggregate. */
  static SqlCall aggregateCall(SqlNode node) {
    if (SUFFIXES.contains(node.getKind())) {
      return aggregateCall(operands(node).get(0));
    }
    return AGGREGATES.contains(name(node)) ? (SqlCall) node : null;
  }

  /** Whether it has no aggregate and no window. */
  static boolean readsOneRow(SqlNode node) {
    return node == null
        || node.getKind() != SqlKind.OVER
            && aggregateCall(node) == null
            && operands(node).stream().allMatch(Expressions::readsOneRow);
  }

  /** That of a call's function or operator, in capitals. Empty for what is no call. */
  static String name(SqlNode node) {
    return node instanceof SqlCall call
        ? call.getOperator().getName().toUpperCase(Locale.ROOT)
        : "";
  }

  private static Value value(SqlNode node, Terms terms, SqlCall aggregate) {
    Gaps gaps = new Gaps(terms, aggregate);
    SqlNode copy = node.accept(gaps);
    String text = SqlSyntax.text(copy);
    String function = new SqlText(text).unrepeatable().orElse(null);
    if (function != null) {
      throw new ScriptError(
          node,
          "The value of %s does not follow from the row, so no table can stay equal to it."
              .formatted(function),
          "use a constant, or apply it in the query that reads the table.");
    }
    int line = Nodes.line(node);
    if (copy instanceof SqlIdentifier && gaps.values.size() == 1) {
      Value it = gaps.values.get(0);
      return new Value(line, it.text(), it.reads(), it.field(), it.zoned(), it.sides());
    }
    String[] texts = text.split("`" + GAP + "|" + GAP + "`");
    Value[] pieces = new Value[texts.length];
    for (int i = 0; i < texts.length; i++) {
      boolean zoned = ZONED.matcher(texts[i]).find();
      pieces[i] =
          i % 2 == 0
              ? new Value(line, texts[i], Set.of(), null, zoned, List.of())
              : gaps.values.get(Integer.parseInt(texts[i]));
    }
    return Value.concat(line, pieces);
  }

  /** Copies a tree. In the place of each term it puts the index of its value, between two gaps. */
  private static final class Gaps extends SqlShuttle {
    private final List<Value> values = new ArrayList<>();
    private final Terms terms;
    private final SqlCall aggregate;

    Gaps(Terms terms, SqlCall aggregate) {
      this.terms = terms;
      this.aggregate = aggregate;
    }

    @Override
    public SqlNode visit(SqlIdentifier name) {
      boolean countsRows = aggregate != null && name.isStar() && name.names.size() == 1;
      return countsRows || isFunction(name) ? name : gap(name, terms.apply(name));
    }

    @Override
    public SqlNode visit(SqlCall call) {
      if (call.isA(SqlKind.QUERY)) {
        String found = "A subquery is not supported. An expression reads one row.";
        throw new ScriptError(call, found, "write it as a JOIN.");
      }
      Value term = terms.apply(call);
      if (term != null) {
        return gap(call, term);
      } else if (call.getKind() == SqlKind.OVER) {
        throw Unsupported.window(call);
      } else if (call != aggregate && AGGREGATES.contains(name(call))) {
        throw Unsupported.aggregate(call, name(call));
      }
      SqlCall copy = (SqlCall) super.visit(call);
      // The parser's own would print its name in backticks.
      return call == aggregate && call.getOperator() instanceof SqlUnresolvedFunction
          ? new SqlFunction(
                  name(call), SqlKind.OTHER_FUNCTION, null, null, null, SqlFunctionCategory.SYSTEM)
              .createCall(
                  copy.getFunctionQuantifier(), copy.getParserPosition(), copy.getOperandList())
          : copy;
    }

    private SqlNode gap(SqlNode node, Value value) {
      values.add(value);
      return new SqlIdentifier(GAP + (values.size() - 1) + GAP, node.getParserPosition());
    }
  }

  /** One that is written without parentheses, such as CURRENT_DATE. */
  private static boolean isFunction(SqlIdentifier name) {
    return name.isSimple()
        && !name.isComponentQuoted(0)
        && new SqlText(name.getSimple()).unrepeatable().isPresent();
  }

  static List<SqlNode> operands(SqlNode node) {
    if (node instanceof SqlNodeList list) {
      return list.getList();
    }
    return node instanceof SqlCall call ? call.getOperandList() : List.of();
  }
}
