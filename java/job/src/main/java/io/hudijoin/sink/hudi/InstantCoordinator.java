package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.CoordinationRequest;
import org.apache.flink.runtime.operators.coordination.CoordinationRequestHandler;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationResponse;

/**
 * Keeps a table's {@link InstantBook} in the job manager, on a thread of its own. It saves nothing.
 */
final class InstantCoordinator implements OperatorCoordinator, CoordinationRequestHandler {
  /** A writer asks which instant to write to. */
  record Ask(long afterCheckpoint) implements CoordinationRequest {}

  /**
   * The instant, which is open. It travels in a class of Flink's, since a task manager reads a
   * response without the job's classes.
   */
  record Answer(String instant) {
    static Answer of(CoordinationResponse response) {
      return new Answer(((CollectCoordinationResponse) response).getVersion());
    }

    CoordinationResponse asResponse() {
      return new CollectCoordinationResponse(instant, 0, List.of());
    }
  }

  /** Makes the coordinator of a writer operator. */
  record Factory(OperatorID id, TableSpec table) implements OperatorCoordinator.Provider {
    @Override
    public OperatorID getOperatorId() {
      return id;
    }

    @Override
    public OperatorCoordinator create(Context context) {
      return new InstantCoordinator(table, context);
    }
  }

  private final TableSpec table;
  private final Context context;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "hudijoin-instants"));
  private InstantBook book;

  private InstantCoordinator(TableSpec table, Context context) {
    this.table = table;
    this.context = context;
  }

  @Override
  public CompletableFuture<CoordinationResponse> handleCoordinationRequest(
      CoordinationRequest request) {
    return CompletableFuture.supplyAsync(
        () -> new Answer(book().instantAfter(((Ask) request).afterCheckpoint)).asResponse(),
        thread);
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

  @Override
  public void close() throws InterruptedException {
    thread.shutdown();
    thread.awaitTermination(1, TimeUnit.MINUTES);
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
    CompletableFuture.runAsync(step, thread)
        .exceptionally(
            failure -> {
              context.failJob(failure);
              return null;
            });
  }
}
