package io.hudijoin.sink.hudi;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.Wire;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.hudi.rows.RecordKeys.Place;
import io.hudijoin.row.Rows;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;

/**
 * Remembers each key's partition, since neither a delete nor a moved row names the old one. A move
 * is a delete there and an upsert in the new one. Both have one bucket, and so one writer and one
 * commit.
 */
public final class Partitioner extends AbstractStreamOperator<BucketedChange>
    implements OneInputStreamOperator<BucketedChange, BucketedChange> {
  private static final long serialVersionUID = 1L;

  private final TableInfo table;

  private transient ValueState<String> partition;
  private transient Partitions partitions;
  private transient RecordKeys keys;
  private transient Rows rows;

  Partitioner(TableInfo table) {
    this.table = table;
  }

  @Override
  public void open() {
    partition =
        getRuntimeContext()
            .getState(new ValueStateDescriptor<>("partitions", new CodecType<>(Format.class)));
    partitions = new Partitions(table);
    keys = new RecordKeys(table);
    rows = new Rows(table.schema().columns());
  }

  @Override
  public void processElement(StreamRecord<BucketedChange> element) throws IOException {
    Place place = element.getValue().place();
    RowData row = rows.view(element.getValue().row());
    String old = partition.value();
    String now = Rows.isDelete(row) ? null : partitions.of(row);
    if (old != null && !old.equals(now)) {
      byte[] delete = Rows.bytes(keys.deleteOf(place.recordKey()));
      output.collect(new StreamRecord<>(new BucketedChange(place, old, delete)));
    }
    if (now != null) {
      output.collect(new StreamRecord<>(new BucketedChange(place, now, element.getValue().row())));
    }
    if (!Objects.equals(old, now)) {
      partition.update(now);
    }
  }

  /** The stored form of a partition. */
  public static final class Format implements Codec<String> {
    @Override
    public void write(String partition, DataOutput out) throws IOException {
      Wire.writeText(partition, out);
    }

    @Override
    public String read(DataInput in) throws IOException {
      return Wire.readText(in);
    }
  }
}
