package io.hudijoin.runtime.cluster;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Launch;
import io.hudijoin.deployment.Preflight;
import io.hudijoin.deployment.Reload;
import io.hudijoin.deployment.Triage;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Cause;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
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

  /** Starts the name of a system property, since each job of a run has classes of its own. */
  private static final String STATE = "hudijoin.state.";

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
    JobDefinition definition = JobDefinition.parse(text(file));
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.putAll(Secrets.shipped(file.parent()));
    Map<String, String> secrets =
        Secrets.reveal(text(file.parent().resolve("secrets.json")), variables);
    FlinkSettings.check(definition.job().options());
    Preflight preflight = Triage.unattended(definition, secrets).atSubmit(Reload.NONE);
    JobDescription job = preflight.admit();
    JobControlSpec spec;
    JobClient client;
    Launch launch = new Launch(preflight.reload(), null, new Launch.Cluster(null, List.of()));
    try (JobRecord record = JobRecord.open(job, launch, secrets)) {
      record.plan().notices().forEach(System.out::println);
      env.configure(TaskEntry.settings(record));
      spec = JobControlSpec.of(record, definition, secrets, null, null);
      spec.compose(env, record);
      System.setProperty(STATE + spec.run(), RunState.RUNNING.name());
      client = env.executeAsync(job.name());
      // The lease is this process's to renew until the coordinator has it.
      while (client.getJobStatus().get() == JobStatus.INITIALIZING) {
        Thread.sleep(POLL_MILLIS);
      }
    }
    await(spec.run(), client);
  }

  /** Once the main method has returned, the cluster would end with the run's first job. */
  private static void await(String run, JobClient first) throws Exception {
    boolean started = first.getJobStatus().get() != JobStatus.FAILED;
    while (started && RunState.RUNNING.name().equals(System.getProperty(STATE + run))) {
      Thread.sleep(POLL_MILLIS);
    }
    // Flink forgets a job some time after its end, and reports a failure of the first by itself.
    JobStatus status = first.getJobStatus().exceptionally(forgotten -> JobStatus.CANCELED).get();
    if (status == JobStatus.CANCELED
        && RunState.FAILED.name().equals(System.getProperty(STATE + run))) {
      throw Cause.RUN_STATE.refusal("The job has failed.", "`hudijoin status` says why.");
    }
  }

  /** Tells the main method, if the run has one in this JVM. */
  static void ended(String run, RunState state) {
    System.getProperties()
        .replace(STATE + run, (state == RunState.FAILED ? state : RunState.STOPPED).name());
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
