package io.hudijoin.deployment;

import io.hudijoin.catalog.CatalogCheck;
import io.hudijoin.codec.Json;
import io.hudijoin.description.Credentials;
import io.hudijoin.description.JobDefinition;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromHudi;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Finding;
import io.hudijoin.error.Findings;
import io.hudijoin.error.Refusal;
import io.hudijoin.plan.Node.Scan;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.source.SourceKind;
import io.hudijoin.source.Sources;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.util.function.ThrowingRunnable;

/** Finds in one pass the refusals that a run would meet one at a time. It changes nothing. */
public final class Preflight {
  /** What the verb check shows. */
  public record Result(boolean ok, List<Finding> problems, List<Finding> warnings) {}

  private final Findings findings = new Findings();
  private final Map<String, TableAction> verdicts = new LinkedHashMap<>();
  private final JobDefinition definition;
  private final Credentials credentials;
  private final Reload reload;
  private final List<Refusal> refusals = new ArrayList<>();

  /** No source is asked twice for the same tables, since one that does not answer is waited for. */
  private final Set<List<?>> asked = new HashSet<>();

  private final Set<Input> planned = new HashSet<>();
  private final Set<String> notices = new HashSet<>();
  private boolean storageFailed;
  private boolean knowsTables = true;

  /** It lacks the servers and tables with which a problem was met. */
  private final JobDescription job;

  /** Looks only at the folders, and at the sources of the tables that are not paused. */
  public Preflight(JobDefinition definition, Credentials credentials, Reload reload) {
    this.definition = definition;
    this.reload = reload;
    this.credentials = credentials;

    definition.job().skipped().forEach(each -> findings.warn(each.found(), each.fix()));
    findings.passes(() -> requireWritable(definition.job().state()));
    definition.job().writes().forEach(each -> findings.passes(() -> requireWritable(each.path())));
    job =
        continuing(
            Sources.discover(definition.sparing(reload.paused().keySet()), credentials, findings));
  }

  private JobDescription continuing(JobDescription found) {
    Deployment before;
    try {
      before = Deployment.read(new Location(found.state()));
    } catch (Refusal | UncheckedIOException forThePlanToReport) {
      return found;
    }
    JobDescription continued = found;
    for (SourceKind kind : before.description() == null ? List.<SourceKind>of() : Sources.KINDS) {
      continued =
          kind.continuing(continued, before.description(), before.sources(), credentials.secrets());
    }
    return continued;
  }

  /**
   * Looks at all the rest.
   *
   * @param options refuses unfit Flink options
   * @param cluster refuses a job that cannot run where it is to run
   */
  public Preflight examine(
      Consumer<Map<String, String>> options, Consumer<JobDescription> cluster) {
    credentials.withheld().keySet().forEach(id -> findings.passes(() -> credentials.require(id)));
    findings.passes(() -> options.accept(job.options()));
    // The planner stops at its first refusal, so after one each table is planned by itself.
    if (!plan(job.writes())) {
      job.writes().forEach(write -> plan(withInputs(write)));
    }
    refusals.addAll(findings.refusals());
    refusals.addAll(TableAction.refusals(verdicts));
    passes(() -> TableAction.requireAllowed(verdicts));
    verdicts.forEach(this::warnIfUnasked);
    for (Write write : job.writes()) {
      if (verdicts.containsKey(write.name()) && verdicts.get(write.name()).action().keepsRows()) {
        passes(() -> Tables.warnOfVersion(write, findings));
      }
    }
    for (Input input : leaves(job.writes()).stream().filter(planned::add).toList()) {
      Sources.KINDS.forEach(
          kind -> passes(() -> kind.checkUnplanned(input, credentials.secrets())));
    }
    findings.passes(() -> cluster.accept(job));
    return this;
  }

  /** No part of {@link #examine}, since a catalog that hangs must not hold a start up. */
  public Preflight askCatalogs() {
    if (knowsTables) {
      CatalogCheck.warn(definition.job().writes(), findings);
    }
    return this;
  }

  /** In place of {@link #examine}, for a job whose tables are not known. */
  Preflight refusing(List<Refusal> problems) {
    knowsTables = false;
    problems.forEach(findings::note);
    return this;
  }

  private void warnIfUnasked(String table, TableAction verdict) {
    Failure why = reload.paused().get(table);
    if (verdict.action() == TableAction.Action.PAUSE && why.cause() != Cause.DROPPED) {
      findings.warn("Table %s stays paused. %s".formatted(table, why.found()), why.fix());
    } else if (verdict.action() == TableAction.Action.REFILL && reload.due().containsKey(table)) {
      findings.warn(
          "Table %s is refilled. %s".formatted(table, verdict.reason()), "none is needed.");
    }
  }

  /** The job with a write for each table that its mirror() calls stand for, if those are known. */
  public JobDefinition requireTables() {
    if (!knowsTables) {
      findings.requireNone();
    }
    return definition;
  }

  public Reload reload() {
    return reload;
  }

  /** Whether it adds or refills a table, pauses others or has more to tell than a running job. */
  public boolean departsFrom(JobRecord running) {
    return verdicts.values().stream().anyMatch(each -> each.action() == TableAction.Action.REFILL)
        || !verdicts.keySet().equals(running.deployment().tables().keySet())
        || verdicts.values().stream().anyMatch(each -> each.action() == TableAction.Action.LEAVE)
        || !running.plan().job().skipped().containsAll(job.skipped())
        || !reload.paused().equals(running.deployment().paused())
        || !running.plan().notices().containsAll(notices);
  }

  /** Whether a server or the storage could not be asked, so that the rest is of no worth. */
  public boolean isIncomplete() {
    return storageFailed
        || findings.refusals().stream().anyMatch(each -> Failures.lasting(each).isEmpty());
  }

  /** What keeps tables from running, each table's action by itself. */
  List<Refusal> refusals() {
    return refusals;
  }

  public Result result() {
    return new Result(findings.problems().isEmpty(), findings.problems(), findings.warnings());
  }

  /** The job's whole description, or one refusal with every problem. */
  public JobDescription admit() {
    findings.requireNone();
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
      String unfit = isFolder ? "is not writable by this user" : "is a file, not a folder";
      throw Cause.STORAGE.refusal(
          "The job must write under %s, which %s.".formatted(nearest, unfit),
          "choose another warehouse (or state=), or make that a folder that this user can write.");
    }
  }

  /** Whether the tables could be planned. */
  private boolean plan(List<Write> writes) {
    return leaves(writes).stream().allMatch(this::isDescribed)
        && passes(() -> check(new JobDiff(Json.with(job, "writes", writes), reload)));
  }

  private void check(JobDiff diff) {
    verdicts.putAll(diff.verdicts);
    notices.addAll(diff.plan.notices());
    passes(() -> new UnmarkedZeroDates(diff, credentials.secrets()));
    diff.plan.nodes(Scan.class).forEach(scan -> planned.add(scan.origin()));
    try (Sources sources = new Sources(diff.plan, credentials.secrets())) {
      for (SourceHandle source : sources.all()) {
        if (asked.add(List.of(source.id(), source.scans().stream().map(Scan::origin).toList()))) {
          source.check(diff.resumption(), findings);
        }
      }
    }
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

  private List<Input> leaves(List<Write> writes) {
    return writes.stream()
        .filter(write -> !reload.paused().containsKey(write.name()))
        .flatMap(write -> write.input().leaves())
        .toList();
  }

  private boolean passes(ThrowingRunnable<IOException> step) {
    try {
      step.run();
      return true;
    } catch (Refusal refusal) {
      findings.note(refusal);
    } catch (IOException | UncheckedIOException e) {
      storageFailed = true;
      findings.note(JobRecord.unusable(e));
    }
    return false;
  }
}
