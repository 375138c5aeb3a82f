package io.hudijoin.operator;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.progress.HeldRow;
import io.hudijoin.progress.HeldRows;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.KeyOf;
import io.hudijoin.row.Schema;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.MathUtils;

/**
 * Takes each change through a step that can fail on a row. Such a change goes no further, so all
 * that follows keeps the row's last good version.
 */
public final class HoldBack extends OneInputOperator<RowData, RowData> {
  /** Throws a refusal with the cause {@link Cause#BAD_ROW} for a row that it cannot take. */
  public interface Step extends UnaryOperator<RowData>, Serializable {}

  /** The written table on whose way the step lies. */
  public record Owner(String table, ProgressStore store) implements Serializable {}

  private final String id;
  private final Owner owner;
  private final String part;
  private final KeyOf key;
  private final Step step;
  private transient HeldRows held;

  private HoldBack(String id, Owner owner, Schema input, Step step) {
    this.id = id;
    this.owner = owner;
    this.step = step;
    part = ProgressStore.table(owner.table);
    key = new KeyOf(input);
  }

  /** A single task has every key, so it can stay chained to what comes before. */
  public static DataStream<RowData> on(
      DataStream<RowData> changes, String id, Owner owner, Schema input, Step step, Schema output) {
    KeyOf key = new KeyOf(input);
    DataStream<RowData> byKey =
        changes.getExecutionEnvironment().getParallelism() == 1
            ? changes
            : changes.partitionCustom(
                (hash, tasks) -> hash % tasks, (RowData row) -> hash(key.bytes(row)));
    return byKey.transform(id, output.rowType(), new HoldBack(id, owner, input, step)).uid(id);
  }

  public Step step() {
    return step;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    int tasks = task().getNumberOfParallelSubtasks();
    Predicate<HeldRows.Entry> isOwn =
        entry ->
            hash(HexFormat.of().parseHex(entry.id())) % tasks == task().getIndexOfThisSubtask();
    held = new HeldRows(owner.store, id, task(), context.getOperatorStateStore(), isOwn);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    held.save(context.getCheckpointId());
  }

  @Override
  protected void process(RowData change) {
    RowData result;
    try {
      result = step.apply(change);
    } catch (Refusal refusal) {
      if (refusal.cause() != Cause.BAD_ROW) {
        throw refusal;
      }
      HeldRow row = HeldRow.of(key.shown(change), refusal);
      held.hold(new HeldRows.Entry(part, key.hex(change), row), owner.table);
      return;
    }
    if (held.holdsAny(part)) {
      held.release(part, key.hex(change));
    }
    emit(result);
  }

  private static int hash(byte[] key) {
    return MathUtils.murmurHash(Arrays.hashCode(key));
  }
}
