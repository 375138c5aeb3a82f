package io.hudijoin.runtime.cluster;

import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Launch;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Failures;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.plan.Plan;
import io.hudijoin.runtime.RemoteControl;
import io.hudijoin.runtime.Run;
import io.hudijoin.source.Sources;
import io.hudijoin.status.RunState;
import io.hudijoin.topology.FlinkSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.util.IOUtils;

/** Submits a run to a session cluster, where it goes on without this process. */
public final class ClusterRun {
  private static final long POLL_MILLIS = 100;

  private ClusterRun() {}

  /**
   * The job must have passed its preflight. Returns once its {@link JobControlCoordinator} has
   * taken the record over.
   *
   * @param stallMillis null for the default
   */
  public static Run submit(
      JobDescription job,
      Map<String, String> secrets,
      Launch launch,
      JobDefinition definition,
      Long stallMillis)
      throws Exception {
    SessionCluster cluster = new SessionCluster(launch.cluster().url());
    ClusterNeeds needs = ClusterNeeds.of(job, launch.cluster().jars());
    try (JobRecord record = JobRecord.open(job, launch, secrets);
        ClusterClient<?> client = cluster.client()) {
      List<String> notices = new ArrayList<>(record.plan().notices());
      notices.addAll(cluster.notices(job));
      notices.addAll(needs.notices());
      Configuration settings = TaskEntry.settings(record);
      JobControlSpec spec =
          JobControlSpec.of(record, definition.portable(job), secrets, cluster.url(), stallMillis);
      JobGraph graph = spec.graph(record, settings);
      needs.jars().forEach(jar -> graph.addJar(new Path("file", null, jar)));
      RemoteControl control = new RemoteControl(job.name(), record.folder(), null);
      Throwable failure = awaitFirstReport(client, client.submitJob(graph).get(), control);
      if (failure != null) {
        // The coordinator may have begun a term and never started, so nothing else would end that.
        IOUtils.closeQuietly(record.lease().orElseThrow()::releaseLaterTerm);
        throw Failures.find(failure, UnsupportedFileSystemSchemeException.class).isPresent()
            ? SessionCluster.lacksFileSystem(job)
            : new ExecutionException(failure);
      }
      Run.Summary summary =
          new Run.Summary(FlinkSettings.resumes(settings), cluster.url(), null, notices);
      return new Run(summary, new Deployed(spec), control, definition.manualRefill());
    }
  }

  /** The record as the job manager has last deployed it. */
  private static final class Deployed implements Supplier<JobRecord> {
    private final Map<String, String> secrets;
    private JobRecord record;

    Deployed(JobControlSpec spec) {
      secrets = spec.secrets();
      record = spec.look();
    }

    @Override
    public synchronized JobRecord get() {
      Deployment now = Deployment.read(record.folder());
      if (now.hasNoCleanup() && !now.equals(record.deployment())) {
        Plan plan = now.plan(new FlinkSql());
        record = JobRecord.looking(record.folder(), now, plan, new Sources(plan, secrets));
      }
      return record;
    }
  }

  /** Returns why the job has ended without one, or null. */
  private static Throwable awaitFirstReport(
      ClusterClient<?> client, JobID job, RemoteControl control)
      throws InterruptedException, ExecutionException {
    while (true) {
      boolean ended = client.getJobStatus(job).get().isGloballyTerminalState();
      if (control.hasReport()) {
        return null;
      }
      if (ended) {
        return RunState.failure(client.requestJobResult(job).get())
            .orElseGet(() -> new IllegalStateException("The job was cancelled as it started"));
      }
      Thread.sleep(POLL_MILLIS);
    }
  }
}
