package io.hudijoin.runtime.embedded;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.runtime.HostedJob;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import io.hudijoin.topology.Composer;
import io.hudijoin.topology.FlinkSettings;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** One Flink job of an embedded run. */
final class FlinkJob implements HostedJob {
  private final LocalCluster cluster;
  private final JobID id;
  private final CompletableFuture<JobResult> result;
  private volatile Refusal met;

  /** The count of {@link JobTransitions} from before all its tasks were last seen running. */
  private volatile long runningAt = -1;

  FlinkJob(LocalCluster cluster, JobGraph graph) {
    this.cluster = cluster;
    id = graph.getJobID();
    cluster.submitJob(graph).join();
    result = cluster.requestJobResult(id);
  }

  static JobGraph graph(JobRecord record, Configuration settings) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
    Composer.compose(env, record, false);
    return env.getStreamGraph().getJobGraph();
  }

  @Override
  public RunState state() {
    if (stillRuns()) {
      return RunState.RUNNING;
    }
    long transitions = JobTransitions.count();
    Optional<AccessExecutionGraph> execution = execution();
    RunState state = execution.map(RunState::of).orElse(null);
    execution.map(RunState::failure).ifPresent(this::note);
    runningAt = state == RunState.RUNNING ? transitions : -1;
    if (state == RunState.FAILED) {
      // The result, which holds the cause, comes as soon as the tasks have ended.
      result.handle((ended, closedFirst) -> null).join();
    } else if (state != null) {
      return state;
    }
    return failure() == null ? RunState.STOPPED : RunState.FAILED;
  }

  @Override
  public Throwable failure() {
    if (result.isDone() && !result.isCompletedExceptionally()) {
      return RunState.failure(result.join()).orElse(null);
    }
    return execution().map(RunState::failure).orElse(null);
  }

  /** A restart that is over too soon for this is seen with the next {@link #state}. */
  @Override
  public Optional<Refusal> refusal() {
    if (met == null
        && !stillRuns()
        && ask(cluster::getJobStatus).filter(JobStatus.RUNNING::equals).isEmpty()) {
      note(failure());
    }
    return Optional.ofNullable(met);
  }

  @Override
  public CompletableFuture<?> checkpoint() {
    return cluster.triggerCheckpoint(id);
  }

  @Override
  public CompletableFuture<JobResult> stopWithSavepoint(Location folder) {
    return cluster
        .stopWithSavepoint(id, folder.url(), false, SavepointFormatType.NATIVE)
        .thenCompose(saved -> result);
  }

  @Override
  public CompletableFuture<JobResult> cancel() {
    return result.isDone()
        ? result
        : cluster.cancelJob(id).exceptionally(endedMeanwhile -> null).thenCompose(any -> result);
  }

  @Override
  public void fail(Throwable cause) {
    if (cluster.isRunning()) {
      cancel();
    }
  }

  @Override
  public void halt() {
    cancel().join();
  }

  @Override
  public Optional<HostedJob> next(JobRecord record) throws IOException {
    return Optional.of(new FlinkJob(cluster, graph(record, FlinkSettings.embedded(record))));
  }

  private boolean stillRuns() {
    return runningAt == JobTransitions.count() && !result.isDone() && cluster.isRunning();
  }

  private synchronized void note(Throwable failure) {
    met = met != null ? met : Failures.lasting(failure).orElse(null);
  }

  private Optional<AccessExecutionGraph> execution() {
    return ask(cluster::getExecutionGraph);
  }

  /** Empty once the job or the cluster has ended. */
  private <T> Optional<T> ask(Function<JobID, CompletableFuture<? extends T>> question) {
    try {
      return result.isDone() ? Optional.empty() : Optional.of(question.apply(id).join());
    } catch (RuntimeException e) {
      if (!cluster.isRunning()) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
