package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.TableInfo;
import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.row.Rows;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;

/**
 * Turns a delete into an upsert of the row's last values, marked as deleted. A delete has only its
 * key, so this remembers each live row. That of a key which it does not know changes nothing.
 *
 * <p>Its state starts empty with each refill, whose sweeper then sends it the table's old rows. One
 * counts only if the refill has had no row with its key, so deleted keys are remembered meanwhile.
 */
final class SoftDeleter extends OneInputOperator<BucketedChange, BucketedChange> {
  private static final byte[] DELETED = {};

  private final Rows rows;
  private final Rows stored;
  private final int[] positions;

  /** Null unless one is under way. */
  private Refill refill;

  private transient ValueState<byte[]> last;

  SoftDeleter(TableInfo table, Refill refill) {
    this.refill = refill;
    rows = new Rows(table.schema().columns());
    stored = new Rows(table.stored().schema().columns());
    positions = IntStream.range(0, table.schema().columns().size()).toArray();
  }

  @Override
  public void open() {
    last =
        getRuntimeContext()
            .getState(new ValueStateDescriptor<>("rows", BytePrimitiveArraySerializer.INSTANCE));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    refill = refill == null || refill.isDone() ? null : refill;
  }

  @Override
  protected void process(BucketedChange change) throws IOException {
    if (change.kept() && last.value() != null) {
      return;
    } else if (!Rows.isDelete(rows.view(change.row()))) {
      last.update(change.row());
      write(change, change.row(), false);
    } else if (change.kept()) {
      write(change, change.row(), true);
    } else {
      byte[] known = last.value();
      if (known != null && known.length > 0) {
        last.update(refill == null ? null : DELETED);
        write(change, known, true);
      }
    }
  }

  private void write(BucketedChange change, byte[] row, boolean deleted) {
    Object[] values = new Object[positions.length + 1];
    rows.unpack(row, values, positions);
    values[positions.length] = deleted;
    emit(new BucketedChange(change.place(), stored.pack(values, false)));
  }
}
