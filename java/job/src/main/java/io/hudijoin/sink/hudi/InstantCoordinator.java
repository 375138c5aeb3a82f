package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.storage.StorageThread;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.operators.coordination.CoordinationRequest;
import org.apache.flink.runtime.operators.coordination.CoordinationRequestHandler;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationResponse;

/**
 * Keeps a table's {@link InstantBook} in the job manager. It saves nothing. Flink calls it on the
 * job manager's main thread, so every method hands its work to another thread and waits for none.
 */
final class InstantCoordinator implements OperatorCoordinator, CoordinationRequestHandler {
  /** A writer asks which instant to write to after a checkpoint, or to compact under at it. */
  record Ask(long checkpoint, boolean compaction) implements CoordinationRequest {}

  private final TableSpec table;
  private final Context context;
  private final StorageThread thread = new StorageThread("hudijoin-instants");
  private final Refill replacement;
  private final Optional<CheckpointWatch> watch;
  private InstantBook book;
  private long restored;

  /** Whether the writers stay on the instant of the replace commit. */
  private boolean loading;

  /**
   * @param replacement null unless the table is loaded beside its old rows
   * @param limit null for all tables but one, which watches the checkpoints for the whole job
   */
  InstantCoordinator(
      TableSpec table, Refill replacement, CheckpointWatch.Limit limit, Context context) {
    watch = Optional.ofNullable(limit).map(it -> new CheckpointWatch(it, context::failJob));
    this.replacement = replacement;
    this.table = table;
    this.context = context;
  }

  /** The instant in an answer. It is open. */
  static String instant(CoordinationResponse answer) {
    return ((CollectCoordinationResponse) answer).getVersion();
  }

  /** Answers in a class of Flink's, since a task manager reads it without the job's classes. */
  @Override
  public CompletableFuture<CoordinationResponse> handleCoordinationRequest(
      CoordinationRequest request) {
    return CompletableFuture.supplyAsync(
        () -> new CollectCoordinationResponse(answer((Ask) request), 0, List.of()), thread);
  }

  private String answer(Ask ask) {
    return ask.compaction
        ? book().compactionAt(ask.checkpoint)
        : book().instantAfter(ask.checkpoint);
  }

  @Override
  public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> result) {
    watch.ifPresent(it -> it.begun(checkpoint));
    run(
        () -> {
          InstantBook instants = book();
          if (loading && replacement.mayClose(context.currentParallelism())) {
            replacement.close(checkpoint);
            loading = false;
          }
          if (!loading) {
            instants.reserve(checkpoint);
          }
          result.complete(new byte[0]);
        });
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    watch.ifPresent(it -> it.ended(checkpoint));
    run(() -> book().completed(checkpoint));
  }

  @Override
  public void notifyCheckpointAborted(long checkpoint) {
    watch.ifPresent(it -> it.ended(checkpoint));
  }

  @Override
  public void resetToCheckpoint(long checkpoint, byte[] state) {
    reset(checkpoint);
  }

  /**
   * The writers share a committer, so they all stop, and all are reset, before any starts again.
   */
  @Override
  public void subtaskReset(int subtask, long checkpoint) {
    reset(checkpoint);
  }

  /** An instant that is left half open is rolled back by the next run's first commit. */
  @Override
  public void close() {
    watch.ifPresent(CheckpointWatch::close);
    thread.stop(Duration.ZERO);
  }

  @Override
  public void start() {}

  @Override
  public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {}

  @Override
  public void executionAttemptFailed(int subtask, int attempt, Throwable reason) {}

  @Override
  public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}

  private void reset(long checkpoint) {
    watch.ifPresent(it -> it.ended(Long.MAX_VALUE));
    run(
        () -> {
          book = null;
          restored = checkpoint;
        });
  }

  private InstantBook book() {
    if (book == null) {
      InstantBook fresh = new InstantBook(new Timeline(table));
      loading =
          replacement != null
              && !replacement.isClosedBy(restored)
              && Replacement.isUnderWay(table.path());
      if (loading) {
        replacement.reopen(context.currentParallelism());
        fresh.startWith(replacement.since());
      }
      book = fresh;
    }
    return book;
  }

  private void run(Runnable step) {
    thread.execute(
        () -> {
          try {
            step.run();
          } catch (RuntimeException | Error failure) {
            if (!thread.isStopped()) {
              context.failJob(failure);
            }
          }
        });
  }
}
