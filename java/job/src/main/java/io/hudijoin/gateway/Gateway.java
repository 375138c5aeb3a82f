package io.hudijoin.gateway;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.Launch;
import io.hudijoin.deployment.PlanSummary;
import io.hudijoin.deployment.Preflight;
import io.hudijoin.deployment.Reload;
import io.hudijoin.deployment.Tables;
import io.hudijoin.deployment.Triage;
import io.hudijoin.deployment.mirror.Expansion;
import io.hudijoin.deployment.mirror.Survey;
import io.hudijoin.description.Credentials;
import io.hudijoin.description.DatabaseSchema;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDefinition.MySqlLogin;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Failures;
import io.hudijoin.hudi.cut.WholeCommits;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.runtime.CompactionWait;
import io.hudijoin.runtime.RemoteControl;
import io.hudijoin.runtime.Run;
import io.hudijoin.runtime.RunError;
import io.hudijoin.runtime.RunWait;
import io.hudijoin.runtime.VerifyRun;
import io.hudijoin.runtime.cluster.ClusterNeeds;
import io.hudijoin.runtime.cluster.ClusterRun;
import io.hudijoin.runtime.cluster.SessionCluster;
import io.hudijoin.runtime.embedded.EmbeddedRun;
import io.hudijoin.source.SourceCatalog;
import io.hudijoin.source.Sources;
import io.hudijoin.sql.ScriptReader;
import io.hudijoin.sql.script.Environment;
import io.hudijoin.status.Status;
import io.hudijoin.storage.Location;
import io.hudijoin.topology.FlinkSettings;
import io.hudijoin.verify.Finding;
import io.hudijoin.verify.Verifier;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * All that Python calls: these methods, and those of the handles that some of them return. Every
 * text that comes back is JSON.
 *
 * <p>{@code definition} is a {@link JobDefinition}, {@code credentials} are {@link Credentials} and
 * {@code launch} is a {@link Launch}, each as JSON. {@code stallMillis} is 0 for the default.
 */
public record Gateway(String log) {
  private static final Launch EMBEDDED = new Launch(Reload.NONE, null, null);

  /** The job of a SQL script. {@code environment} is an {@link Environment} as JSON. */
  public String loadScript(String file, String text, String environment) {
    Environment outside = Json.parse(environment, Environment.class);
    return Json.print(ScriptReader.read(file, text, outside, FlinkSettings::check));
  }

  /** Each refusal that {@link #submit} would meet. It changes nothing. */
  public String check(String definition, String credentials, String launch) {
    Launch asked = Json.parse(launch, Launch.class);
    return Json.print(
        triage(definition, credentials, asked).atSubmit(asked.reload()).askCatalogs().result());
  }

  /** What {@link #submit} would do with each table. It changes nothing. */
  public String plan(String definition, String credentials, String launch) throws IOException {
    Reload asked = Json.parse(launch, Launch.class).reload();
    JobDefinition written = JobDefinition.parse(definition);
    PlanSummary plain =
        written.hasMirrors() || !VerifyRun.asDeployed(written.job().state()).paused().isEmpty()
            ? null
            : summary(written, credentials, asked.among(written.job()));
    if (plain != null && plain.needsRebuild().isEmpty()) {
      return Json.print(plain);
    }
    // Only a whole preflight tells which tables would be skipped, refilled or paused unasked.
    Preflight settled = triage(definition, credentials, EMBEDDED).atSubmit(asked);
    return Json.print(summary(settled.requireTables(), credentials, settled.reload()));
  }

  /** The {@link DatabaseSchema} of a database. {@code login} is a {@link MySqlLogin} as JSON. */
  public String schema(String login, String password, String database) {
    MySqlLogin user = Json.parse(login, MySqlLogin.class);
    Credentials secret = new Credentials(Map.of(user.id(), password), Map.of());
    try (SourceCatalog catalog = Sources.catalog(user, secret)) {
      return Json.print(Survey.of(catalog, database));
    }
  }

  /** The Spark SQL that registers the job's tables. */
  public String metastoreDdl(String definition, String credentials) {
    JobDefinition job = JobDefinition.parse(definition);
    if (job.hasMirrors()) {
      job = triage(definition, credentials, EMBEDDED).atSubmit(Reload.NONE).requireTables();
    }
    return Json.print(MetastoreDdl.statements(job.job()));
  }

  /**
   * Checks the job, and gives the text of its job.json, its description, and the {@link
   * ClusterNeeds}.
   */
  public String bundle(String definition, String credentials, String jars) {
    JobDescription job = triage(definition, credentials, EMBEDDED).atSubmit(Reload.NONE).admit();
    ClusterNeeds needs = ClusterNeeds.of(job, List.of(Json.parse(jars, String[].class)));
    return Json.print(
        Map.of(
            "job",
            Json.print(JobDefinition.parse(definition).portable(job)),
            "found",
            Json.print(job),
            "jars",
            needs.jars(),
            "notices",
            needs.notices()));
  }

  /** Checks the job, and starts it in this process or on a cluster. */
  public Submitted submit(String definition, String credentials, String launch, long stallMillis)
      throws Exception {
    return start(definition, credentials, Json.parse(launch, Launch.class), orNull(stallMillis));
  }

  /** The {@link Status} of a job, whichever process runs it, or of its last run. */
  public String status(String job, String record, long stallMillis) {
    RemoteControl control = new RemoteControl(job, new Location(record), orNull(stallMillis));
    return Json.print(control.report().status());
  }

  /** Has a job save and stop, whichever process runs it. Returns whether it was running. */
  public boolean stop(String job, String record, long timeoutMillis, String typed) {
    return new RemoteControl(job, new Location(record), null)
        .stop(Duration.ofMillis(timeoutMillis), typed);
  }

  /** The tables that {@link #compact} takes. {@code names} are those that the user has given. */
  public String compactable(String record, String names) {
    List<String> named = List.of(Json.parse(names, String[].class));
    return Json.print(CompactionWait.choose(new Location(record), named));
  }

  /** Has a running job merge all that is committed to some tables into Parquet. */
  public Waiting compact(String job, String record, String tables) {
    RemoteControl run = new RemoteControl(job, new Location(record), null);
    return new Waiting(CompactionWait.now(run, List.of(Json.parse(tables, String[].class))));
  }

  /** Starts to compare a deployed job's tables with what they should hold. */
  public Verifying verify(String definition, String credentials, boolean repair, int limit) {
    JobDefinition written = JobDefinition.parse(definition);
    JobDescription defined = written.job();
    // A job that was never submitted is refused as that, whatever is wrong with its servers.
    new RemoteControl(defined.name(), new Location(defined.state()), null).report();
    JobDefinition deployed =
        new Expansion(written, Deployment.read(new Location(defined.state()))).definition();
    JobDescription job =
        discover(deployed, credentials, VerifyRun.asDeployed(defined.state())).admit();
    Callable<Run> resume = () -> start(definition, credentials, EMBEDDED, null).run;
    Verifier verifier = new Verifier(job, secrets(credentials), repair, limit);
    return new Verifying(new VerifyRun(verifier, resume));
  }

  /** Writes the rows of any table to a Parquet file. {@code asOf} is an instant, or null. */
  public void export(String path, String file, String asOf, boolean meta) throws Exception {
    SnapshotReader.toParquet(Tables.forReading(path), Path.of(file), asOf, meta);
  }

  /** The instant of a table's newest whole commit, or "" if it is whole with none. */
  public String newestWhole(String path) {
    return Json.print(WholeCommits.newest(Tables.forReading(path)));
  }

  /** Likewise for each of several tables, so that all are as of one position. */
  public String sameCut(String paths) {
    return Json.print(SameCut.of(List.of(Json.parse(paths, String[].class))));
  }

  /** Writes a bundle's folder. {@code contents} is a {@link BundleWriter} as JSON. */
  public void writeBundle(String contents) {
    Json.parse(contents, BundleWriter.class).write();
  }

  /** The job file that init writes. {@code request} is a {@link StarterJob} as JSON. */
  public String starterJob(String request) {
    return Json.print(Json.parse(request, StarterJob.class).write());
  }

  /** A table's key columns. */
  public String keyOf(String path) {
    return Json.print(Tables.forReading(path).info().schema().key());
  }

  /** A number that changes when a table's rows may have. */
  public long position(String path) {
    return SnapshotReader.position(Tables.forReading(path));
  }

  /** What a call has thrown, as a {@link Failure} and whether a wait has timed out. */
  public String explain(Throwable thrown) {
    Optional<RunError> ofRun = Failures.find(thrown, RunError.class);
    Failure failure = ofRun.map(RunError::failure).orElseGet(() -> Failure.of(thrown, log));
    if (ofRun.isEmpty() && failure.cause() == null) {
      // Not a field, since `status` and `stop` should not wait for the logging to start.
      LoggerFactory.getLogger(Gateway.class).error("A call has failed", thrown);
    }
    return Json.print(
        Map.of("failure", failure, "timeout", ofRun.filter(RunError::isTimeout).isPresent()));
  }

  private Submitted start(String definition, String credentials, Launch launch, Long stallMillis)
      throws Exception {
    if (!launch.onCluster()) {
      EmbeddedRun.prepare();
    }
    Triage triage = triage(definition, credentials, launch);
    Preflight preflight = triage.atSubmit(launch.reload());
    JobDescription job = preflight.admit();
    Launch settled = new Launch(preflight.reload(), launch.metrics(), launch.cluster());
    Run run =
        launch.onCluster()
            ? ClusterRun.submit(
                job, secrets(credentials), settled, triage.definition(), stallMillis)
            : EmbeddedRun.start(
                job, secrets(credentials), settled, triage.definition(), stallMillis, log);
    List<String> warnings =
        preflight.result().warnings().stream()
            .map(Object::toString)
            .filter(warning -> !run.summary().notices().contains(warning))
            .toList();
    return new Submitted(
        run, Triage.unattended(triage.definition(), secrets(credentials)), warnings);
  }

  private static PlanSummary summary(JobDefinition definition, String credentials, Reload reload)
      throws IOException {
    JobDescription job = discover(definition, credentials, reload).admit();
    FlinkSettings.check(job.options());
    return PlanSummary.of(job, reload);
  }

  private static Preflight discover(JobDefinition definition, String credentials, Reload reload) {
    return new Preflight(definition, Credentials.parse(credentials), reload);
  }

  private static Triage triage(String definition, String credentials, Launch launch) {
    Consumer<JobDescription> cluster =
        launch.onCluster() ? new SessionCluster(launch.cluster().url())::requireFit : any -> {};
    return new Triage(
        JobDefinition.parse(definition),
        Credentials.parse(credentials),
        FlinkSettings::check,
        cluster);
  }

  private static Map<String, String> secrets(String credentials) {
    return Credentials.parse(credentials).secrets();
  }

  private static Long orNull(long millis) {
    return millis == 0 ? null : millis;
  }

  /** A {@link Run}. Timeouts are in seconds, and may be infinite. */
  public record Submitted(Run run, Triage triage, List<String> warnings) {
    public String summary() {
      return Json.print(Map.of("run", run.summary(), "warnings", warnings));
    }

    public String status() {
      return Json.print(run.handle().report().status());
    }

    public ProgressLines progress() {
      return new ProgressLines(
          recent -> (recent ? run.handle().recentReport() : run.handle().report()).status(),
          run.summary().resumed());
    }

    public Waiting untilCaughtUp(double timeout, boolean patient) {
      return new Waiting(run.untilCaughtUp(triage, timeout, patient));
    }

    public Waiting untilCompacted(double timeout) {
      return new Waiting(run.untilCompacted(timeout));
    }

    public Waiting untilRegistered(double timeout) {
      return new Waiting(run.untilRegistered(timeout));
    }

    public Waiting untilStopped() {
      return new Waiting(run.untilStopped());
    }

    public void stop() {
      run.handle().stop();
    }
  }

  /** A {@link RunWait}. */
  public record Waiting(RunWait steps) {
    /** The next status, or null at the end. */
    public String next() {
      return Json.print(steps.next().orElse(null));
    }
  }

  /** A {@link VerifyRun}. */
  public record Verifying(VerifyRun steps) {
    /** The step under way, or null at the end. */
    public String next() {
      return Json.print(steps.next().orElse(null));
    }

    public String result() throws InterruptedException, ExecutionException {
      Verifier.Result result = steps.result();
      Map<String, Object> answer = new HashMap<>();
      answer.put("tables", byName(result.tables()));
      answer.put("afterRepair", result.afterRepair() == null ? null : byName(result.afterRepair()));
      List<Finding> last = Objects.requireNonNullElse(result.afterRepair(), result.tables());
      answer.put("equal", last.stream().allMatch(table -> table.compared() && table.agrees()));
      return Json.print(answer);
    }

    public void cancel() {
      steps.cancel();
    }

    private static Map<String, Finding> byName(List<Finding> tables) {
      Map<String, Finding> named = new LinkedHashMap<>();
      tables.forEach(table -> named.put(table.name(), table));
      return named;
    }
  }
}
