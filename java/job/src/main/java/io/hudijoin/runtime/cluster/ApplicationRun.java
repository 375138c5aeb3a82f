package io.hudijoin.runtime.cluster;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Launch;
import io.hudijoin.deployment.Reload;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Cause;
import io.hudijoin.source.Sources;
import io.hudijoin.storage.Location;
import io.hudijoin.topology.Composer;
import io.hudijoin.topology.FlinkSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Starts or resumes a bundle's job in a cluster of its own, with no Python. */
public final class ApplicationRun {
  private static final long POLL_MILLIS = 100;

  private ApplicationRun() {}

  /** {@code path} is that of job.json, or its URL, and secrets.json lies beside it. */
  public static void start(String path) throws Exception {
    SessionCluster.requireVersion(EnvironmentInformation.getVersion());
    SessionCluster.requireJava(Runtime.version().feature());
    TaskEntry.requireFitJvm();
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    requireFit(Configuration.fromMap(env.getConfiguration().toMap()));
    Location file = new Location(path);
    file = file.isLocal() ? Location.of(Path.of(path).toAbsolutePath()) : file;
    JobDescription job = JobDescription.parse(text(file));
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.putAll(Secrets.shipped(file.parent()));
    Map<String, String> secrets =
        Secrets.reveal(text(file.parent().resolve("secrets.json")), variables);
    FlinkSettings.check(job.options());
    Sources.KINDS.forEach(kind -> kind.requireAsDescribed(job, secrets));
    Launch launch = new Launch(Reload.NONE, null, new Launch.Cluster(null, List.of()));
    try (JobRecord record = JobRecord.open(job, launch, secrets)) {
      record.plan().notices().forEach(System.out::println);
      env.configure(TaskEntry.settings(record));
      JobControlOperator.attach(
          Composer.compose(env, record, true), JobControlSpec.of(record, secrets, null, null));
      JobClient client = env.executeAsync(job.name());
      // The lease is this process's to renew until the coordinator has it.
      while (client.getJobStatus().get() == JobStatus.INITIALIZING) {
        Thread.sleep(POLL_MILLIS);
      }
    }
  }

  private static void requireFit(Configuration cluster) {
    SessionCluster.requireScheduler(cluster.toMap());
    if (HighAvailabilityMode.isHighAvailabilityModeActivated(cluster)) {
      throw Cause.ENVIRONMENT.refusal(
          "The cluster has high availability on, so Flink would recover the job beside this start.",
          "remove high-availability.type. A job manager that starts again resumes from the"
              + " record.");
    }
  }

  private static String text(Location file) {
    String fix = "put job.json and secrets.json where the job manager can read them.";
    return file.readText()
        .orElseThrow(() -> Cause.ENVIRONMENT.refusal("There is no file " + file + ".", fix));
  }
}
