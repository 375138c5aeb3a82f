package io.hudijoin.deployment;

import io.hudijoin.deployment.TableAction.Action;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.hudi.Commit;
import io.hudijoin.hudi.SchemaChange;
import io.hudijoin.hudi.TableCreator;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.plan.Choices;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Planner;
import io.hudijoin.plan.Precedent;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.Schema;
import io.hudijoin.sink.hudi.UnseenRowDeleter;
import io.hudijoin.source.SourceHandle.Resumption;
import io.hudijoin.source.Sources;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job held against what is deployed under its name: what happens to each table, and the plan that
 * does it. It changes nothing.
 *
 * <p>The tables that one run starts to load are a generation, and share sources with no other. So a
 * source that has saved state can lose tables, and never gains one.
 */
final class JobDiff {
  private static final Logger LOG = LoggerFactory.getLogger(JobDiff.class);

  private final JobDescription job;
  private final Reload reload;
  final Deployment before;
  private final ProgressStore store;
  private final boolean hasState;
  private final boolean retries;
  private final SavedStates states;
  private final Map<String, Choices> choices;

  /** Of the plan's tables in its order, and then of those that the job has given up. */
  final Map<String, TableAction> verdicts = new LinkedHashMap<>();

  private final int generation;
  final Plan plan;

  JobDiff(JobDescription described, Reload reload) throws IOException {
    this.reload = reload;
    List<String> rebuild = reload.rebuild();
    Location record = new Location(described.state());
    before = Deployment.read(record);
    store = ProgressStore.of(record);
    states = new SavedStates(record);
    hasState = !states.complete().isEmpty();
    retries = !hasState && rebuild.isEmpty();
    Expression.Compiler compiler = new FlinkSql();
    Predicate<String> goesOn =
        name -> hasState && !rebuild.contains(name) && !before.cleanup().tables().contains(name);
    job =
        before.description() == null
            ? described
            : new ColumnOrder(before.description(), goesOn).restore(described);
    choices = before.choices(compiler);
    Function<String, Precedent> deployed =
        name ->
            new Precedent(
                deployed(name).map(Deployment.Table::generation).orElse(0),
                goesOn.test(name) ? choices.get(name) : null,
                true,
                reload.paused().containsKey(name));
    Plan asDeployed = Planner.plan(job, compiler, deployed);
    for (Plan.Table table : asDeployed.tables()) {
      verdicts.put(table.name(), judge(table));
    }
    refillBrokenSnapshots(asDeployed);
    boolean allResume = verdicts.keySet().stream().allMatch(this::resumes);
    generation = keepsState() ? before.generation() + (allResume ? 0 : 1) : 0;
    Function<String, Precedent> judged = name -> asJudged(name, deployed.apply(name));
    boolean same =
        verdicts.keySet().stream()
            .allMatch(name -> judged.apply(name).equals(deployed.apply(name)));
    plan = same ? asDeployed : Planner.plan(job, compiler, judged);
    for (String name : before.tables().keySet()) {
      verdicts.putIfAbsent(name, Action.LEAVE.because(null));
    }
  }

  /** Whether any of the saved state is of use. */
  boolean keepsState() {
    return hasState && verdicts.values().stream().anyMatch(verdict -> verdict.action().keepsRows());
  }

  Resumption resumption() {
    return new Resumption(this::keepsSource, retries);
  }

  /** Whether a source goes on from its saved position. */
  private boolean keepsSource(String source) {
    return verdicts.keySet().stream()
        .anyMatch(name -> resumes(name) && before.tables().get(name).scans().containsValue(source));
  }

  /** Refuses to run if that would discard what the user has not let go. */
  JobDiff requireAllowed() {
    TableAction.requireAllowed(verdicts);
    return this;
  }

  /** What job.json is to hold. It notes the time of a refill, so no other run may be writing. */
  Deployment next() {
    Map<String, Deployment.Table> tables = new TreeMap<>();
    Set<String> anew = new TreeSet<>();
    Map<String, TableAction> begun = new LinkedHashMap<>();
    for (Plan.Table table : plan.tables()) {
      String name = table.name();
      TableAction verdict = verdicts.get(name);
      Failure pause = reload.paused().get(name);
      tables.put(
          name,
          pause == null
              ? Deployment.Table.of(table, refilledSince(table))
              : before.tables().get(name).pausedBy(pause));
      // The words of a fault may quote a statement, so only its cause is logged.
      Failure fault = pause == null ? due(name) : pause;
      LOG.info(
          "Table {}: {} {}",
          name,
          verdict.action(),
          fault == null ? Objects.toString(verdict.reason(), "") : fault.cause());
      if (!verdict.action().keepsRows()) {
        anew.add(name);
      } else if (!resumes(name) && (pause == null || !pause.equals(before.paused().get(name)))) {
        begun.put(name, verdict);
      } else if (!binlogs(table).map(plan.servers()::get).allMatch(before::isOnPrimaryOf)) {
        begun.put(
            name, Action.RESUME.because("Another MySQL server has taken over, and is followed."));
      }
    }
    Deployment.Cleanup cleanup = new Deployment.Cleanup(droppedParts(), anew);
    List<Deployment.Event> history =
        Deployment.Event.after(before.history(), begun, System.currentTimeMillis());
    return new Deployment(
        Deployment.FORMAT, before.id(), generation, tables, cleanup, job, history);
  }

  /** What has made a table miss changes, or null. */
  private Failure due(String table) {
    return reload
        .due()
        .getOrDefault(table, deployed(table).map(Deployment.Table::paused).orElse(null));
  }

  private Precedent asJudged(String table, Precedent deployed) {
    boolean anew = verdicts.get(table).action() == Action.REBUILD;
    return resumes(table) || deployed.paused()
        ? deployed
        : new Precedent(generation, anew ? null : deployed.choices(), true, false);
  }

  private TableAction judge(Plan.Table table) throws IOException {
    String name = table.name();
    boolean asked = reload.rebuild().contains(name);
    boolean refills = reload.refills(table);
    Optional<TableInfo> found = Tables.check(table, before.id(), job.name());
    if (reload.paused().containsKey(name)) {
      return Action.PAUSE.because(reload.paused().get(name).found());
    } else if (asked || before.cleanup().tables().contains(name)) {
      return Action.REBUILD.because(asked ? null : "A run was cut off while it made the table.");
    }
    Optional<String> rebuilt = found.flatMap(any -> reads(table, Action.REBUILD));
    if (rebuilt.isPresent()) {
      return Action.REBUILD.because(rebuilt.get());
    }
    Optional<Deployment.Table> was = deployed(name).filter(any -> hasState);
    if (found.isEmpty()) {
      return was.isEmpty()
          ? (hasState ? Action.BACKFILL : Action.CREATE).because(null)
          : TableAction.refused(
              Cause.STORAGE,
              "The job has saved state, but its table " + table.write().path() + " is gone.");
    }
    return Tables.misfit(table, found.get(), before.id())
        .or(() -> reads(table, Action.NEEDS_REBUILD))
        .map(reason -> TableAction.refused(Cause.JOB_CHANGED, reason))
        .or(() -> was.flatMap(any -> breach(table, refills || due(name) != null)))
        .orElseGet(
            () ->
                was.isEmpty()
                    ? withoutState(table)
                    : compare(table, was.get(), found.get(), refills));
  }

  private Optional<String> reads(Plan.Table table, Action action) {
    return table.nodes(Node.HudiScan.class).stream()
        .map(Node.HudiScan::writer)
        .filter(writer -> writer != null && verdicts.get(writer).action() == action)
        .findFirst()
        .map(writer -> "Table %s reads %s.".formatted(table.name(), writer));
  }

  /**
   * Why the table, or one that it reads, is no longer where the saved state left it. The job may be
   * running, so of any two figures that only rise, the one that must be the lower is read first.
   */
  private Optional<TableAction> breach(Plan.Table table, boolean refills) {
    if (!TableCreator.isWhole(table.write().path())) {
      String lost = "Table %s has lost its hoodie.properties.".formatted(table.name());
      return Optional.of(TableAction.refused(Cause.STORAGE, lost));
    }
    try {
      long commits = store.read(ProgressStore.table(table.name())).position();
      Commit last = new Timeline(table.forWriting()).last();
      last.requireInStep(table.name(), newestCheckpoint(), commits);
      if (!refills) {
        Sources.KINDS.forEach(kind -> kind.requireContinuous(table, store));
      }
      return Optional.empty();
    } catch (Refusal refusal) {
      boolean refillWouldDo = refusal.cause() == Cause.HISTORY_LOST && table.canRefill();
      return Optional.of(TableAction.refused(refusal.cause(), refusal.found(), refillWouldDo));
    }
  }

  private long newestCheckpoint() {
    try {
      return states.newest().map(SavedStates.Saved::checkpoint).orElse(0L);
    } catch (IOException | RuntimeException e) {
      throw Cause.STORAGE.refusal(
          "The saved state in %s cannot be read: %s.".formatted(states.record(), e),
          Refusal.START_OVER);
    }
  }

  /** A table's first commit comes after the job's first checkpoint. */
  private TableAction withoutState(Plan.Table table) {
    return hasState || !Timeline.announced(table.forWriting()).equals(Commit.NONE)
        ? TableAction.refused(
            Cause.JOB_CHANGED,
            "Table %s was written before, but the job has no saved state for it."
                .formatted(table.name()))
        : Action.CREATE.because(null);
  }

  private TableAction compare(
      Plan.Table table, Deployment.Table was, TableInfo info, boolean refills) {
    Deployment.Table now = Deployment.Table.of(table, null);
    Schema old = info.schema();
    Schema schema = table.input().schema();
    boolean alike = old.storesAs(schema);
    Failure due = due(table.name());
    if (alike && table.hasShape(was.shape()) && !refills && due == null) {
      return Action.RESUME.because(null);
    }
    Choices chosen = choices.get(table.name());
    SchemaChange change = new SchemaChange(info, schema);
    boolean fits = change.isReadable() && (chosen == null || table.keepsPairKeys(chosen));
    JobDescription.Input deployed = Deployment.write(before.description(), table.name()).input();
    boolean edited = !Deployment.write(job, table.name()).input().equals(deployed);
    boolean describedAlike = was.scans().equals(now.scans()) && !edited;
    boolean seesOtherColumns =
        chosen != null && !chosen.columns().equals(table.choices().columns())
            || reads(table, Action.REFILL).isPresent();
    if (fits && refills) {
      return refill(table, "A refill was asked for.");
    } else if (fits && due != null && !now.swapsSourceOf(was)) {
      return refill(table, was.paused() == null ? due.found() : "It was paused, and can go on.");
    } else if (fits && describedAlike && (!alike || seesOtherColumns)) {
      return refill(table, change.reason());
    } else if (fits && edited && !now.swapsSourceOf(was) && table.canRefill()) {
      return Action.REFILL.because("Its query has changed.");
    } else if (!edited && now.swapsSourceOf(was) && !before.knowsServersOf(table)) {
      String found =
          "Table %s was read from another MySQL server. GTIDs do not show that this one has all"
              + " that the job has read, so it may be an empty replica.";
      return TableAction.refused(
          Cause.SOURCE_REPLACED, found.formatted(table.name()), fits && table.canRefill());
    }
    if (describedAlike && chosen != null && !chosen.pairs().containsAll(table.choices().pairs())) {
      return TableAction.refused(
          Cause.DEFINITION_CHANGED,
          "Table %s looks rows up by a unique index that is gone. A row can now have several partners, so the table needs another key."
              .formatted(table.name()));
    }
    return TableAction.refused(
        describedAlike ? Cause.DEFINITION_CHANGED : Cause.JOB_CHANGED,
        "The job's saved state does not fit its table %s any more.\n  was: %s\n  now: %s"
            .formatted(table.name(), alike ? was.shape() : old, alike ? now.shape() : schema),
        fits && table.canRefill());
  }

  /** A snapshot that loses one of its tables would wait for that table's chunks for ever. */
  private void refillBrokenSnapshots(Plan asDeployed) {
    Map<String, String> lost = new HashMap<>();
    before.tables().values().forEach(table -> lost.putAll(table.scans()));
    List<Plan.Table> resuming =
        asDeployed.tables().stream().filter(table -> resumes(table.name())).toList();
    resuming.forEach(table -> table.nodes(Node.Scan.class).forEach(s -> lost.remove(s.shape())));
    Set<Integer> broken = new HashSet<>();
    for (Plan.Table table : resuming) {
      if (binlogs(table).filter(lost::containsValue).anyMatch(this::isInSnapshot)) {
        broken.add(table.generation());
      }
    }
    for (Plan.Table table : resuming) {
      if (broken.contains(table.generation()) && binlogs(table).findAny().isPresent()) {
        String reason = "Its unfinished snapshot was shared with a table that leaves.";
        verdicts.put(table.name(), refill(table, reason));
      }
    }
  }

  /** The ids of a table's sources that may take one snapshot of several tables. */
  private static Stream<String> binlogs(Plan.Table table) {
    return table.nodes(Node.Scan.class).stream()
        .filter(Node.Scan::isFromBinlog)
        .map(Node.Scan::source);
  }

  private boolean isInSnapshot(String source) {
    return store.read(source).position() == ProgressEntry.IN_SNAPSHOT;
  }

  /** A topic may no longer hold all the rows that it gave. */
  private static TableAction refill(Plan.Table table, String reason) {
    return table.canRefill()
        ? Action.REFILL.because(reason)
        : TableAction.refused(
            Cause.JOB_CHANGED,
            "Table %s must be loaded again, and reads a topic. %s".formatted(table.name(), reason));
  }

  private String refilledSince(Plan.Table table) {
    return switch (verdicts.get(table.name()).action()) {
      case REFILL -> new Timeline(table.forWriting()).latestTime();
      case RESUME ->
          UnseenRowDeleter.isDone(store, table.name())
              ? null
              : before.tables().get(table.name()).refilledSince();
      default -> null;
    };
  }

  private Set<String> droppedParts() {
    Set<String> parts = before.sources();
    for (String name : verdicts.keySet()) {
      if (resumes(name)) {
        parts.removeAll(before.tables().get(name).scans().values());
      } else {
        Collections.addAll(parts, "join:" + name, "select:" + name, Node.Paused.id(name));
        Collections.addAll(parts, UnseenRowDeleter.id(name), ProgressStore.asOf(name));
      }
      if (!verdicts.get(name).action().keepsRows()) {
        parts.add(ProgressStore.table(name));
      }
    }
    parts.addAll(before.cleanup().parts());
    return parts;
  }

  boolean resumes(String table) {
    return verdicts.get(table).action() == Action.RESUME;
  }

  private Optional<Deployment.Table> deployed(String table) {
    return Optional.ofNullable(before.tables().get(table));
  }
}
