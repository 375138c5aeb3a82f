package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.hudi.write.TableWriter;
import io.hudijoin.operator.OneInputOperator;
import io.hudijoin.progress.Effort;
import io.hudijoin.progress.ProgressStore;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.util.SerializedValue;

/** Writes the changes of its buckets, ahead of each barrier or when its buffer is full. */
final class WriterOperator extends OneInputOperator<BucketedChange, Committable> {
  private static final long POLL_MILLIS = 50;

  private final TableSpec table;
  private final ProgressStore store;
  private transient TableWriter writer;
  private transient ListState<Committable> lastInstants;
  private transient Effort effort;
  private long lastCheckpoint;

  /** The newest instant that this writer, or any before the restore, has written to. */
  private String lastInstant = "";

  private boolean mayWrite;

  WriterOperator(TableSpec table, ProgressStore store) {
    this.table = table;
    this.store = store;
    mayWrite = !table.info().layout().copyOnWrite();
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
    mayWrite |= lastInstant.compareTo(Objects.toString(table.info().since(), "")) <= 0;
    if (isStaging()) {
      int tasks = task().getNumberOfParallelSubtasks();
      for (Committable files : lastInstants.get()) {
        if (files.instant().equals(lastInstant)) {
          writer.restage(files.stats(), bucket -> bucket % tasks == task().getIndexOfThisSubtask());
        }
      }
    }
    effort = own(Effort.watch(getContainingTask().getEnvironment(), store));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    List<String> staged = isStaging() ? writer.staged() : List.of();
    lastInstants.update(List.of(new Committable(lastCheckpoint, lastInstant, staged)));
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
    lastCheckpoint = checkpoint;
  }

  private void flush() throws Exception {
    effort.pauseFor(this::awaitRestoredWrites);
    CoordinationResponse answer =
        getContainingTask()
            .getEnvironment()
            .getOperatorCoordinatorEventGateway()
            .sendRequestToCoordinator(
                getOperatorID(), new SerializedValue<>(new InstantCoordinator.Ask(lastCheckpoint)))
            .get();
    String instant = InstantCoordinator.instant(answer);
    wrote(instant);
    emit(new Committable(lastCheckpoint, instant, writer.flush(instant)));
  }

  private void wrote(String instant) {
    lastInstant = Collections.max(List.of(lastInstant, instant));
  }

  /**
   * A writer of base files waits until the committer has committed what the restored checkpoint
   * covers, or its next file would lack those rows and hide them for good. If the committer fails
   * instead, Flink interrupts the wait.
   */
  private void awaitRestoredWrites() throws InterruptedException {
    while (!mayWrite && Timeline.announced(table).instant().compareTo(lastInstant) < 0) {
      Thread.sleep(POLL_MILLIS);
    }
    mayWrite = true;
  }
}
