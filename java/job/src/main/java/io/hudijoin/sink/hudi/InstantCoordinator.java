package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import java.time.Duration;
import java.util.List;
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
  /** A writer asks which instant to write to. */
  record Ask(long afterCheckpoint) implements CoordinationRequest {}

  private final TableSpec table;
  private final Context context;
  private final StorageThread thread = new StorageThread("hudijoin-instants");
  private InstantBook book;

  InstantCoordinator(TableSpec table, Context context) {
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
    long after = ((Ask) request).afterCheckpoint;
    return CompletableFuture.supplyAsync(
        () -> new CollectCoordinationResponse(book().instantAfter(after), 0, List.of()), thread);
  }

  @Override
  public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> result) {
    run(
        () -> {
          book().reserve(checkpoint);
          result.complete(new byte[0]);
        });
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    run(() -> book().completed(checkpoint));
  }

  @Override
  public void resetToCheckpoint(long checkpoint, byte[] state) {
    run(() -> book = null);
  }

  /**
   * The writers share a committer, so they all stop, and all are reset, before any starts again.
   */
  @Override
  public void subtaskReset(int subtask, long checkpoint) {
    run(() -> book = null);
  }

  /** An instant that is left half open is rolled back by the next run's first commit. */
  @Override
  public void close() {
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

  private InstantBook book() {
    if (book == null) {
      book = new InstantBook(new Timeline(table));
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
