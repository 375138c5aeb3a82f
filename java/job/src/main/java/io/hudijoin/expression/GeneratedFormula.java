package io.hudijoin.expression;

import io.hudijoin.row.Column;
import io.hudijoin.row.ZeroDate;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.generated.GeneratedClass;
import org.apache.flink.util.OutputTag;

/**
 * Runs an operator that Flink SQL generated inside one of ours, and catches the row that it gives.
 */
final class GeneratedFormula implements Formula {
  private static final long serialVersionUID = 1L;

  private final GeneratedClass<?> code;
  private final List<Column> reads;
  private final Column result;
  private final RowData.FieldGetter getter;
  private transient OneInputStreamOperator<RowData, RowData> operator;
  private transient Object value;

  GeneratedFormula(GeneratedClass<?> code, List<Column> reads, Column result) {
    this.reads = reads;
    this.result = result;
    this.code = code;
    getter = RowData.createFieldGetter(result.logicalType(), 0);
  }

  @Override
  @SuppressWarnings("unchecked")
  public void open(AbstractStreamOperator<?> owner) throws Exception {
    operator =
        (OneInputStreamOperator<RowData, RowData>)
            code.newInstance(
                owner.getUserCodeClassloader(),
                code.getReferences(),
                owner.getContainingTask(),
                owner.getOperatorConfig(),
                new Catcher(),
                owner.getProcessingTimeService());
    operator.open();
  }

  @Override
  public Object apply(Object[] values) throws Exception {
    // The last column is the spare one.
    Object[] row = ZeroDate.toNull(Arrays.copyOf(values, values.length + 1), reads);
    operator.processElement(new StreamRecord<>(GenericRowData.of(row)));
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

  private final class Catcher implements Output<StreamRecord<RowData>> {
    @Override
    public void collect(StreamRecord<RowData> record) {
      value = getter.getFieldOrNull(record.getValue());
    }

    @Override
    public <X> void collect(OutputTag<X> tag, StreamRecord<X> record) {}

    @Override
    public void emitWatermark(Watermark mark) {}

    @Override
    public void emitWatermark(WatermarkEvent mark) {}

    @Override
    public void emitWatermarkStatus(WatermarkStatus status) {}

    @Override
    public void emitLatencyMarker(LatencyMarker marker) {}

    @Override
    public void emitRecordAttributes(RecordAttributes attributes) {}

    @Override
    public void close() {}
  }
}
