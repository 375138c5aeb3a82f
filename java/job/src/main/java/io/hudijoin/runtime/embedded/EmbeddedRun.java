package io.hudijoin.runtime.embedded;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Launch;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Failures;
import io.hudijoin.plan.Plan;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import io.hudijoin.status.CatchUpWait;
import io.hudijoin.status.CompactionWait;
import io.hudijoin.status.Goals;
import io.hudijoin.status.Pace;
import io.hudijoin.status.Report;
import io.hudijoin.status.RunState;
import io.hudijoin.status.StateSizes;
import io.hudijoin.status.Wait;
import io.hudijoin.topology.Composer;
import io.hudijoin.topology.FlinkSettings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.SerializedThrowable;

/** One run of a job on a Flink cluster inside this process. Python calls the public methods. */
public final class EmbeddedRun {
  /** Long enough for a compactor that hangs to be left behind. */
  private static final long GRACE_MILLIS = 15_000;

  private final Plan plan;
  private final JobRecord record;
  private final boolean resumed;
  private final LocalCluster cluster;
  private final JobID job;
  private final String webUrl;
  private final Optional<Metrics> metrics;
  private final Pace pace;
  private final StateSizes sizes;
  private final CompletableFuture<JobResult> result;
  private CompletableFuture<?> hurried = CompletableFuture.completedFuture(null);
  private final long checkpointMillis;
  private volatile CompletableFuture<Void> ended;
  private boolean closed;

  /** Plans the job and starts it, from its newest saved state if it has any. */
  public static EmbeddedRun start(JobDescription job, Map<String, String> passwords, Launch launch)
      throws Exception {
    FlinkSettings.check(job.options());
    // Before the record is opened, so that a port in use is refused before anything is discarded.
    Optional<Metrics> metrics = Optional.ofNullable(launch.metrics()).map(Metrics::new);
    JobRecord record = null;
    try {
      record = JobRecord.open(job, launch, passwords);
      return new EmbeddedRun(record, passwords, metrics);
    } catch (Exception e) {
      metrics.ifPresent(Metrics::close);
      IOUtils.closeQuietly(record);
      throw e;
    }
  }

  private EmbeddedRun(JobRecord record, Map<String, String> passwords, Optional<Metrics> metrics)
      throws Exception {
    plan = record.plan();
    this.record = record;
    this.metrics = metrics;
    pace = new Pace(record);
    sizes = new StateSizes(record.states());
    metrics.ifPresent(
        each ->
            each.add(
                plan.job().name(),
                () -> Report.of("", plan, record.board(), sizes).tables(),
                pace));
    Configuration settings = FlinkSettings.embedded(record);
    resumed = FlinkSettings.resumes(settings);
    checkpointMillis = settings.get(CheckpointingOptions.CHECKPOINTING_TIMEOUT).toMillis();
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
    Composer.compose(env, record, passwords);
    JobGraph graph = env.getStreamGraph().getJobGraph();
    job = graph.getJobID();
    cluster = new LocalCluster(settings, plan.job().parallelism(), metrics);
    try {
      cluster.start();
      webUrl = cluster.webUrl();
      cluster.submitJob(graph).get();
    } catch (Exception e) {
      cluster.close();
      throw e;
    }
    result = cluster.requestJobResult(job);
  }

  public boolean resumed() {
    return resumed;
  }

  public String webUrl() {
    return webUrl;
  }

  /** Null if none are served. */
  public String metricsUrl() {
    return metrics.map(Metrics::url).orElse(null);
  }

  /** A JSON list. */
  public String notices() {
    return Json.print(plan.notices());
  }

  /** A {@link Report} as JSON. */
  public String report() throws Exception {
    return Json.print(Report.of(state(), plan, record.board(), sizes));
  }

  /** A {@code Lag.Reading} as JSON. */
  public String pace() {
    return Json.print(pace.read());
  }

  /** Takes the ends of the binlogs, as {@link #catchUp} does, for the measure of lag. */
  public void observe(long millis, String binlogEnds) {
    pace.observe(millis, List.of(Json.parse(binlogEnds, BinlogPosition.End[].class)));
  }

  /** Why the job failed or last restarted, or null. */
  public synchronized Throwable failure() throws Exception {
    if (result.isDone()) {
      return result.get().getSerializedThrowable().map(this::restore).orElse(null);
    }
    return closed ? null : RunState.failure(cluster.getExecutionGraph(job).get());
  }

  /**
   * Starts to wait for all that the sources hold now.
   *
   * @param binlogEnds JSON: for each server id, the end of its binlog
   */
  public Wait catchUp(String binlogEnds) {
    List<BinlogPosition.End> ends = List.of(Json.parse(binlogEnds, BinlogPosition.End[].class));
    return new CatchUpWait(Goals.now(record, ends), this::checkpoint);
  }

  /** Asks for a checkpoint ahead of its time, unless the last one so asked for is under way. */
  public synchronized void hurry() {
    hurried = hurried.isDone() ? checkpoint() : hurried;
  }

  public Wait compactions() {
    return new CompactionWait(plan);
  }

  /**
   * Saves and stops. A job that is not running, or whose tasks hang, keeps its last checkpoint.
   *
   * @param hung whether the tasks have stalled, so that a savepoint is not worth a long wait
   */
  public synchronized void stop(boolean hung) throws Exception {
    if (closed) {
      return;
    }
    long patience = hung ? GRACE_MILLIS : checkpointMillis + GRACE_MILLIS;
    long closing = GRACE_MILLIS;
    try {
      CompletableFuture<?> asked = CompletableFuture.completedFuture(null);
      if (state().equals("running")) {
        asked =
            cluster.stopWithSavepoint(
                job, record.states().savepoints().url(), false, SavepointFormatType.NATIVE);
      } else if (!result.isDone()) {
        asked = cluster.cancelJob(job).exceptionally(endedMeanwhile -> null);
      }
      asked.thenCompose(done -> result).get(patience, TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      closing = 0;
      throw Failures.unstopped(patience, pace.read().stillPart());
    } finally {
      closed = true;
      ended = cluster.closeAsync().exceptionally(failure -> null);
      ended.copy().completeOnTimeout(null, closing, TimeUnit.MILLISECONDS).join();
    }
  }

  /** Follows {@link #stop}, and lets the next run start as soon as no task can write any more. */
  public void release() throws IOException {
    pace.close();
    if (ended.isDone()) {
      record.close();
    } else {
      ended.thenRun(() -> IOUtils.closeQuietly(record));
    }
  }

  private synchronized CompletableFuture<?> checkpoint() {
    return closed ? CompletableFuture.completedFuture(null) : cluster.triggerCheckpoint(job);
  }

  private synchronized String state() throws Exception {
    if (result.isDone() || closed) {
      return result.isDone() && failure() != null ? "failed" : "stopped";
    }
    String state = RunState.of(cluster.getExecutionGraph(job).get());
    if (state.equals("failed")) {
      // The result, which holds the cause, comes as soon as the tasks have ended.
      result.get();
    }
    return state;
  }

  private Throwable restore(SerializedThrowable failure) {
    return failure.deserializeError(getClass().getClassLoader());
  }
}
