package io.hudijoin.sink.hudi.feed;

import io.hudijoin.codec.Json;
import io.hudijoin.cut.Doubt;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.rows.RecordKeys;
import io.hudijoin.progress.CheckpointRequest;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.Rows;
import io.hudijoin.sink.hudi.BucketedChange;
import io.hudijoin.sink.hudi.HudiSink;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;

/**
 * Gives those that read a table of the job its changes as they are written, not a commit later. So
 * one checkpoint cuts every table at the same position, whichever way its rows have come.
 *
 * <p>A reader that starts after the table, or meets a replacement, needs the table's files first.
 * {@link Changeover} goes from those to the changes. The operator saves nothing: a note in the
 * job's record says that all tasks have changed over, and without it a restore is back at the
 * files.
 */
public final class LiveFeed extends AbstractStreamOperator<RowData>
    implements TwoInputStreamOperator<RowData, BucketedChange, RowData> {
  /**
   * A changeover holds keys in the heap until a few checkpoints have passed, so it asks for them.
   */
  private static final int CHECKPOINTS_TO_ASK_FOR = 8;

  private final String source;
  private final TableSpec table;
  private final ProgressStore store;
  private final CheckpointRequest hurry;
  private final RecordKeys keys;
  private final Rows live;
  private final Rows stored;
  private transient Changeover changeover;
  private transient boolean noted;
  private transient int asked;

  private LiveFeed(String source, TableSpec table, ProgressStore store, CheckpointRequest hurry) {
    this.source = source;
    this.table = table;
    this.store = store;
    this.hurry = hurry;
    keys = new RecordKeys(table.info());
    live = new Rows(table.info().schema().columns());
    stored = new Rows(table.info().stored().schema().columns());
  }

  /**
   * @param read what the source {@code source} reads from the table's files
   * @param written what {@link HudiSink#write} gave for the table
   */
  public static DataStream<RowData> of(
      String source,
      DataStream<RowData> read,
      DataStream<BucketedChange> written,
      TableSpec table,
      ProgressStore store,
      CheckpointRequest hurry) {
    RecordKeys keys = new RecordKeys(table.info());
    return read.partitionCustom(
            (bucket, tasks) -> bucket % tasks, (RowData row) -> keys.place(row).bucket())
        .connect(HudiSink.byBucket(written))
        .transform(source + " feed", read.getType(), new LiveFeed(source, table, store, hurry))
        .uid(source + ":feed");
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    noted = store.fedNote(source).exists();
    changeover = new Changeover(noted);
    advance(context.getRestoredCheckpointId().orElse(0));
  }

  @Override
  public void processElement1(StreamRecord<RowData> fromFile) {
    if (changeover.takesFromFile(() -> keys.place(fromFile.getValue()).recordKey())) {
      output.collect(fromFile);
    }
  }

  @Override
  public void processElement2(StreamRecord<BucketedChange> written) {
    BucketedChange change = written.getValue();
    if (changeover.takesWritten(change.place().recordKey())) {
      output.collect(new StreamRecord<>(asRead(change.row())));
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    advance(checkpoint);
    if (!changeover.isDone()) {
      int task = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
      store.cuts().doubt(checkpoint, source, task, Doubt.LOAD);
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    if (changeover.isUnderWay() && asked++ < CHECKPOINTS_TO_ASK_FOR) {
      hurry.make();
    } else if (!noted && changeover.isDone() && !store.cuts().hasDoubt(checkpoint, source)) {
      noted = true;
      if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
        Json.writeSynced(store.fedNote(source), checkpoint);
      }
    }
  }

  private void advance(long checkpoint) {
    if (!changeover.isDone() && !Replacement.isUnderWay(table.path())) {
      ProgressEntry committed = store.read(ProgressStore.table(table.name()));
      changeover.advance(checkpoint, committed, store.read(source).position());
    }
  }

  /** To a reader, a row that is marked as deleted is a delete. */
  private RowData asRead(byte[] row) {
    if (table.info().softDelete() == null) {
      return live.view(row);
    }
    int columns = table.info().schema().columns().size();
    Object[] values = stored.get(stored.view(row), IntStream.rangeClosed(0, columns).toArray());
    return live.row(Arrays.copyOf(values, columns), Boolean.TRUE.equals(values[columns]));
  }
}
