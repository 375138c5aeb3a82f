package io.hudijoin.expression;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;

/** Applies a {@link Calculation} to a stream. It has no state. */
public final class CalcOperator extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final Calculation calculation;

  private CalcOperator(Calculation calculation) {
    this.calculation = calculation;
  }

  public static DataStream<RowData> apply(
      String id, DataStream<RowData> rows, Calculation calculation) {
    return calculation.changesNothing()
        ? rows
        : rows.transform(id, calculation.output().rowType(), new CalcOperator(calculation)).uid(id);
  }

  public Calculation calculation() {
    return calculation;
  }

  @Override
  public void open() throws Exception {
    calculation.open(this);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    output.collect(element.replace(calculation.apply(element.getValue())));
  }
}
