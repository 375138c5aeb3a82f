package io.hudijoin.source.hudi;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.CodecType;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.row.Rows;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * Stops at a key that another tool's table holds twice. Hudi allows that across partitions, and
 * after a plain insert, and a join would keep one of the rows in silence.
 */
public final class UniqueKeys extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  /** When a key came: with which view, and in which attempt, since the next may repeat a view. */
  public record Arrival(long view, long attempt) {}

  private final TableSpec table;

  private transient ValueState<Arrival> arrival;
  private transient long attempt;

  UniqueKeys(TableSpec table) {
    this.table = table;
  }

  @Override
  public void open() {
    arrival =
        getRuntimeContext()
            .getState(new ValueStateDescriptor<>("arrivals", new CodecType<>(Format.class)));
    attempt = ThreadLocalRandom.current().nextLong();
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws IOException {
    RowData change = element.getValue();
    if (Rows.isDelete(change)) {
      arrival.clear();
    } else if (change.getRowKind() == RowKind.INSERT) {
      Arrival before = arrival.value();
      if (before != null && (before.view != element.getTimestamp() || before.attempt == attempt)) {
        throw table.twice(new RecordKeys(table.info()).place(change).recordKey());
      }
      arrival.update(new Arrival(element.getTimestamp(), attempt));
    }
    output.collect(new StreamRecord<>(Rows.plain(change)));
  }

  /** The stored form. */
  public static final class Format implements Codec<Arrival> {
    @Override
    public void write(Arrival arrival, DataOutput out) throws IOException {
      out.writeLong(arrival.view);
      out.writeLong(arrival.attempt);
    }

    @Override
    public Arrival read(DataInput in) throws IOException {
      return new Arrival(in.readLong(), in.readLong());
    }
  }
}
