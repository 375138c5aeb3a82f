package io.hudijoin.source.kafka.versions;

import io.hudijoin.codec.CodecType;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.plan.Node;
import io.hudijoin.progress.CounterUpdate;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.Rows;
import io.hudijoin.source.kafka.DecodeOperator;
import io.hudijoin.source.kafka.Rejects;
import io.hudijoin.source.kafka.format.Envelope;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link Merger} on keyed state. */
public final class LatestVersions extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<Version, RowData>, Merger.Memory {
  public static final OutputTag<CounterUpdate> TALLIES =
      new OutputTag<>("tallies", CounterUpdate.TYPE);

  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(LatestVersions.class);
  private static final long POLL_MILLIS = 50;
  private static final long PATIENCE_MILLIS = 60_000;

  private final Node.KafkaScan scan;
  private final TableSpec mirror;
  private final ProgressStore board;
  private final Map<String, Long> counts = new HashMap<>();
  private transient ValueState<byte[]> latest;
  private transient ValueState<LastRow> lastRows;
  private transient Merger merger;
  private transient Rejects rejects;

  private transient long restored;
  private transient boolean adopted;

  /** {@code mirror} is a table that holds the topic's rows as they are, or null. */
  public LatestVersions(Node.KafkaScan scan, TableSpec mirror, ProgressStore board) {
    this.scan = scan;
    this.mirror = mirror;
    this.board = board;
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    restored = context.getRestoredCheckpointId().orElse(0);
    KeyedStateStore states = context.getKeyedStateStore();
    latest =
        states.getState(new ValueStateDescriptor<>("stamps", new CodecType<>(Stamps.Format.class)));
    if (Envelope.isChangeLog(scan)) {
      lastRows =
          states.getState(
              new ValueStateDescriptor<>("rows", new CodecType<>(LastRow.Format.class)));
    }
    merger = new Merger(scan);
    rejects = new Rejects(scan);
  }

  @Override
  public void processElement(StreamRecord<Version> element) throws Exception {
    Version version = element.getValue();
    if (version.lacking().length > 0 && !adopted && lacksRow()) {
      adoptMirror();
    }
    int width = scan.schema().columns().size();
    Consumer<byte[]> changes = row -> output.collect(new StreamRecord<>(Rows.view(row, width)));
    switch (merger.merge(version, this, changes)) {
      case TAKEN -> {}
      case LATE -> counts.merge(DecodeOperator.LATE, 1L, Long::sum);
      case PASSED -> counts.merge(DecodeOperator.SKIPPED, 1L, Long::sum);
      case INCOMPLETE -> {
        output.collect(DecodeOperator.REJECTS, new StreamRecord<>(rejects.admit(version.reject())));
        counts.merge(DecodeOperator.REJECTED, 1L, Long::sum);
      }
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    output.collect(TALLIES, new StreamRecord<>(new CounterUpdate(0, Map.copyOf(counts))));
    counts.clear();
  }

  @Override
  public byte[] stamp() throws IOException {
    return latest.value();
  }

  @Override
  public void setStamp(byte[] stamp) throws IOException {
    latest.update(stamp);
  }

  @Override
  public LastRow last() throws IOException {
    return lastRows.value();
  }

  @Override
  public void setLast(LastRow last) throws IOException {
    lastRows.update(last);
  }

  /** State of format 1 has a stamp for each key, and no row. */
  private boolean lacksRow() throws IOException {
    return last() == null && stamp() != null;
  }

  /**
   * Gives all such keys of this task their rows. They have not changed since the restore, so any
   * commit from then on has them. With only=, a table lacks the versions that were passed over.
   */
  private void adoptMirror() throws Exception {
    adopted = true;
    if (mirror == null || scan.only() != null || !awaitMirror()) {
      return;
    }
    LOG.info("Source {} takes the last rows of its keys from {}", scan.source(), mirror.path());
    Object current = getCurrentKey();
    SnapshotReader.forEach(mirror, this::adopt);
    setCurrentKey(current);
  }

  private void adopt(RowData row) throws IOException {
    RowData key = Rows.view(merger.key(row), scan.schema().key().size());
    int groups = getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks();
    int tasks = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    int task = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    if (KeyGroupRangeAssignment.assignKeyToParallelOperator(key, groups, tasks) == task) {
      setCurrentKey(key);
      if (lacksRow()) {
        merger.adopt(row, this);
      }
    }
  }

  /** After a kill, the table's committer first makes the commits that the checkpoint covers. */
  private boolean awaitMirror() throws InterruptedException {
    for (long waited = 0; waited < PATIENCE_MILLIS; waited += POLL_MILLIS) {
      if (board.read(ProgressStore.table(mirror.info().name())).checkpoint() >= restored) {
        return true;
      }
      Thread.sleep(POLL_MILLIS);
    }
    return false;
  }
}
