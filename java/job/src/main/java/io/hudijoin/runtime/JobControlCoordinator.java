package io.hudijoin.runtime;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.SavedStates;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.runtime.cluster.ClassLoaderCleanup;
import io.hudijoin.status.Observer;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.JobLock;
import io.hudijoin.storage.fencing.Lease;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.executiongraph.ExecutionGraph;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.util.IOUtils;

/**
 * Does in a cluster's job manager what Python does for an embedded run. It holds the lease, writes
 * the status, and takes a checkpoint or stops when the record asks for it. So other machines need
 * the record alone, and no way to the cluster.
 */
final class JobControlCoordinator implements OperatorCoordinator {
  private static final long ROUND_MILLIS = 1000;
  private static final long LOCAL_LOOK_MILLIS = 100;
  private static final long STOP_GRACE_MILLIS = 15_000;

  private final JobControlSpec charge;
  private final Context context;
  private final Location record;
  private final Observer observer;
  private ScheduledExecutorService threads;
  private CheckpointCoordinator checkpoints;
  private ExecutionGraph graph;
  private Lease lease;
  private CompletableFuture<?> hurried = CompletableFuture.completedFuture(null);
  private volatile boolean stopping;
  private volatile String unsaved;
  private volatile Future<?> giveUp = CompletableFuture.completedFuture(null);

  JobControlCoordinator(JobControlSpec charge, Context context) {
    this.charge = charge;
    this.context = context;
    record = charge.record();
    observer = new Observer(charge);
  }

  /** It must not throw, since that would end the job manager with all of its jobs. */
  @Override
  public void start() {
    try {
      checkpoints = context.getCheckpointCoordinator();
      graph = RunState.graphOf(checkpoints);
      lease = Lease.inherit(JobLock.leaseFolder(record), charge.run());
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      context.failJob(
          new Refusal(
              "The job manager cannot take up the record %s: %s"
                  .formatted(record, Failures.root(e)),
              "unless another run has taken the job over, check that each machine of the cluster"
                  + " reaches that folder, and may write to it."));
      return;
    }
    // A thread each, so that a source which hangs cannot keep the job from being stopped.
    threads = Executors.newScheduledThreadPool(3, task -> new Thread(task, "hudijoin-keeper"));
    repeat(this::publish, ROUND_MILLIS);
    repeat(observer::measure, ROUND_MILLIS);
    repeat(this::obey, record.isLocal() ? LOCAL_LOOK_MILLIS : ROUND_MILLIS);
  }

  /** A job manager that has been replaced must not complete a checkpoint in the record. */
  @Override
  public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> result) {
    try {
      Lease.currentOf(JobLock.leaseFolder(record), charge.run());
      result.complete(new byte[0]);
    } catch (RuntimeException e) {
      context.failJob(e);
    }
  }

  @Override
  public void resetToCheckpoint(long checkpoint, byte[] state) {
    if (lease != null) {
      beforeRestart();
    }
  }

  @Override
  public void subtaskReset(int subtask, long checkpoint) {
    if (subtask == 0 && lease != null) {
      beforeRestart();
    }
  }

  @Override
  public void close() throws InterruptedException {
    if (lease != null) {
      giveUp.cancel(false);
      threads.shutdown();
      threads.awaitTermination(5 * ROUND_MILLIS, TimeUnit.MILLISECONDS);
      threads.shutdownNow();
      IOUtils.closeAllQuietly(this::publish, observer, lease);
    }
    ClassLoaderCleanup.tidy();
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {}

  @Override
  public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {}

  @Override
  public void executionAttemptFailed(int subtask, int attempt, Throwable reason) {}

  @Override
  public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}

  /** Flink has given the last attempt's tasks up, but those of a frozen process may yet go on. */
  private void beforeRestart() {
    if (stopping) {
      // The tables may hold the savepoint, and a restart would go back to a checkpoint before it.
      abandon(RunState.failure(graph));
    }
    try {
      lease.turn();
    } catch (RuntimeException e) {
      context.failJob(e);
    }
  }

  private synchronized void publish() {
    String state =
        unsaved != null && graph.getState().isTerminalState() ? "failed" : RunState.of(graph);
    String error = null;
    if (graph.getState() == JobStatus.SUSPENDED) {
      error =
          "Its job manager has shut down.\n"
              + "Fix: submit the job again; it resumes from its last checkpoint.";
    } else if (state.equals("failed") || state.equals("restarting")) {
      error = unsaved != null ? unsaved : explain(RunState.failure(graph));
    }
    Object status = observer.status(state, error);
    Lease.currentOf(JobLock.leaseFolder(record), charge.run());
    Json.write(record.resolve("status.json"), status);
  }

  private void obey() {
    if (!stopping && record.resolve("stop").exists()) {
      stopping = true;
      long patience = checkpoints.getCheckpointTimeout() + STOP_GRACE_MILLIS;
      giveUp =
          threads.schedule(
              () -> abandon(Failures.unstopped(patience, observer.stillPart())),
              patience,
              TimeUnit.MILLISECONDS);
      graph.getJobMasterMainThreadExecutor().execute(this::stop);
    } else if (!stopping && hurried.isDone() && record.resolve("hurry").exists()) {
      record.resolve("hurry").delete();
      hurried = checkpoints.triggerCheckpoint(false);
    }
  }

  /** A job that is not running keeps its last checkpoint. */
  private void stop() {
    if (!RunState.of(graph).equals("running")) {
      graph.cancel();
      return;
    }
    checkpoints.stopCheckpointScheduler();
    checkpoints
        .triggerSynchronousSavepoint(
            false, new SavedStates(record).savepoints().url(), SavepointFormatType.NATIVE)
        .whenComplete(
            (saved, failure) -> {
              if (failure != null) {
                abandon(failure);
              }
            });
  }

  private void abandon(Throwable cause) {
    unsaved = explain(cause);
    graph.getJobMasterMainThreadExecutor().execute(graph::cancel);
  }

  private static String explain(Throwable failure) {
    if (failure == null) {
      return "The job was restarted while it stopped.";
    }
    return Failures.refusal(failure)
        .orElseGet(() -> Failures.root(failure) + "\nThe trace is in the job manager's log.");
  }

  private void repeat(Runnable step, long pauseMillis) {
    threads.scheduleWithFixedDelay(
        () -> {
          try {
            step.run();
          } catch (RuntimeException e) {
            // If this lasts the status grows old, and other processes take that for a stall.
            System.err.println("Cannot keep the record " + record + ": " + e);
          }
        },
        0,
        pauseMillis,
        TimeUnit.MILLISECONDS);
  }
}
