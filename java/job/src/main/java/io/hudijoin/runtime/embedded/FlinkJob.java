package io.hudijoin.runtime.embedded;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import io.hudijoin.topology.Composer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** One Flink job of an embedded run, which has another each time that it plans again. */
record FlinkJob(LocalCluster cluster, JobID id, CompletableFuture<JobResult> result) {
  static JobGraph graph(JobRecord record, Configuration settings) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
    Composer.compose(env, record, false);
    return env.getStreamGraph().getJobGraph();
  }

  static FlinkJob submit(LocalCluster cluster, JobGraph graph) {
    cluster.submitJob(graph).join();
    return new FlinkJob(cluster, graph.getJobID(), cluster.requestJobResult(graph.getJobID()));
  }

  RunState state() {
    RunState state = execution().map(RunState::of).orElse(null);
    if (state == RunState.FAILED) {
      // The result, which holds the cause, comes as soon as the tasks have ended.
      result.handle((ended, closedFirst) -> null).join();
    } else if (state != null) {
      return state;
    }
    return failure() == null ? RunState.STOPPED : RunState.FAILED;
  }

  /** Why it has failed or last restarted, or null. */
  Throwable failure() {
    if (result.isDone() && !result.isCompletedExceptionally()) {
      return RunState.failure(result.join()).orElse(null);
    }
    return execution().map(RunState::failure).orElse(null);
  }

  /** The refusal that has ended it, if one has. */
  Optional<Refusal> refusal() {
    return result.isDone() ? Failures.find(failure(), Refusal.class) : Optional.empty();
  }

  CompletableFuture<JobResult> stopWithSavepoint(Location folder) {
    return cluster
        .stopWithSavepoint(id, folder.url(), false, SavepointFormatType.NATIVE)
        .thenCompose(saved -> result);
  }

  CompletableFuture<JobResult> cancel() {
    return result.isDone()
        ? result
        : cluster.cancelJob(id).exceptionally(endedMeanwhile -> null).thenCompose(any -> result);
  }

  /** Empty once the job or the cluster has ended. */
  private Optional<AccessExecutionGraph> execution() {
    try {
      return result.isDone() ? Optional.empty() : Optional.of(cluster.getExecutionGraph(id).join());
    } catch (RuntimeException e) {
      if (!cluster.isRunning()) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
