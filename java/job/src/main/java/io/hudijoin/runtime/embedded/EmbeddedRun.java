package io.hudijoin.runtime.embedded;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Launch;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.runtime.Healer;
import io.hudijoin.runtime.JobControl;
import io.hudijoin.runtime.Run;
import io.hudijoin.topology.FlinkSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.util.IOUtils;

/** Hosts a run on a Flink cluster inside this process. */
public final class EmbeddedRun extends Healer {
  private static final AtomicBoolean PREPARED = new AtomicBoolean();

  private final JobRecord record;
  private final Configuration settings;
  private final LocalCluster cluster;

  private final Path webFile;
  private final JobControl control;
  private final Run run;

  /**
   * Returns at once. Flink's RPC takes a while to load, which can pass during the preflight. If it
   * fails, so does the start, and tells why.
   */
  public static void prepare() {
    if (!PREPARED.getAndSet(true)) {
      new Thread(new FutureTask<>(() -> LocalCluster.warmUp()), "hudijoin-warm-up").start();
    }
  }

  /**
   * Starts a job that has passed its preflight, from its newest saved state if it has any.
   *
   * @param stallMillis null for the default
   * @param log the file that this process logs to
   */
  public static Run start(
      JobDescription job,
      Map<String, String> secrets,
      Launch launch,
      JobDefinition definition,
      Long stallMillis,
      String log)
      throws Exception {
    // Before the record is opened, so that a port in use is refused before anything is discarded.
    Optional<Metrics> metrics = Optional.ofNullable(launch.metrics()).map(Metrics::new);
    JobRecord record = null;
    try {
      record = JobRecord.open(job, launch, secrets);
      EmbeddedRun host = new EmbeddedRun(record, secrets, definition, metrics, stallMillis, log);
      host.control.start();

      return host.run;
    } catch (Exception e) {
      metrics.ifPresent(Metrics::close);
      IOUtils.closeQuietly(record);
      throw e;
    }
  }

  private EmbeddedRun(
      JobRecord record,
      Map<String, String> secrets,
      JobDefinition definition,
      Optional<Metrics> metrics,
      Long stallMillis,
      String log)
      throws Exception {
    super(record, definition, secrets);
    JobDescription described = record.plan().job();
    this.record = record;

    settings = FlinkSettings.embedded(record);
    JobGraph graph = FlinkJob.graph(record, settings);
    cluster = new LocalCluster(settings, described.parallelism(), metrics);
    try {
      cluster.start();
      // Only this user can read such a file. The job's record may be open to all.
      webFile = Files.writeString(Files.createTempFile("hudijoin-", ".url"), cluster.webUrl());
      watch(new FlinkJob(cluster, graph));
    } catch (Exception e) {
      cluster.close();
      throw e;
    }
    metrics.ifPresent(each -> each.add(described.name(), this::monitor));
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
    run = new Run(summary, this::record, control, definition.manualRefill());
  }

  /** The next run may start as soon as neither a task nor the healer can write any more. */
  @Override
  public void dispose(boolean hung) {
    CompletableFuture<Void> ended =
        CompletableFuture.allOf(end(), cluster.closeAsync()).exceptionally(failure -> null);
    long patience = hung ? 0 : JobControl.GRACE_MILLIS;
    ended.copy().completeOnTimeout(null, patience, TimeUnit.MILLISECONDS).join();
    control.close();
    webFile.toFile().delete();
    ended.thenRun(() -> IOUtils.closeQuietly(record));
  }
}
