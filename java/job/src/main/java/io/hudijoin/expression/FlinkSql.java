package io.hudijoin.expression;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.row.Column;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.CodeGenOperatorFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.utils.DataTypeUtils;

/**
 * Has Flink SQL plan {@code SELECT expression}, and keeps the operator that it generates. So an
 * expression means what it means there, but for the numbers that {@link GuardRewriter} keeps from
 * wrapping around. Flink's planner takes seconds to load, and is loaded only by a job that has an
 * expression.
 */
public final class FlinkSql implements Expression.Compiler {
  /** A table needs a column, even for an expression that reads none. */
  private static final Column SPARE = Column.of("hudijoin$spare", Kind.INT);

  private StreamExecutionEnvironment env;
  private StreamTableEnvironment tables;
  private int guards;

  @Override
  public Expression compile(String text, List<Column> columns) {
    SqlText words = new SqlText(text);
    String function = words.unrepeatable().orElse(null);
    if (function != null) {
      throw Cause.INVALID_JOB.refusal(
          "The expression \"%s\" uses %s, whose value does not follow from the row, so no table can stay equal to it."
              .formatted(text, function),
          "use a constant, or apply it in the query that reads the table.");
    }
    if (words.spansRows() || !AggregateText.parse(text).calls().isEmpty()) {
      throw needsMoreRows(text);
    }
    List<Column> reads = columns.stream().filter(column -> words.mentions(column.name())).toList();
    try {
      return plan(text, reads);
    } catch (Refusal e) {
      throw e;
    } catch (RuntimeException e) {
      throw Cause.INVALID_JOB.refusal(
          "Flink SQL does not accept the expression \"%s\": %s".formatted(text, cause(e)),
          "write it in Flink SQL over one row, without aggregates or windows, with 'text' in single"
              + " quotes, and a name that is a keyword in `backticks`. The columns are "
              + columns.stream().map(Column::name).collect(Collectors.joining(", "))
              + ".");
    }
  }

  private Expression plan(String text, List<Column> reads) {
    Table input = table(Stream.concat(reads.stream(), Stream.of(SPARE)).toList());
    // On a line of its own, so that a closing comment ends with it.
    String sql = text + "\n";
    Column result = column(text, type(input, sql), reads);
    String guarded = new GuardRewriter(part -> type(input, part), this::register).guarded(sql);
    // The constant keeps Flink from finding that it has nothing to compute.
    Table selected =
        input.select(
            Expressions.callSql(guarded).cast(DataTypes.of(result.logicalType())).as("v"),
            Expressions.lit(1).as("w"));
    DataType internal =
        DataTypeUtils.toInternalDataType(selected.getResolvedSchema().toPhysicalRowDataType());
    List<CodeGenOperatorFactory<?>> generated = new ArrayList<>();
    for (Transformation<?> step :
        tables.toDataStream(selected, internal).getTransformation().getTransitivePredecessors()) {
      if (step instanceof OneInputTransformation<?, ?> one
          && one.getOperatorFactory() instanceof CodeGenOperatorFactory<?> code) {
        generated.add(code);
      }
    }
    if (generated.size() != 1
        || !generated.get(0).getGeneratedClass().getClassName().contains("Calc")) {
      throw needsMoreRows(text);
    }
    var formula = new GeneratedFormula(generated.get(0).getGeneratedClass(), reads, result);
    return new Expression(text, reads, result, formula);
  }

  private static Refusal needsMoreRows(String text) {
    return Cause.INVALID_JOB.refusal(
        "The expression \"" + text + "\" needs more than one row.",
        "use group_by().agg() for an aggregate, latest() for a first row, or a join for a"
            + " subquery.");
  }

  private static LogicalType type(Table input, String sql) {
    Table selected = input.select(Expressions.callSql(sql).as("v"));
    return selected.getResolvedSchema().getColumnDataTypes().get(0).getLogicalType();
  }

  private String register(OperandGuard guard) {
    String name = "hudijoin_guard_" + ++guards;
    tables.createTemporarySystemFunction(name, guard);
    return name;
  }

  private Table table(List<Column> columns) {
    if (tables == null) {
      env = new StreamExecutionEnvironment();
      tables = StreamTableEnvironment.create(env);
      tables.getConfig().setLocalTimeZone(ZoneOffset.UTC);
    }
    RowData nulls = new GenericRowData(columns.size());
    return tables.fromDataStream(
        env.fromData(List.of(nulls), new Schema(columns, List.of()).rowType()));
  }

  private static Column column(String text, LogicalType type, List<Column> reads) {
    Column column = Column.holding("", type);
    if (column == null) {
      throw Cause.INVALID_JOB.refusal(
          "The expression \"%s\" has the type %s, which a table cannot hold."
              .formatted(text, type.asSummaryString()),
          "CAST it to a number, a STRING, BYTES, a DATE, a TIMESTAMP of up to 6 digits, or an ARRAY"
              + " of one of those.");
    }
    // As in MySQL, text that is made of other text compares as that does.
    List<String> collations =
        reads.stream().map(Column::collation).filter(Objects::nonNull).distinct().toList();
    return column.kind() == Kind.STRING && collations.size() == 1
        ? column.collated(collations.get(0))
        : column;
  }

  /** The innermost message says what is wrong. After its first line, a parser lists its grammar. */
  private static String cause(Throwable error) {
    Throwable inner = error.getCause();
    return inner != null && inner.getMessage() != null
        ? cause(inner)
        : String.valueOf(error.getMessage()).lines().findFirst().orElse("").strip();
  }
}
