package io.hudijoin.source.mysql;

import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.Secret;
import io.hudijoin.description.SourceTable;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Findings;
import io.hudijoin.error.Refusal;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.CheckpointRequest;
import io.hudijoin.progress.CounterUpdate;
import io.hudijoin.progress.HeldRows;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.Repairs;
import io.hudijoin.progress.Reporter;
import io.hudijoin.row.Rows;
import io.hudijoin.source.Copies;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.source.SourceKind;
import io.hudijoin.source.mysql.binlog.Handover;
import io.hudijoin.source.mysql.binlog.ResumePoint;
import io.hudijoin.source.mysql.cascade.CascadeGraph;
import io.hudijoin.source.mysql.cascade.flink.CascadeHost;
import io.hudijoin.source.mysql.cascade.flink.KeyMirrors;
import io.hudijoin.source.mysql.history.CurrentDefinitions;
import io.hudijoin.source.mysql.preflight.BinlogEnd;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.MySqlReader;
import io.hudijoin.source.mysql.table.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** One Flink CDC source for all tables of a server: their snapshots, then the binlog. */
public final class MySqlSourceHandle implements SourceHandle {
  /** How soon the counts of a snapshot show, also in a job whose buffers wait for a barrier. */
  private static final long COUNTS_MILLIS = 500;

  private final Plan plan;
  private final ProgressStore progress;
  private final CheckpointRequest checkpoint;
  private final List<MySqlScan> scans;
  private final Server planned;

  /** Where the server is now. The plan has it as it was deployed. */
  private final Server server;

  private final String password;
  private final BinlogEnd end;
  private boolean resumes;
  private Selection.Spec spec;

  public MySqlSourceHandle(SourceKind.Context job, String id) {
    plan = job.plan();
    progress = job.progress();
    checkpoint = CheckpointRequest.in(job.folder());
    scans = plan.nodes(MySqlScan.class).stream().filter(each -> each.source().equals(id)).toList();
    planned = plan.servers().get(id);
    String login = planned.id();
    server =
        job.described().servers().stream().filter(each -> each.id().equals(login)).findAny().get();
    password = job.secrets().get(login);
    end = new BinlogEnd(Login.of(server), planned.primary(), password);
  }

  @Override
  public List<MySqlScan> scans() {
    return scans;
  }

  @Override
  public Optional<String> label() {
    return Optional.of("the source of MySQL at " + server.host() + ":" + server.port());
  }

  @Override
  public void check(Resumption run, Findings findings) {
    settle(run);
    findings.passes(() -> cascades());
    findings.passes(() -> MySqlReader.requireDistinctKeys(server, password, resumes));
    if (resumes) {
      // A run asks again as it starts.
      Login login = Login.of(server);
      ResumePoint.saved(progress, id())
          .ifPresent(at -> findings.passes(() -> at.requireAvailable(login, password, spec())));
    } else {
      scans.stream()
          .map(MySqlScan::table)
          .filter(SourceTable::hasDeclaredKey)
          .distinct()
          .forEach(table -> findings.passes(() -> requireDeclaredKey(table)));
    }
  }

  private void requireDeclaredKey(SourceTable table) {
    try (MySqlReader mysql = new MySqlReader(server, password)) {
      mysql.requireDeclaredKey(table);
    }
  }

  @Override
  public void settle(Resumption run) {
    resumes = run.resumes().test(id());
  }

  /** The changes must be partitioned by key next, to keep a row in order. */
  @Override
  public Map<MySqlScan, DataStream<RowData>> stream(
      StreamExecutionEnvironment env, String jobId, boolean onCluster) {
    String id = id();
    Selection.Spec read = spec();
    ProgressEntry last = posted();
    if (last.position() == ProgressEntry.IN_SNAPSHOT) {
      read = read.with(cascades());
    } else {
      // Only this run can tell whether it follows more foreign keys than the last.
      progress.post(id, last.owing());
    }
    Login login = Login.of(planned);
    Secret secret = new Secret(jobId + id, password, onCluster);
    Integer rate = id.equals(Plan.withoutGeneration(id)) ? null : plan.job().refillRate();
    GuardedSource source =
        new GuardedSource(
            jobId + id,
            login,
            secret,
            env.getParallelism(),
            read,
            planned.uuid(),
            handover(),
            isApart(),
            rate,
            scans.stream().map(scan -> plan.job().rowsOf(server.id(), scan.name())).toList(),
            checkpoint);
    DataStream<Captured> captured =
        env.fromSource(source, WatermarkStrategy.noWatermarks(), id, Captured.TYPE).uid(id);
    KeyMirrors mirrors = KeyMirrors.of(scans, plan, progress);
    CascadeHost.Setup cascades =
        new CascadeHost.Setup(read, login, secret, mirrors, progress, id, !resumes);
    SingleOutputStreamOperator<CounterUpdate> split =
        TableSplitter.keyed(captured)
            .transform("tables", CounterUpdate.TYPE, new TableSplitter(cascades))
            .uid(id + ":tables")
            .setBufferTimeout(COUNTS_MILLIS);
    Reporter.report(split, progress, id);
    Map<MySqlScan, DataStream<RowData>> changes = new HashMap<>();
    for (int i = 0; i < scans.size(); i++) {
      changes.put(scans.get(i), split.getSideOutput(TableSplitter.tag(read.tables().get(i))));
    }
    return changes;
  }

  /** Whether the job has another source for the same server. */
  boolean isApart() {
    return plan.servers().values().stream().filter(each -> each.id().equals(planned.id())).count()
        > 1;
  }

  Handover handover() {
    return new Handover(progress, id());
  }

  ProgressEntry posted() {
    return progress.read(id());
  }

  /** Empty until it has taken a checkpoint on the present primary. */
  Optional<Long> bookmark() {
    return ResumePoint.saved(progress, id())
        .filter(at -> at.base() == planned.primary().base())
        .map(ResumePoint::position);
  }

  /**
   * About how many rows it keeps so as to follow cascades, counting each such table as one more.
   */
  long rowsInCascades() {
    Selection selection = new Selection(spec());
    return children(selection)
        .flatMap(table -> selection.captured(table).stream())
        .mapToLong(table -> 1 + plan.job().rowsOf(server.id(), table.name()))
        .sum();
  }

  /**
   * Its state goes with it. So it must hold no row back, and while the other source reads a child
   * of a cascade again, a mirror must tell which of its rows a cascade takes.
   */
  boolean canLeaveTo(MySqlSourceHandle other) {
    Selection own = new Selection(spec());
    Selection theirs = new Selection(other.spec());
    KeyMirrors mirrors = KeyMirrors.of(scans, plan, progress);
    Set<String> parts = scans.stream().map(MySqlScan::id).collect(Collectors.toSet());
    return HeldRows.posted(progress).stream().noneMatch(row -> parts.contains(row.part()))
        && children(own).allMatch(table -> theirs.captures(table) || mirrors.cover(table, own));
  }

  private Stream<TableName> children(Selection selection) {
    return handover().offered().orElseThrow().layouts().stream()
        .filter(each -> each.layout().cascadingParents().findAny().isPresent())
        .map(Handover.Layout::table)
        .filter(table -> selection.captures(table) && !selection.sparesCascadesTo(table));
  }

  private synchronized Selection.Spec spec() {
    if (spec == null) {
      List<CapturedTable> tables =
          scans.stream().map(scan -> CapturedTable.of(scan, plan)).toList();
      spec =
          new Selection.Spec(
              tables, planned.primary(), planned.access().caseless(), planned.access().spared());
    }
    return spec;
  }

  /** Refuses cascades that pass through a table which the source cannot follow. */
  private CascadeGraph cascades() {
    return CurrentDefinitions.graph(new Selection(spec()), Login.of(planned), password);
  }

  @Override
  public Optional<End> end() {
    return Optional.of(new End(end.now(), Map.of()));
  }

  @Override
  public Optional<End> recentEnd() {
    return end.ifAnswering().map(position -> new End(position, Map.of()));
  }

  @Override
  public List<Snapshot> snapshots() {
    ProgressEntry live = progress.read(ProgressStore.live(id()));
    boolean reading = live.position() == ProgressEntry.IN_SNAPSHOT;
    Function<String, Snapshot> ofTable =
        name -> new Snapshot(name, reading, live.count(name), plan.job().rowsOf(server.id(), name));
    return scans.stream().map(MySqlScan::name).distinct().map(ofTable).toList();
  }

  /** A table that several sources follow is read once, by the first of them. */
  @Override
  public void scan(Copies copies) {
    for (MySqlScan scan : scans) {
      List<MySqlScan> twins =
          plan.nodes(MySqlScan.class).stream()
              .filter(
                  other ->
                      other.origin().equals(scan.origin()) && other.schema().equals(scan.schema()))
              .toList();
      if (twins.get(0).equals(scan)) {
        Set<String> used = new HashSet<>();
        twins.forEach(twin -> used.addAll(CapturedTable.usedColumns(twin, plan)));
        copies.begin("Reading " + scan.name() + " from MySQL");
        Rows rows = new Rows(scan.schema().columns());
        try (MySqlReader mysql = new MySqlReader(server, password)) {
          mysql.read(
              scan.table().keeping(used),
              scan.schema(),
              scan.origin().metadata(),
              row -> twins.forEach(twin -> copies.apply(twin, rows.pack(row, false))));
        } catch (Refusal refusal) {
          if (refusal.cause() != Cause.BAD_ROW) {
            throw refusal;
          }
          twins.forEach(twin -> copies.limit(twin, false, refusal.found()));
        }
      }
    }
  }

  /** The state that cascades are replayed on lacks the same changes, so it is read again. */
  @Override
  public void repairing(Plan.Table table) {
    table.nodes(MySqlScan.class).stream()
        .filter(scans::contains)
        .forEach(scan -> new Repairs(progress, id()).add(scan.name()));
  }

  @Override
  public void close() {
    end.close();
  }
}
