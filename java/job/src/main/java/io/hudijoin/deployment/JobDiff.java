package io.hudijoin.deployment;

import io.hudijoin.deployment.TableAction.Action;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Refusal;
import io.hudijoin.expression.Expression;
import io.hudijoin.expression.FlinkSql;
import io.hudijoin.hudi.Replacement;
import io.hudijoin.hudi.TableInfo;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.plan.Choices;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Planner;
import io.hudijoin.plan.Precedent;
import io.hudijoin.plan.Precedent.Mode;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.HudiSink;
import io.hudijoin.sink.hudi.Refill;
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
 * source that has saved state gains tables only by a merge.
 */
final class JobDiff {
  private static final Logger LOG = LoggerFactory.getLogger(JobDiff.class);
  private static final String ANEW = "The rows of that table are laid out anew.";

  private final JobDescription job;
  private final Reload reload;
  final Deployment before;
  private final ProgressStore store;
  private final boolean hasState;
  private final boolean retries;
  private final Tables.Custody custody;
  private final Map<String, Choices> choices;

  /** Of the plan's tables in its order, and then of those that the job has given up. */
  final Map<String, TableAction> verdicts = new LinkedHashMap<>();

  private final Set<String> rearranged = new HashSet<>();

  /** The tables whose sinks start anew, beside rows that no saved state accounts for. */
  private final Set<String> takenOver = new HashSet<>();

  private final int generation;
  final Plan plan;

  JobDiff(JobDescription described, Reload reload) throws IOException {
    this.reload = reload;
    List<String> rebuild = reload.rebuild();
    Location record = new Location(described.state());
    before = Deployment.read(record);
    store = ProgressStore.of(record);
    SavedStates states = new SavedStates(record);
    hasState = !states.complete().isEmpty();
    custody = new Tables.Custody(before.id(), hasState, states, store);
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
        name -> {
          Mode mode = reload.paused().containsKey(name) ? Mode.PAUSED : Mode.FOLLOWING;
          Choices kept = goesOn.test(name) ? choices.get(name) : null;
          return deployed(name).map(was -> was.precedent(mode, kept)).orElse(Precedent.NONE);
        };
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
    return new Resumption(this::keepsSource, retries, this::forerunner);
  }

  /** The tables that are to be refilled beside their old rows. */
  List<Plan.Table> replaced() {
    return refilled()
        .filter(table -> rearranges(table.name()) || TableChange.needsReplacement(table))
        .toList();
  }

  private Stream<Plan.Table> refilled() {
    return plan.tables().stream()
        .filter(table -> verdicts.get(table.name()).action() == Action.REFILL);
  }

  /** Where the tables that a source refills got its rows from before, if only through a mirror. */
  private Optional<String> forerunner(String source) {
    return refilled()
        .filter(table -> !takenOver.contains(table.name()))
        .filter(table -> Deployment.Table.of(table, null).scans().containsValue(source))
        .flatMap(table -> before.sourcesBehind(table.name()))
        .filter(id -> Plan.withoutGeneration(id).equals(Plan.withoutGeneration(source)))
        .findFirst();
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

  /** What job.json is to hold, once the replacements have begun. No other run may be writing. */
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
    Action action = verdicts.get(table).action();
    if (action == Action.RESUME || action == Action.PAUSE) {
      return deployed;
    }
    List<String> mirrors =
        job.writes().stream()
            .filter(write -> action == Action.REFILL && resumes(write.name()))
            .map(JobDescription.Write::path)
            .toList();
    Choices kept = action == Action.REBUILD ? null : deployed.choices();
    return new Precedent(Mode.LOADING, generation, kept, List.of(), mirrors);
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
    Optional<String> rebuilt =
        found.flatMap(any -> reads(table, it -> verdicts.get(it).action() == Action.REBUILD));
    // No source has the rows that a table has marked as deleted, so it must be named.
    if (rebuilt.isPresent() && found.get().softDelete() == null) {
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
    Optional<TableAction> refused =
        reads(table, this::mustBeDiscarded)
            .filter(any -> found.get().softDelete() == null)
            .map(reason -> TableAction.refused(Cause.JOB_CHANGED, reason))
            .or(() -> Tables.losesDeletedRows(table, found.get()))
            .or(() -> custody.estranged(table, was.isPresent()));
    if (refused.filter(TableAction::refillWouldDo).isPresent() && refills) {
      takenOver.add(name);
      return Action.REFILL.because("A refill was asked for.");
    } else if (refused.isPresent() || was.isEmpty()) {
      return refused.orElse(Action.CREATE.because(null));
    }
    Optional<String> misfit = Tables.misfit(table, found.get());
    String forced =
        misfit
            .or(() -> rebuilt)
            .or(() -> reads(table, this::rearranges).map(it -> it + " " + ANEW))
            .orElse(null);
    TableAction verdict =
        missed(table, refills || due(name) != null || forced != null)
            .orElseGet(() -> compare(table, was.get(), refills, forced));
    if (verdict.action() == Action.REFILL && (misfit.isPresent() || TableChange.movesRows(table))) {
      rearranged.add(name);
    }
    return verdict;
  }

  /** Whether a refill puts a table's rows where the readers of its commits cannot follow. */
  boolean rearranges(String table) {
    return rearranged.contains(table) || takenOver.contains(table);
  }

  private boolean mustBeDiscarded(String table) {
    TableAction verdict = verdicts.get(table);
    return verdict.action() == Action.NEEDS_REBUILD && !verdict.refillWouldDo();
  }

  private Optional<String> reads(Plan.Table table, Predicate<String> writers) {
    return table.nodes(Node.HudiScan.class).stream()
        .map(Node.HudiScan::writer)
        .filter(writer -> writer != null && writers.test(writer))
        .findFirst()
        .map(writer -> "Table %s reads %s.".formatted(table.name(), writer));
  }

  /** Why a table that it reads is no longer where the saved state left it. */
  private Optional<TableAction> missed(Plan.Table table, boolean refills) {
    try {
      if (!refills) {
        Sources.KINDS.forEach(kind -> kind.requireContinuous(table, store));
      }
      return Optional.empty();
    } catch (Refusal refusal) {
      boolean refillWouldDo = refusal.cause() == Cause.HISTORY_LOST && TableChange.canRefill(table);
      return Optional.of(TableAction.refused(refusal.cause(), refusal.found(), refillWouldDo));
    }
  }

  private TableAction compare(
      Plan.Table table, Deployment.Table was, boolean refills, String forced) {
    JobDescription.Input deployed = Deployment.write(before.description(), table.name()).input();
    boolean edited = !Deployment.write(job, table.name()).input().equals(deployed);
    return new TableChange(table, was, edited, due(table.name()), forced)
        .verdict(refills, before.knowsServersOf(table));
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
        verdicts.put(table.name(), Action.REFILL.because(reason));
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

  private String refilledSince(Plan.Table table) {
    return switch (verdicts.get(table.name()).action()) {
      case REFILL ->
          Replacement.isUnderWay(table.write().path())
              ? table.forWriting().info().since()
              : new Timeline(table.forWriting()).latestTime();
      case RESUME ->
          Refill.isDone(store, table.name())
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
        Collections.addAll(parts, Refill.id(name), ProgressStore.asOf(name));
      }
      if (!verdicts.get(name).action().keepsRows() || takenOver.contains(name)) {
        parts.add(ProgressStore.table(name));
      }
    }
    replaced().forEach(table -> parts.add(HudiSink.partitioner(table.name())));
    parts.addAll(before.cleanup().parts());
    return parts;
  }

  /** Whether every table goes on as it was, running or paused. */
  boolean changesNothing() {
    return verdicts.keySet().stream()
        .allMatch(
            name ->
                resumes(name)
                    || reload.paused().containsKey(name) && before.paused().containsKey(name));
  }

  boolean resumes(String table) {
    return verdicts.get(table).action() == Action.RESUME;
  }

  private Optional<Deployment.Table> deployed(String table) {
    return Optional.ofNullable(before.tables().get(table));
  }
}
