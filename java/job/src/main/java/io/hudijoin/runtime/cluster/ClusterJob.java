package io.hudijoin.runtime.cluster;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.runtime.HostedJob;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.blob.BlobServer;
import org.apache.flink.runtime.blob.PermanentBlobKey;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.dispatcher.DispatcherGateway;
import org.apache.flink.runtime.dispatcher.DispatcherId;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.executiongraph.DefaultExecutionGraph;
import org.apache.flink.runtime.highavailability.HighAvailabilityServices;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobMaster;
import org.apache.flink.runtime.leaderelection.LeaderInformation;
import org.apache.flink.runtime.leaderretrieval.LeaderRetrievalException;
import org.apache.flink.runtime.util.LeaderRetrievalUtils;
import org.apache.flink.streaming.api.graph.ExecutionPlan;
import org.apache.flink.util.FlinkException;

/**
 * A Flink job as its own {@link JobControlCoordinator} sees it. Flink unloads a job's classes when
 * it ends. So one that is to get another plan is kept from restarting, and stays until it has
 * submitted the next.
 *
 * <p>Flink tells a coordinator of its own operator's failures alone, and has no way for it to
 * submit a job. So the execution graph and the job master are reached by reflection.
 */
final class ClusterJob implements HostedJob {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final long POLL_NANOS = 100_000_000;

  private final JobControlSpec spec;
  private final CheckpointCoordinator checkpoints;
  private final DefaultExecutionGraph graph;
  private final Runnable fence;
  private final Runnable leave;
  private final CompletableFuture<Void> parked = new CompletableFuture<>();
  private volatile Refusal met;
  private volatile boolean halted;

  /**
   * @param fence begins a new term of the lease
   * @param leave is run once the next job has the lease
   */
  ClusterJob(
      JobControlSpec spec, CheckpointCoordinator checkpoints, Runnable fence, Runnable leave) {
    this.spec = spec;
    this.checkpoints = checkpoints;
    this.fence = fence;
    this.leave = leave;
    graph = field(checkpoints, "checkpointPlanCalculator", "context", "executionGraph");
  }

  /** Throws if the job must not restart. Flink then tries again after its backoff. */
  void requireWanted() {
    if (isHeldBack()) {
      parked.complete(null);
      throw new IllegalStateException("The job is not restarted with the plan that it has", met);
    }
  }

  boolean isHeldBack() {
    return halted || refusal().isPresent();
  }

  boolean isHalted() {
    return halted;
  }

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

  @Override
  public synchronized Optional<Refusal> refusal() {
    met = met != null ? met : Failures.lasting(RunState.failure(graph)).orElse(null);
    return Optional.ofNullable(met);
  }

  @Override
  public CompletableFuture<?> checkpoint() {
    return checkpoints.triggerCheckpoint(false);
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
    unlessEnded(graph::cancel);
    return graph.getTerminationFuture();
  }

  @Override
  public void fail(Throwable cause) {
    unlessEnded(() -> graph.failGlobal(new SuppressRestartsException(cause)));
  }

  @Override
  public void halt() {
    boolean running = !isHeldBack();
    halted = true;
    if (running) {
      unlessEnded(() -> graph.failGlobal(new FlinkException("The job gets another plan")));
    }
    CompletableFuture.anyOf(parked, graph.getTerminationFuture()).join();
    requireAlive();
    fence.run();
  }

  @Override
  public Optional<HostedJob> next(JobRecord record) throws IOException {
    JobGraph next = spec.next(record).graph(record, TaskEntry.settings(record));
    JobMaster master = field(graph.getJobMasterMainThreadExecutor(), "mainThreadCheck", "arg$1");
    ExecutionPlan own = field(master, "executionPlan");
    BlobServer blobs = (BlobServer) graph.getBlobWriter();
    for (PermanentBlobKey jar : own.getUserJarBlobKeys()) {
      try (InputStream bytes = new FileInputStream(blobs.getFile(own.getJobID(), jar))) {
        next.addUserJarBlobKey(blobs.putPermanent(next.getJobID(), bytes));
      }
    }
    next.setClasspaths(own.getClasspaths());
    requireAlive();
    DispatcherGateway dispatcher = dispatcher(master);
    dispatcher.submitJob(next, PATIENCE).join();
    JobStatus status = JobStatus.INITIALIZING;
    while (status == JobStatus.INITIALIZING) {
      LockSupport.parkNanos(POLL_NANOS);
      status =
          dispatcher
              .requestJobStatus(next.getJobID(), PATIENCE)
              .exceptionally(slow -> JobStatus.INITIALIZING)
              .join();
    }
    if (status.isTerminalState()) {
      throw Cause.ENVIRONMENT.refusal(
          "The cluster could not start the job with its new plan.",
          "see the job manager's log, and submit the job again.");
    }
    leave.run();
    cancel();
    return Optional.empty();
  }

  private void requireAlive() {
    if (state().hasEnded()) {
      throw Cause.RUN_STATE.refusal("Flink has ended the job.", "submit it again.");
    }
  }

  private void unlessEnded(Runnable step) {
    graph
        .getJobMasterMainThreadExecutor()
        .execute(
            () -> {
              if (!graph.getState().isTerminalState()) {
                step.run();
              }
            });
  }

  private static DispatcherGateway dispatcher(JobMaster master) throws IOException {
    HighAvailabilityServices services = field(master, "highAvailabilityServices");
    try {
      LeaderInformation leader =
          LeaderRetrievalUtils.retrieveLeaderInformation(
              services.getDispatcherLeaderRetriever(), PATIENCE);
      DispatcherId token = DispatcherId.fromUuid(leader.getLeaderSessionID());
      return master
          .getRpcService()
          .connect(leader.getLeaderAddress(), token, DispatcherGateway.class)
          .join();
    } catch (LeaderRetrievalException e) {
      throw new IOException(e);
    }
  }

  @SuppressWarnings("unchecked")
  private static <T> T field(Object holder, String... path) {
    Object value = holder;
    try {
      for (String name : path) {
        value = FieldUtils.readField(value, name, true);
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return (T) value;
  }
}
