package io.hudijoin.runtime.cluster;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failures;
import io.hudijoin.runtime.JobControl;
import io.hudijoin.runtime.JobHost;
import io.hudijoin.status.JobMonitor;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.JobLock;
import io.hudijoin.storage.fencing.Lease;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.executiongraph.ExecutionGraph;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hosts a run's {@link JobControl} in a cluster's job manager, and holds its lease there. As an
 * operator coordinator it lives as long as the job, in a session as in an application.
 *
 * <p>Flink calls it on the job manager's main thread, which also answers heartbeats, so no method
 * of {@link OperatorCoordinator} touches a file. The constructor is called on an I/O thread.
 */
final class JobControlCoordinator implements OperatorCoordinator, JobHost {
  private static final Logger LOG = LoggerFactory.getLogger(JobControlCoordinator.class);

  private final JobControlSpec spec;
  private final Context context;
  private final Location leaseFolder;
  private final JobControl control;
  private final ExecutorService io =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "hudijoin-coordinator"));
  private Lease.Term firstTerm;
  private Throwable unfit;
  private CheckpointCoordinator checkpoints;
  private ExecutionGraph graph;
  private Lease lease;
  private JobRecord record;
  private JobMonitor monitor;

  /** The new term for the next attempt. Null until the present attempt fails. */
  private CompletableFuture<?> nextTerm;

  /**
   * It takes the lease over from the submitter, ahead of any task, each of which joins its term.
   */
  JobControlCoordinator(JobControlSpec spec, Context context) {
    this.spec = spec;
    this.context = context;
    leaseFolder = JobLock.leaseFolder(spec.settings().record());
    control = new JobControl(spec.settings(), this);
    try {
      firstTerm = Lease.currentOf(leaseFolder, spec.run()).next();
    } catch (RuntimeException | LinkageError e) {
      unfit = e;
    }
  }

  /** It must not throw, since that would end the job manager with all of its jobs. */
  @Override
  public void start() {
    try {
      checkpoints = context.getCheckpointCoordinator();
      graph = graphOf(checkpoints);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      unfit = e;
    }
    if (unfit == null) {
      lease = new Lease(firstTerm);
      control.start();
      return;
    }
    context.failJob(
        Cause.STORAGE.refusal(
            "The job manager cannot take up the record %s: %s"
                .formatted(spec.settings().record(), Failures.root(unfit)),
            "unless another run has taken the job over, check that each machine of the cluster"
                + " reaches that folder, and may write to it."));
  }

  /** A job manager that has been replaced must not complete a checkpoint in the record. */
  @Override
  public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> result) {
    io.execute(
        () -> {
          try {
            requireRecord();
            result.complete(new byte[0]);
          } catch (RuntimeException e) {
            context.failJob(e);
          }
        });
  }

  /** Flink gives the attempt's tasks up, but those of a frozen process may yet go on. */
  @Override
  public void executionAttemptFailed(int subtask, int attempt, Throwable reason) {
    if (lease != null && nextTerm == null) {
      nextTerm = CompletableFuture.runAsync(lease::turn, io);
    }
  }

  @Override
  public void resetToCheckpoint(long checkpoint, byte[] state) {
    beforeRestart();
  }

  @Override
  public void subtaskReset(int subtask, long checkpoint) {
    if (subtask == 0) {
      beforeRestart();
    }
  }

  /**
   * The job has ended. Flink closes its class loader next, and an application's process ends, so
   * this waits a while for the last status to be written, as Flink's own coordinators do.
   */
  @Override
  public void close() throws InterruptedException {
    if (lease != null) {
      io.execute(() -> IOUtils.closeAllQuietly(control::close, this::closeSources, lease));
    }
    io.execute(ClassLoaderCleanup::tidy);
    io.shutdown();
    io.awaitTermination(JobControl.GRACE_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {}

  @Override
  public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {}

  @Override
  public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}

  @Override
  public RunState state() {
    return RunState.of(graph);
  }

  @Override
  public Throwable failure() {
    return graph.getState() == JobStatus.SUSPENDED
        ? Cause.RUN_STATE.refusal(
            "Its job manager has shut down.",
            "submit the job again; it resumes from its last checkpoint.")
        : RunState.failure(graph);
  }

  /** Opened at its first use, which is on one of the control's threads. */
  @Override
  public synchronized JobMonitor monitor() {
    if (monitor == null) {
      record = record == null ? spec.look() : record;
      monitor = new JobMonitor(record);
    }
    return monitor;
  }

  @Override
  public CompletableFuture<?> checkpoint() {
    return checkpoints.triggerCheckpoint(false);
  }

  @Override
  public long checkpointTimeoutMillis() {
    return checkpoints.getCheckpointTimeout();
  }

  @Override
  public CompletableFuture<?> stopWithSavepoint(Location folder) {
    SavepointFormatType format = SavepointFormatType.NATIVE;
    return CompletableFuture.runAsync(
            checkpoints::stopCheckpointScheduler, graph.getJobMasterMainThreadExecutor())
        .thenCompose(quiet -> checkpoints.triggerSynchronousSavepoint(false, folder.url(), format))
        .thenCompose(saved -> graph.getTerminationFuture());
  }

  @Override
  public CompletableFuture<?> cancel() {
    graph.getJobMasterMainThreadExecutor().execute(graph::cancel);
    return graph.getTerminationFuture();
  }

  /** Flink then closes this coordinator. */
  @Override
  public void dispose(boolean hung) {
    if (!graph.getState().isTerminalState()) {
      cancel();
    }
  }

  @Override
  public void requireRecord() {
    Lease.currentOf(leaseFolder, spec.run());
  }

  /**
   * No task may start before the last attempt is fenced off. If the record is too slow for that,
   * this throws rather than waits, and Flink tries the restart again after its backoff.
   */
  private void beforeRestart() {
    if (lease == null) {
      return;
    }
    if (control.isStopping()) {
      // The tables may hold the savepoint, and a restart would go back to a checkpoint before it.
      control.noteUnsaved(RunState.failure(graph));
      cancel();
      return;
    }
    executionAttemptFailed(0, 0, null);
    if (!nextTerm.isDone()) {
      throw new IllegalStateException("The lease " + leaseFolder + " is slow to begin a new term");
    }
    CompletableFuture<?> begun = nextTerm;
    nextTerm = null;
    begun.join();
    LOG.info(
        "Job {} restarts in term {} of its lease", spec.settings().job(), lease.term().number());
  }

  private synchronized void closeSources() {
    if (monitor != null) {
      IOUtils.closeAllQuietly(record.sources()::stopped, record.sources());
    }
  }

  /** Flink tells a coordinator of its own operator's failures alone, and not of the job's end. */
  private static ExecutionGraph graphOf(CheckpointCoordinator checkpoints)
      throws ReflectiveOperationException {
    Object holder = checkpoints;
    for (String name : List.of("checkpointPlanCalculator", "context", "executionGraph")) {
      holder = FieldUtils.readField(holder, name, true);
    }
    return (ExecutionGraph) holder;
  }
}
