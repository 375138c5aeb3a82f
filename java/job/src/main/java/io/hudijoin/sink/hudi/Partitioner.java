package io.hudijoin.sink.hudi;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.Wire;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.row.Rows;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;

/**
 * Remembers each key's partition, since neither a delete nor a moved row names the old one. A move
 * is a delete there and an upsert in the new one. Both have one bucket, and so one writer and one
 * commit.
 */
public final class Partitioner extends RichFlatMapFunction<BucketedChange, BucketedChange> {
  private final Partitions partitions;
  private final RecordKeys keys;
  private final Rows rows;
  private transient ValueState<String> partition;

  Partitioner(TableInfo table) {
    partitions = new Partitions(table);
    keys = new RecordKeys(table);
    rows = new Rows(table.schema().columns());
  }

  @Override
  public void open(OpenContext context) {
    partition =
        getRuntimeContext()
            .getState(new ValueStateDescriptor<>("partitions", new CodecType<>(Format.class)));
  }

  @Override
  public void flatMap(BucketedChange change, Collector<BucketedChange> out) throws IOException {
    RowData row = rows.view(change.row());
    String old = partition.value();
    String now = Rows.isDelete(row) ? null : partitions.of(row);
    if (old != null && !old.equals(now)) {
      byte[] delete = Rows.bytes(keys.deleteOf(change.place().recordKey()));
      out.collect(new BucketedChange(change.place(), old, delete));
    }
    if (now != null) {
      out.collect(new BucketedChange(change.place(), now, change.row()));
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
