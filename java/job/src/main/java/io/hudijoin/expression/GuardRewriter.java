package io.hudijoin.expression;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Puts an {@link OperandGuard} into each operation of an expression that Flink would let wrap
 * around, or turn into NULL for its size. Flink folds constants with the same code, so they are
 * guarded too.
 */
final class GuardRewriter {
  /** Beyond this many places, rounding changes nothing or gives 0. */
  private static final int MOST_PLACES = 2 * DecimalType.MAX_PRECISION;

  private static final MathContext QUOTIENT = new MathContext(MOST_PLACES, RoundingMode.DOWN);
  private static final BigDecimal SECOND = BigDecimal.valueOf(1000);

  private final Function<String, LogicalType> typeOfText;
  private final Function<OperandGuard, String> register;
  private final Map<String, LogicalType> types = new HashMap<>();
  private final Set<SqlNode> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<Runnable> edits = new ArrayList<>();

  /** {@code register} makes a function known to Flink, and gives its name. */
  GuardRewriter(Function<String, LogicalType> typeOfText, Function<OperandGuard, String> register) {
    this.typeOfText = typeOfText;
    this.register = register;
  }

  /** Takes an expression that Flink accepts. */
  String guarded(String sql) {
    SqlNode tree;
    try {
      tree = SqlSyntax.parser(sql).parseExpression();
    } catch (SqlParseException e) {
      throw new IllegalArgumentException(e);
    }
    visit(tree);
    // Only now, so that types are asked of what the author wrote.
    edits.forEach(Runnable::run);
    return edits.isEmpty() ? sql : SqlSyntax.text(tree);
  }

  private void visit(SqlNode node) {
    if (node == null
        || !seen.add(node)
        || node.isA(SqlKind.QUERY)
        || node.getKind() == SqlKind.OVER) {
      return;
    }
    if (node instanceof SqlNodeList list) {
      list.forEach(this::visit);
    } else if (node instanceof SqlCall call) {
      call.getOperandList().forEach(this::visit);
      if (call.getOperandList().stream().noneMatch(each -> SqlUtil.isNullLiteral(each, false))) {
        examine(call);
      }
    }
  }

  private void examine(SqlCall call) {
    boolean unary = call.operandCount() == 1;
    switch (call.getOperator().getName().toUpperCase(Locale.ROOT)) {
      case "+" -> arithmetic(call, unary ? null : BigDecimal::add);
      case "-" -> arithmetic(call, unary ? (a, same) -> a.negate() : BigDecimal::subtract);
      case "*" -> arithmetic(call, BigDecimal::multiply);
      // Flink has its own error for a division by zero.
      case "/" -> arithmetic(call, (a, b) -> b.signum() == 0 ? b : a.divide(b, QUOTIENT));
      case "ABS" -> arithmetic(call, (a, same) -> a.abs());
      case "SIGN" -> guard(call, (a, same) -> BigDecimal.valueOf(a.signum()), 0);
      case "ROUND" -> {
        if (call.operandCount() == 2) {
          guard(call, GuardRewriter::rounded, 0, 1);
        }
      }
      case "CAST", "TRY_CAST" -> cast(call);
      case "INTERVAL" -> {
        enclose(call);
        interval(call);
        edits.add(() -> enclose(call));
      }
      case "IN", "NOT IN" -> membership((SqlBasicCall) call);
      case "TIMESTAMPADD" -> {
        BigDecimal unit = millis(call.operand(0));
        guard(call, (count, time) -> time.add(count.multiply(unit)), 1, 2);
      }
      case "TIMESTAMPDIFF" -> {
        BigDecimal unit = millis(call.operand(0));
        guard(call, (from, to) -> to.subtract(from).divide(unit, QUOTIENT), 1, 2);
      }
      case "FROM_UNIXTIME" ->
          argument(call, 0, (seconds, same) -> seconds.multiply(SECOND), TypeRange.TIME);
      case "TO_TIMESTAMP_LTZ" -> argument(call, 0, (epoch, same) -> epoch, TypeRange.TIME);
      case "REGEXP_EXTRACT" ->
          argument(call, 2, (group, same) -> group, TypeRange.of(new IntType()));
      default -> {}
    }
  }

  private void arithmetic(SqlCall call, OverflowCheck.Exact operation) {
    // With a third operand it is the difference of two times, which always fits.
    if (operation == null || call.operandCount() > 2) {
      return;
    }
    boolean hasRoom =
        type(call) instanceof DecimalType decimal
            && decimal.getPrecision() < DecimalType.MAX_PRECISION;
    if (!hasRoom) {
      guard(call, operation, IntStream.range(0, call.operandCount()).toArray());
    }
  }

  private static BigDecimal rounded(BigDecimal value, BigDecimal places) {
    int scale = Math.max(-MOST_PLACES, Math.min(places.intValue(), MOST_PLACES));
    return value.setScale(scale, RoundingMode.HALF_UP);
  }

  private void cast(SqlCall call) {
    if (call.operand(1) instanceof SqlIntervalQualifier) {
      interval(call);
      return;
    }
    LogicalType to = type(call);
    boolean mayHoldNumbers = TypeRange.of(to) != null || !to.getChildren().isEmpty();
    OverflowCheck check = mayHoldNumbers ? OverflowCheck.ofCast(type(call.operand(0)), to) : null;
    if (check != null) {
      boolean tries = call.getOperator().getName().equalsIgnoreCase("TRY_CAST");
      insert(call, check, tries ? null : complaint(call), 0);
    }
  }

  private void interval(SqlCall call) {
    BigDecimal unit = millis(call.operand(1));
    argument(call, 0, (count, same) -> count.multiply(unit), TypeRange.TIME);
  }

  /** The count of an INTERVAL needs parentheses, and a function's call is printed without. */
  private static void enclose(SqlCall interval) {
    if (interval.operand(0) instanceof SqlCall count) {
      interval.setOperand(0, SqlStdOperatorTable.UNARY_PLUS.createCall(SqlParserPos.ZERO, count));
    }
  }

  /**
   * Flink casts a list to the left's type. Those that might not fit get comparisons of their own.
   */
  private void membership(SqlBasicCall call) {
    if (!(call.operand(1) instanceof SqlNodeList list)
        || !type(call.operand(0)).is(LogicalTypeFamily.EXACT_NUMERIC)) {
      return;
    }
    TypeRange range = TypeRange.of(type(call.operand(0)));
    List<SqlNode> misfits = list.stream().filter(each -> mayNotFit(each, range)).toList();
    if (misfits.isEmpty()) {
      return;
    }
    boolean in = call.getKind() == SqlKind.IN;
    SqlOperator either = in ? SqlStdOperatorTable.OR : SqlStdOperatorTable.AND;
    SqlOperator compare = in ? SqlStdOperatorTable.EQUALS : SqlStdOperatorTable.NOT_EQUALS;
    SqlParserPos at = SqlParserPos.ZERO;
    edits.add(
        () -> {
          SqlNode left = call.operand(0);
          List<SqlNode> rest = list.stream().filter(each -> !misfits.contains(each)).toList();
          call.setOperand(
              0,
              rest.isEmpty()
                  ? SqlLiteral.createBoolean(!in, at)
                  : call.getOperator().createCall(at, left, new SqlNodeList(rest, at)));
          call.setOperand(
              1,
              misfits.stream()
                  .<SqlNode>map(each -> compare.createCall(at, left, each))
                  .reduce((one, other) -> either.createCall(at, one, other))
                  .orElseThrow());
          call.setOperator(either);
        });
  }

  private boolean mayNotFit(SqlNode value, TypeRange range) {
    if (value instanceof SqlNumericLiteral literal) {
      BigDecimal number = literal.bigDecimalValue().stripTrailingZeros();
      return number.scale() > range.most().scale() || !range.holds(number);
    }
    return !(value instanceof SqlLiteral)
        && type(value).is(LogicalTypeFamily.NUMERIC)
        && !range.holdsAll(TypeRange.of(type(value)));
  }

  private void argument(
      SqlCall call, int position, OverflowCheck.Exact operation, TypeRange range) {
    if (position < call.operandCount()
        && type(call.operand(position)).is(LogicalTypeFamily.EXACT_NUMERIC)) {
      String operand = SqlSyntax.text(call.operand(position));
      String complaint = operand + " is too large for " + call.getOperator().getName();
      insert(call, OverflowCheck.of(operation, types(call, position), range), complaint, position);
    }
  }

  private void guard(SqlCall call, OverflowCheck.Exact operation, int... positions) {
    TypeRange range = TypeRange.of(type(call));
    if (range == null) {
      return;
    }
    List<LogicalType> operands = types(call, positions);
    boolean numbers =
        operands.stream()
            .allMatch(type -> TypeRange.of(type) != null || type.is(LogicalTypeFamily.NUMERIC));
    // Each interval is guarded where it is made, and is far below what a sum of them can hold.
    if (numbers && !operands.stream().allMatch(GuardRewriter::isInterval)) {
      insert(call, OverflowCheck.of(operation, operands, range), complaint(call), positions);
    }
  }

  /** The other operand is then computed twice, so the guard takes the place of the longer. */
  private void insert(SqlCall call, OverflowCheck check, String complaint, int... positions) {
    List<LogicalType> operands = types(call, positions);
    int last = positions.length - 1;
    boolean lastIsLonger =
        SqlSyntax.text(call.operand(positions[last])).length()
            > SqlSyntax.text(call.operand(positions[0])).length();
    // The places of ROUND must stay a literal, since its type depends on them.
    boolean mayBeLast =
        !isInterval(operands.get(last)) && !call.getOperator().getName().equalsIgnoreCase("ROUND");
    int place = isInterval(operands.get(0)) || lastIsLonger && mayBeLast ? last : 0;
    String name = register.apply(new OperandGuard(operands, place, check, complaint));
    SqlIdentifier id = new SqlIdentifier(name, SqlParserPos.ZERO);
    SqlOperator guard =
        new SqlUnresolvedFunction(
            id, null, null, null, null, SqlFunctionCategory.USER_DEFINED_FUNCTION);
    edits.add(
        () -> {
          List<SqlNode> given = IntStream.of(positions).<SqlNode>mapToObj(call::operand).toList();
          call.setOperand(positions[place], guard.createCall(SqlParserPos.ZERO, given));
        });
  }

  private String complaint(SqlCall call) {
    String type = type(call).copy(true).asSummaryString();
    return SqlSyntax.text(call) + " is out of the range of " + type;
  }

  private List<LogicalType> types(SqlCall call, int... positions) {
    return IntStream.of(positions).mapToObj(position -> type(call.operand(position))).toList();
  }

  private LogicalType type(SqlNode node) {
    return types.computeIfAbsent(SqlSyntax.text(node), typeOfText);
  }

  private static boolean isInterval(LogicalType type) {
    return type.is(LogicalTypeFamily.INTERVAL);
  }

  private static BigDecimal millis(SqlIntervalQualifier qualifier) {
    TimeUnit unit = qualifier.getUnit();
    if (qualifier.timeFrameName != null) {
      String name = qualifier.timeFrameName.toUpperCase(Locale.ROOT).replace("SQL_TSI_", "");
      unit = TimeUnit.valueOf(name.replace("FRAC_SECOND", "NANOSECOND"));
    }
    return unit.yearMonth
        ? unit.multiplier.multiply(BigDecimal.valueOf(TypeRange.MONTH))
        : unit.multiplier;
  }
}
