package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.Slice;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.hudi.write.FileGroup;
import io.hudijoin.hudi.write.TableWriter;
import io.hudijoin.operator.MailboxLatency;
import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.progress.Effort;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.compaction.CompactionNotes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.util.SerializedValue;

/**
 * Writes the changes of its buckets, ahead of each barrier or when its buffer is full.
 *
 * <p>Ahead of a barrier it also merges log files into Parquet where no compactor can: those of a
 * replacement, which are not committed yet, and those of a table of version 6.
 */
final class WriterOperator extends OneInputOperator<BucketedChange, Committable> {
  private static final long POLL_MILLIS = 50;

  /** After this long it begins on no further file group, and lets the barrier pass. */
  private static final Duration MERGING = Duration.ofSeconds(2);

  private final TableSpec table;
  private final ProgressStore store;

  /** Null unless the log files of a replacement are still to be merged. */
  private Refill replacement;

  private transient Queue<FileGroup> unmerged;
  private transient boolean compacts;
  private transient TableWriter writer;
  private transient ListState<Committable> lastInstants;
  private transient Effort effort;
  private long lastCheckpoint;

  /** The newest instant that this writer, or any before the restore, has written to. */
  private String lastInstant = "";

  private boolean mayWrite;

  WriterOperator(TableSpec table, Refill replacement, ProgressStore store) {
    this.table = table;
    this.store = store;
    this.replacement = table.compactWithin() == null ? null : replacement;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    lastCheckpoint = context.getRestoredCheckpointId().orElse(0);
    OperatorStateStore states = context.getOperatorStateStore();
    lastInstants = states.getUnionListState(new ListStateDescriptor<>("last", Committable.TYPE));
    lastInstants.get().forEach(files -> wrote(files.instant()));
  }

  @Override
  public void open() throws Exception {
    writer = new TableWriter(table);
    // No commit is to come for an instant up to that of a replacement, or its files are known.
    mayWrite = lastInstant.compareTo(Objects.toString(table.info().since(), "")) <= 0;
    if (isStaging()) {
      for (Committable files : lastInstants.get()) {
        if (files.instant().equals(lastInstant)) {
          writer.restage(files.stats(), this::writes);
        }
      }
    }
    compacts = table.compactWithin() != null && new Compactions(table).areForWriters();
    MailboxLatency.sampleSeldom(getContainingTask());
    effort = own(Effort.watch(getContainingTask().getEnvironment(), store));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    List<String> staged = isStaging() ? writer.staged() : List.of();
    lastInstants.update(List.of(new Committable(lastCheckpoint, lastInstant, staged)));
  }

  private boolean writes(int bucket) {
    return bucket % task().getNumberOfParallelSubtasks() == task().getIndexOfThisSubtask();
  }

  private boolean isStaging() {
    return lastInstant.equals(table.info().since());
  }

  @Override
  protected void process(BucketedChange change) throws Exception {
    writer.add(change.partition(), change.place(), change.row());
    if (writer.isFull()) {
      flush();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    if (!writer.isEmpty()) {
      flush();
    }
    if (replacement != null) {
      mergeReplacement(checkpoint);
    } else if (compacts) {
      compact(checkpoint);
    }
    lastCheckpoint = checkpoint;
  }

  private void flush() throws Exception {
    effort.pauseFor(this::awaitRestoredWrites);
    String instant = ask(new InstantCoordinator.Ask(lastCheckpoint, false));
    emit(new Committable(lastCheckpoint, instant, writer.flush(instant)));
  }

  /** Each group once, so that it ends under nonstop writes. */
  private void mergeReplacement(long checkpoint) {
    if (replacement.isClosedBy(checkpoint)) {
      replacement = null;
    } else if (replacement.hasAllRows()) {
      unmerged = unmerged == null ? new ArrayDeque<>(writer.stagedWithLogs()) : unmerged;
      merge(unmerged, replacement.since(), false);
      if (unmerged.isEmpty()) {
        replacement.merged(task().getIndexOfThisSubtask(), task().getNumberOfParallelSubtasks());
        replacement = null;
      }
    }
  }

  private void compact(long checkpoint) throws Exception {
    List<Slice> planned = new CompactionNotes(store, table.name()).planned();
    if (planned.isEmpty()) {
      return;
    }
    effort.pauseFor(this::awaitRestoredWrites);
    Queue<FileGroup> due = new ArrayDeque<>(writer.uncompacted(planned, this::writes));
    if (!due.isEmpty()) {
      merge(due, ask(new InstantCoordinator.Ask(checkpoint, true)), true);
    }
  }

  /** Takes from the queue as many groups as there is time for. */
  private void merge(Queue<FileGroup> groups, String instant, boolean compaction) {
    long began = System.nanoTime();
    while (!groups.isEmpty() && System.nanoTime() - began < MERGING.toNanos()) {
      List<String> stats = writer.compact(instant, groups.remove());
      emit(new Committable(lastCheckpoint, instant, stats, compaction));
    }
  }

  private String ask(InstantCoordinator.Ask ask) throws Exception {
    CoordinationResponse answer =
        getContainingTask()
            .getEnvironment()
            .getOperatorCoordinatorEventGateway()
            .sendRequestToCoordinator(getOperatorID(), new SerializedValue<>(ask))
            .get();
    String instant = InstantCoordinator.instant(answer);
    wrote(instant);
    return instant;
  }

  private void wrote(String instant) {
    lastInstant = Collections.max(List.of(lastInstant, instant));
  }

  /**
   * A writer waits until the committer has committed what the restored checkpoint covers, or its
   * next base file would lack those rows and hide them for good. If the committer fails instead,
   * Flink interrupts the wait.
   */
  private void awaitRestoredWrites() throws InterruptedException {
    while (!mayWrite && new Timeline(table).pending().contains(lastInstant)) {
      Thread.sleep(POLL_MILLIS);
    }
    mayWrite = true;
  }
}
