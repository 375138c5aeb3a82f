package io.hudijoin.runtime.cluster;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Launch;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Failures;
import io.hudijoin.plan.Plan;
import io.hudijoin.runtime.JobControlOperator;
import io.hudijoin.runtime.JobControlSpec;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import io.hudijoin.status.CatchUpWait;
import io.hudijoin.status.CompactionWait;
import io.hudijoin.status.Goals;
import io.hudijoin.status.Wait;
import io.hudijoin.topology.Composer;
import io.hudijoin.topology.FlinkSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A run that was submitted to a session cluster, and goes on without this process. Python calls the
 * public methods, and reaches the rest through the record.
 */
public final class ClusterRun {
  private static final long POLL_MILLIS = 100;

  private final Plan plan;
  private final JobControlSpec charge;
  private final boolean resumed;
  private final List<String> notices;

  private ClusterRun(Plan plan, JobControlSpec charge, boolean resumed, List<String> ofCluster) {
    this.plan = plan;
    this.charge = charge;
    this.resumed = resumed;
    notices = new ArrayList<>(plan.notices());
    notices.addAll(ofCluster);
  }

  /**
   * Follows a {@code Preflight}. Returns once the job's {@code JobControlCoordinator} has taken the
   * record over.
   */
  public static ClusterRun submit(JobDescription job, Map<String, String> secrets, Launch launch)
      throws Exception {
    FlinkSettings.check(job.options());
    SessionCluster cluster = new SessionCluster(launch.cluster().url());
    try (JobRecord record = JobRecord.open(job, launch, secrets);
        ClusterClient<?> client = cluster.client()) {
      List<String> notices = cluster.notices(job);
      Configuration settings = FlinkSettings.forCluster(record);
      JobControlSpec charge = JobControlSpec.of(record, secrets, cluster.url());
      StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
      JobControlOperator.attach(Composer.compose(env, record, secrets), charge);
      JobGraph graph = env.getStreamGraph().getJobGraph();
      launch.cluster().jars().forEach(jar -> graph.addJar(new Path("file", null, jar)));
      awaitKeeper(client, client.submitJob(graph).get(), record);
      return new ClusterRun(record.plan(), charge, FlinkSettings.resumes(settings), notices);
    }
  }

  /** Where a user finds the job manager's log. */
  public static String logOf(String webUrl) {
    return webUrl == null ? "that of the job manager" : webUrl + "/#/job-manager/logs";
  }

  public boolean resumed() {
    return resumed;
  }

  public String webUrl() {
    return charge.webUrl();
  }

  /** A JSON list. */
  public String notices() {
    return Json.print(notices);
  }

  /** As {@code EmbeddedRun#catchUp}. */
  public Wait catchUp(String binlogEnds) {
    List<BinlogPosition.End> ends = List.of(Json.parse(binlogEnds, BinlogPosition.End[].class));
    JobRecord record = charge.look();
    try {
      return new CatchUpWait(Goals.now(record, ends), this::hurry);
    } finally {
      record.topics().close();
    }
  }

  public Wait compactions() {
    return new CompactionWait(plan);
  }

  private CompletableFuture<?> hurry() {
    charge.record().resolve("hurry").write(new byte[0], false);
    return CompletableFuture.completedFuture(null);
  }

  private static void awaitKeeper(ClusterClient<?> client, JobID job, JobRecord record)
      throws InterruptedException, ExecutionException {
    while (true) {
      boolean ended = client.getJobStatus(job).get().isGloballyTerminalState();
      if (record.folder().resolve("status.json").exists()) {
        return;
      }
      if (ended) {
        ClassLoader loader = ClusterRun.class.getClassLoader();
        Throwable cause =
            client
                .requestJobResult(job)
                .get()
                .getSerializedThrowable()
                .map(failure -> failure.deserializeError(loader))
                .orElseGet(() -> new IllegalStateException("The job was cancelled as it started"));
        if (Failures.find(cause, UnsupportedFileSystemSchemeException.class).isPresent()) {
          throw SessionCluster.lacksFileSystem(record.plan().job());
        }
        throw new ExecutionException(cause);
      }
      Thread.sleep(POLL_MILLIS);
    }
  }
}
