package io.hudijoin.source.kafka.versions;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.operator.OneInputOperator;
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
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link Merger} on keyed state. */
public final class LatestVersions extends OneInputOperator<Version, RowData>
    implements Merger.Memory {
  public static final OutputTag<CounterUpdate> TALLIES =
      new OutputTag<>("tallies", CounterUpdate.TYPE);

  private static final Logger LOG = LoggerFactory.getLogger(LatestVersions.class);
  private static final long POLL_MILLIS = 50;
  private static final long PATIENCE_MILLIS = 60_000;

  private final Node.KafkaScan scan;
  private final TableSpec mirror;
  private final ProgressStore store;
  private final Map<String, Long> counts = new HashMap<>();
  private transient ValueState<byte[]> latest;
  private transient ValueState<LastRow> lastRows;
  private transient Merger merger;
  private transient Rejects rejects;

  private transient long restored;
  private transient boolean adopted;

  /** {@code mirror} is a table that holds the topic's rows as they are, or null. */
  public LatestVersions(Node.KafkaScan scan, TableSpec mirror, ProgressStore store) {
    this.scan = scan;
    this.mirror = mirror;
    this.store = store;
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    restored = context.getRestoredCheckpointId().orElse(0);
  }

  @Override
  public void open() {
    latest = keyedState("stamps", Stamps.Format.class);
    lastRows = Envelope.isChangeLog(scan) ? keyedState("rows", LastRow.Format.class) : null;
    merger = new Merger(scan);
    rejects = new Rejects(scan);
  }

  @Override
  protected void process(Version version) throws Exception {
    if (version.lacking().length > 0 && !adopted && lacksRow()) {
      adoptMirror();
    }
    int width = scan.schema().columns().size();
    Consumer<byte[]> changes = row -> emit(Rows.view(row, width));
    switch (merger.merge(version, this, changes)) {
      case TAKEN -> {}
      case LATE -> counts.merge(DecodeOperator.LATE, 1L, Long::sum);
      case PASSED -> counts.merge(DecodeOperator.SKIPPED, 1L, Long::sum);
      case INCOMPLETE -> {
        emit(DecodeOperator.REJECTS, rejects.admit(version.reject()));
        counts.merge(DecodeOperator.REJECTED, 1L, Long::sum);
      }
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    emit(TALLIES, new CounterUpdate(0, Map.copyOf(counts)));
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
    int groups = task().getMaxNumberOfParallelSubtasks();
    int tasks = task().getNumberOfParallelSubtasks();
    if (KeyGroupRangeAssignment.assignKeyToParallelOperator(key, groups, tasks)
        == task().getIndexOfThisSubtask()) {
      setCurrentKey(key);
      if (lacksRow()) {
        merger.adopt(row, this);
      }
    }
  }

  /** After a kill, the table's committer first makes the commits that the checkpoint covers. */
  private boolean awaitMirror() throws InterruptedException {
    for (long waited = 0; waited < PATIENCE_MILLIS; waited += POLL_MILLIS) {
      if (store.read(ProgressStore.table(mirror.info().name())).checkpoint() >= restored) {
        return true;
      }
      Thread.sleep(POLL_MILLIS);
    }
    return false;
  }
}
