package io.hudijoin.deployment;

import io.hudijoin.codec.Json;
import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Finding;
import io.hudijoin.error.Findings;
import io.hudijoin.error.Refusal;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.SourceChecks;
import io.hudijoin.source.Sources;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.util.function.ThrowingRunnable;

/** Finds in one pass the refusals that a run would meet one at a time. It changes nothing. */
public final class Preflight {
  /** What the verb check shows. */
  public record Result(boolean ok, List<Finding> problems, List<Finding> warnings) {}

  /** A job that can run, and what its author should know nevertheless. */
  public record Admitted(JobDescription job, List<String> warnings) {}

  /**
   * The checks of what the job is to run on. Each throws a refusal.
   *
   * @param options is given the job's Flink options
   */
  public record Platform(Consumer<Map<String, String>> options, Consumer<JobDescription> cluster) {}

  /** It lacks the servers and tables with which a problem was met. */
  private final JobDescription job;

  private final Map<String, String> secrets;
  private final List<String> rebuild;
  private final Findings findings;
  private final SourceChecks sources;
  private final Map<String, TableAction> verdicts = new LinkedHashMap<>();

  private Preflight(
      JobDescription job, Map<String, String> secrets, List<String> rebuild, Findings findings) {
    this.job = job;
    this.secrets = secrets;
    this.rebuild = rebuild;
    this.findings = findings;
    sources = new SourceChecks(secrets, findings);
  }

  /** {@code rebuild} names the tables that the run would discard first. */
  public static Result check(
      JobDefinition definition, Credentials credentials, List<String> rebuild, Platform platform) {
    Findings findings = new Findings();
    examineAll(definition, credentials, rebuild, platform, findings);
    return new Result(findings.problems().isEmpty(), findings.problems(), findings.warnings());
  }

  /** As {@link #check}, but throws one refusal with every problem. */
  public static Admitted admit(
      JobDefinition definition, Credentials credentials, List<String> rebuild, Platform platform) {
    Findings findings = new Findings();
    JobDescription job = examineAll(definition, credentials, rebuild, platform, findings);
    findings.requireNone();
    return new Admitted(job, findings.warnings().stream().map(Finding::toString).toList());
  }

  /** Looks only at the folders and at what describes the sources, and refuses as admit does. */
  public static JobDescription discover(JobDefinition definition, Credentials credentials) {
    Findings findings = new Findings();
    JobDescription job = discover(definition, credentials, findings);
    findings.requireNone();
    return job;
  }

  private static JobDescription discover(
      JobDefinition definition, Credentials credentials, Findings findings) {
    findings.passes(() -> requireWritable(definition.job().state()));
    definition.job().writes().forEach(each -> findings.passes(() -> requireWritable(each.path())));
    return Sources.discover(definition, credentials, findings);
  }

  private static JobDescription examineAll(
      JobDefinition definition,
      Credentials credentials,
      List<String> rebuild,
      Platform platform,
      Findings findings) {
    JobDescription job = discover(definition, credentials, findings);
    credentials.withheld().keySet().forEach(id -> findings.passes(() -> credentials.require(id)));
    findings.passes(() -> platform.options().accept(job.options()));
    new Preflight(job, credentials.secrets(), rebuild, findings).run();
    findings.passes(() -> platform.cluster().accept(job));
    return job;
  }

  /** On HDFS and S3, only reading the job's record tells. */
  private static void requireWritable(String folder) {
    if (!new Location(folder).isLocal()) {
      return;
    }
    Path nearest = Path.of(folder);
    while (!Files.exists(nearest, LinkOption.NOFOLLOW_LINKS)) {
      nearest = nearest.getParent();
    }
    boolean isFolder = Files.isDirectory(nearest);
    if (!isFolder || !Files.isWritable(nearest) || !Files.isExecutable(nearest)) {
      throw new Refusal(
          Cause.STORAGE,
          "The job must write under %s, which %s."
              .formatted(
                  nearest, isFolder ? "is not writable by this user" : "is a file, not a folder"),
          "choose another warehouse (or state=), or make that a folder that this user can write.");
    }
  }

  private void run() {
    // The planner stops at its first refusal, so after one each table is planned by itself.
    if (!examine(job.writes())) {
      job.writes().forEach(write -> examine(withInputs(write)));
    }
    passes(() -> JobDiff.requireAllowed(verdicts));
    sources.checkUnplanned(leaves(job.writes()));
  }

  /** Whether the tables could be planned. */
  private boolean examine(List<Write> writes) {
    return leaves(writes).stream().allMatch(this::isDescribed)
        && passes(() -> examine(new JobDiff(Json.with(job, "writes", writes), rebuild)));
  }

  private void examine(JobDiff diff) {
    verdicts.putAll(diff.verdicts());
    ProgressStore progress = JobRecord.board(new Location(job.state()));
    passes(() -> new UnmarkedZeroDates(diff, progress, secrets));
    sources.check(diff.plan(), diff.resumption());
  }

  private boolean isDescribed(Input input) {
    return !(input instanceof FromMySql from)
        || job.servers().stream()
            .filter(server -> server.id().equals(from.server()))
            .flatMap(server -> server.tables().stream())
            .anyMatch(
                each ->
                    each.database().equals(from.database()) && each.name().equals(from.table()));
  }

  /** A table, and those of the job that it is made from. */
  private List<Write> withInputs(Write write) {
    List<Write> part = new ArrayList<>(List.of(write));
    for (int i = 0; i < part.size(); i++) {
      List<Input> inputs = part.get(i).input().leaves().toList();
      job.writes().stream()
          .filter(other -> inputs.contains(new FromHudi(other.path())) && !part.contains(other))
          .forEachOrdered(part::add);
    }
    return job.writes().stream().filter(part::contains).toList();
  }

  private static List<Input> leaves(List<Write> writes) {
    return writes.stream().flatMap(write -> write.input().leaves()).toList();
  }

  private boolean passes(ThrowingRunnable<IOException> step) {
    try {
      step.run();
      return true;
    } catch (Refusal refusal) {
      findings.note(refusal);
    } catch (IOException | UncheckedIOException e) {
      findings.note(JobRecord.unusable(e));
    }
    return false;
  }
}
