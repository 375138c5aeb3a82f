package io.hudijoin.runtime.embedded;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Launch;
import io.hudijoin.description.JobDescription;
import io.hudijoin.runtime.JobControl;
import io.hudijoin.runtime.JobHost;
import io.hudijoin.runtime.Run;
import io.hudijoin.status.Goals;
import io.hudijoin.status.JobMonitor;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import io.hudijoin.topology.Composer;
import io.hudijoin.topology.FlinkSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.IOUtils;

/** Hosts a run on a Flink cluster inside this process. */
public final class EmbeddedRun implements JobHost {
  private final JobRecord record;
  private final JobMonitor monitor;
  private final Configuration settings;
  private final LocalCluster cluster;
  private final JobID job;
  private final CompletableFuture<JobResult> result;
  private final Path webFile;
  private final JobControl control;
  private final Run run;
  private volatile boolean closed;

  /**
   * Starts a job that has passed its preflight, from its newest saved state if it has any.
   *
   * @param stallMillis null for the default
   * @param log the file that this process logs to
   */
  public static Run start(
      JobDescription job, Map<String, String> secrets, Launch launch, Long stallMillis, String log)
      throws Exception {
    // Before the record is opened, so that a port in use is refused before anything is discarded.
    Optional<Metrics> metrics = Optional.ofNullable(launch.metrics()).map(Metrics::new);
    JobRecord record = null;
    try {
      record = JobRecord.open(job, launch, secrets);
      EmbeddedRun host = new EmbeddedRun(record, metrics, stallMillis, log);
      host.control.start();
      return host.run;
    } catch (Exception e) {
      metrics.ifPresent(Metrics::close);
      IOUtils.closeQuietly(record);
      throw e;
    }
  }

  private EmbeddedRun(JobRecord record, Optional<Metrics> metrics, Long stallMillis, String log)
      throws Exception {
    JobDescription described = record.plan().job();
    this.record = record;
    monitor = new JobMonitor(record);
    metrics.ifPresent(each -> each.add(described.name(), monitor));
    settings = FlinkSettings.embedded(record);
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
    Composer.compose(env, record, false);
    JobGraph graph = env.getStreamGraph().getJobGraph();
    job = graph.getJobID();
    cluster = new LocalCluster(settings, described.parallelism(), metrics);
    try {
      cluster.start();
      // Only this user can read such a file. The job's record may be open to all.
      webFile = Files.writeString(Files.createTempFile("hudijoin-", ".url"), cluster.webUrl());
      cluster.submitJob(graph).get();
    } catch (Exception e) {
      cluster.close();
      throw e;
    }
    result = cluster.requestJobResult(job);
    control =
        new JobControl(
            new JobControl.Settings(
                described.name(),
                record.folder(),
                described.commitEveryMillis(),
                stallMillis,
                cluster.getRestAddress().get().toString(),
                webFile.toString(),
                log,
                log),
            this);
    Run.Summary summary =
        new Run.Summary(
            FlinkSettings.resumes(settings),
            cluster.webUrl(),
            metrics.map(Metrics::url).orElse(null),
            record.plan().notices());
    run = new Run(summary, record.plan(), control, () -> Goals.now(record));
  }

  @Override
  public RunState state() {
    RunState state = graph().map(RunState::of).orElse(null);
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
    return graph().map(RunState::failure).orElse(null);
  }

  @Override
  public JobMonitor monitor() {
    return monitor;
  }

  @Override
  public CompletableFuture<?> checkpoint() {
    return cluster.triggerCheckpoint(job);
  }

  @Override
  public long checkpointTimeoutMillis() {
    return settings.get(CheckpointingOptions.CHECKPOINTING_TIMEOUT).toMillis();
  }

  @Override
  public CompletableFuture<?> stopWithSavepoint(Location folder) {
    return cluster
        .stopWithSavepoint(job, folder.url(), false, SavepointFormatType.NATIVE)
        .thenCompose(saved -> result);
  }

  @Override
  public CompletableFuture<?> cancel() {
    return result.isDone()
        ? result
        : cluster.cancelJob(job).exceptionally(endedMeanwhile -> null).thenCompose(any -> result);
  }

  /** The next run may start as soon as no task can write any more. */
  @Override
  public void dispose(boolean hung) {
    closed = true;
    CompletableFuture<Void> ended = cluster.closeAsync().exceptionally(failure -> null);
    long patience = hung ? 0 : JobControl.GRACE_MILLIS;
    ended.copy().completeOnTimeout(null, patience, TimeUnit.MILLISECONDS).join();
    control.close();
    webFile.toFile().delete();
    ended.thenRun(() -> IOUtils.closeQuietly(record));
  }

  /** Empty once the job or the cluster has ended. */
  private Optional<AccessExecutionGraph> graph() {
    try {
      return result.isDone() || closed
          ? Optional.empty()
          : Optional.of(cluster.getExecutionGraph(job).join());
    } catch (RuntimeException e) {
      if (closed) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
