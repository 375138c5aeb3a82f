package io.hudijoin.sink.hudi;

import io.hudijoin.codec.WireCodec;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.row.Rows;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.table.data.RowData;

/**
 * Remembers each key's partition, since neither a delete nor a moved row names the old one. A move
 * is a delete there and an upsert in the new one. Both have one bucket, and so one writer and one
 * commit.
 */
public final class Partitioner extends OneInputOperator<BucketedChange, BucketedChange> {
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
  public void open() {
    partition = keyedState("partitions", Format.class);
  }

  @Override
  protected void process(BucketedChange change) throws IOException {
    RowData row = rows.view(change.row());
    String old = partition.value();
    String now = Rows.isDelete(row) ? null : partitions.of(row);
    if (old != null && !old.equals(now)) {
      byte[] delete = Rows.bytes(keys.deleteOf(change.place().recordKey()));
      emit(new BucketedChange(change.place(), old, delete));
    }
    if (now != null) {
      emit(new BucketedChange(change.place(), now, change.row()));
    }
    if (!Objects.equals(old, now)) {
      partition.update(now);
    }
  }

  /** The stored form. */
  public static final class Format extends WireCodec<String> {}
}
