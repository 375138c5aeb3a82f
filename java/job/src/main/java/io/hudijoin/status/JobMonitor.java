package io.hudijoin.status;

import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.SavedStates;
import io.hudijoin.description.JobDescription;
import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.Input;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.RowMeter;
import io.hudijoin.sink.hudi.Refill;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.source.Sources;
import io.hudijoin.storage.Location;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.Uncheck;
import org.apache.flink.runtime.checkpoint.OperatorState;

/** Watches a run: it asks the sources where they end, and reads how far each part has come. */
public final class JobMonitor {
  private static final Duration SAVING = Duration.ofMinutes(1);

  private final Plan plan;
  private final Deployment deployment;
  private final ProgressStore store;
  private final Sources sources;
  private final SavedStates states;
  private final Lag lag;

  /** If rows retire: the lag once more, counted in checkpoints, for the TTL's repairs. */
  private final Optional<Lag> coverage;

  private final List<String> sweeps;
  private final Map<String, String> partNames = new HashMap<>();
  private final Map<String, Long> stateBytes = new HashMap<>();
  private long completed;
  private boolean retired;
  private Set<Location> seen = Set.of();
  private Collection<OperatorState> operators = List.of();

  public JobMonitor(JobRecord record) {
    plan = record.plan();
    deployment = record.deployment();
    store = record.store();
    sources = record.sources();
    states = record.states();
    sweeps = record.refills().keySet().stream().map(Refill::id).toList();
    sources.all().forEach(each -> each.label().ifPresent(name -> partNames.put(each.id(), name)));
    List<CatchUp.Stage> stages = Goals.stages(record);
    lag = new Lag(store, stages, List.copyOf(partNames.keySet()), ProgressStore::asOf);
    coverage =
        plan.job().writes().stream().anyMatch(write -> write.input().retires())
            ? Optional.of(new Lag(store, stages, List.of(), ProgressStore::asOfCheckpoint))
            : Optional.empty();
    for (Plan.Table table : plan.tables()) {
      partNames.put(ProgressStore.table(table.name()), "the commit of table " + table.name());
      partNames.put(Stillness.COMPACTION + table.name(), "the compaction of table " + table.name());
    }
    new Location(store.still().folder()).delete();
    new Location(store.meters().folder()).delete();
  }

  /** Notes where the sources that answer end now. It blocks, and is for one thread to call. */
  public void measure() {
    long millis = System.currentTimeMillis();
    Map<String, SourceHandle.End> ends = new HashMap<>(sources.endsOfThoseThatAnswer());
    sweeps.forEach(sweep -> ends.put(sweep, new SourceHandle.End(0, Map.of())));
    ends.forEach((source, end) -> lag.observe(source, end, millis));
    if (coverage.isPresent()) {
      ends.forEach((source, end) -> coverage.get().observe(source, end, completed));
      coverage.get().read(millis);
      completed = store.read(ProgressStore.table(plan.tables().get(0).name())).checkpoint();
    }
  }

  /** The same object for as long as the run has this plan. */
  public JobDescription job() {
    return plan.job();
  }

  public Progress progress(RunState state) {
    return new Progress(
        state,
        sources.all().stream().flatMap(each -> each.snapshots().stream()).toList(),
        sources.all().stream().flatMap(each -> each.records().stream()).toList(),
        tables(),
        deployment.paused(),
        deployment.history(),
        plan.notices());
  }

  private List<Progress.Table> tables() {
    HeldByTable held = HeldByTable.read(store);
    boolean loading = plan.tables().stream().map(Plan.Table::name).anyMatch(lag::isLoading);
    Map<String, Long> read = loading ? RowMeter.read(store) : Map.of();
    return plan.tables().stream()
        .map(it -> Progress.Table.of(it, store, stateBytes(it), held.of(it), backfill(it, read)))
        .toList();
  }

  /** {@code read} has the rows of each source. */
  private Progress.Backfill backfill(Plan.Table table, Map<String, Long> read) {
    List<Node.HudiScan> scans = table.nodes(Node.HudiScan.class);
    long rows = scans.stream().mapToLong(scan -> read.getOrDefault(scan.source(), 0L)).sum();
    if (rows == 0 || !lag.isLoading(table.name())) {
      return null;
    }
    long estimate = 0;
    for (Node.HudiScan scan : scans) {
      Input copied = plan.writer(scan).map(writer -> writer.write().input()).orElse(null);
      if (!(copied instanceof FromMySql from)) {
        return new Progress.Backfill(rows, 0);
      }
      estimate += plan.job().rowsOf(from.server(), from.database() + "." + from.table());
    }
    return new Progress.Backfill(rows, estimate);
  }

  /** Its part is named as the job's author knows it. */
  public Lag.Reading pace() {
    Lag.Reading now = lag.read(System.currentTimeMillis());
    String part = partNames.getOrDefault(now.stillPart(), now.stillPart());
    return new Lag.Reading(now.idle(), now.movedAt(), part, now.tasksMovedAt(), now.tables());
  }

  /**
   * Notes the last reading in the record, for the tasks and for the next run. That takes a file for
   * each table, so a job of many does it once a minute, and at its end.
   */
  public void save(boolean last) {
    synchronized (lag) {
      if (!retired) {
        lag.save(last || !plan.job().hasManyTables() ? 0 : SAVING.toMillis());
        coverage.ifPresent(each -> each.save(0));
      }
    }
  }

  /** It notes nothing from now on, since the record is about to get another plan. */
  public void retire() {
    synchronized (lag) {
      retired = true;
    }
  }

  /** How much of the newest checkpoint the joins of a table take. */
  private synchronized long stateBytes(Plan.Table table) {
    if (table.input().walk().noneMatch(Node.Joined.class::isInstance)) {
      return 0;
    }
    Set<Location> complete = states.complete();
    if (!complete.equals(seen)) {
      Optional<SavedStates.Saved> newest = Uncheck.get(states::newest);
      operators = newest.map(each -> each.metadata().getOperatorStates()).orElse(List.of());
      seen = complete;
      stateBytes.clear();
    }
    return stateBytes.computeIfAbsent(
        "join:" + table.name(),
        join ->
            operators.stream()
                .filter(state -> Deployment.isOf(join, state.getOperatorUid().orElse("")))
                .mapToLong(OperatorState::getStateSize)
                .sum());
  }
}
