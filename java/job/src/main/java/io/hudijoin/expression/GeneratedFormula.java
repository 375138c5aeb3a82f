package io.hudijoin.expression;

import io.hudijoin.row.Column;
import io.hudijoin.row.ZeroDate;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.generated.GeneratedClass;

/** Runs the code that Flink SQL generated for an expression. It is compiled at its first use. */
final class GeneratedFormula implements Expression.Formula {
  private final GeneratedClass<?> code;
  private final List<Column> reads;
  private final Column result;
  private final RowData.FieldGetter getter;
  private transient GeneratedCalc calc;

  GeneratedFormula(GeneratedClass<?> code, List<Column> reads, Column result) {
    this.reads = reads;
    this.result = result;
    this.code = GeneratedCalc.detach(code);
    getter = RowData.createFieldGetter(result.logicalType(), 0);
  }

  @Override
  public Object apply(Object[] values) throws Exception {
    if (calc == null) {
      calc = GeneratedCalc.load(code);
    }
    // The last column is the spare one.
    Object[] row = ZeroDate.toNull(Arrays.copyOf(values, values.length + 1), reads);
    Object value = getter.getFieldOrNull(calc.apply(GenericRowData.of(row)));
    if (value instanceof TimestampData time
        && !TypeRange.TIME.holds(BigDecimal.valueOf(time.getMillisecond()))) {
      throw new Overflow("Its time is too far off for a table");
    }
    return value instanceof DecimalData decimal ? fitted(decimal) : value;
  }

  /** ROUND to a number of places that is no literal gives another scale than its type has. */
  private DecimalData fitted(DecimalData decimal) {
    DecimalData fitted =
        decimal.scale() == result.scale()
            ? decimal
            : DecimalData.fromBigDecimal(
                decimal.toBigDecimal(), result.precision(), result.scale());
    if (fitted == null) {
      throw new Overflow(decimal + " is out of the range of " + result.logicalType());
    }
    return fitted;
  }
}
