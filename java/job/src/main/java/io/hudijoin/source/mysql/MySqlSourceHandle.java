package io.hudijoin.source.mysql;

import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.Secret;
import io.hudijoin.error.Findings;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.Repairs;
import io.hudijoin.row.Rows;
import io.hudijoin.source.Copies;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.source.SourceKind;
import io.hudijoin.source.mysql.preflight.BinlogEnd;
import io.hudijoin.source.mysql.server.MySqlReader;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** The tables that one binlog reader follows. */
final class MySqlSourceHandle implements SourceHandle {
  private final Plan plan;
  private final ProgressStore progress;
  private final List<MySqlScan> scans;
  private final Server server;
  private final String password;
  private final BinlogEnd end;
  private boolean resumes;

  MySqlSourceHandle(SourceKind.Context job, String id) {
    plan = job.plan();
    progress = job.progress();
    scans = plan.nodes(MySqlScan.class).stream().filter(each -> each.source().equals(id)).toList();
    String login = plan.servers().get(id).id();
    server =
        job.described().servers().stream().filter(each -> each.id().equals(login)).findAny().get();
    password = job.secrets().get(login);
    end = new BinlogEnd(server, password);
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
    findings.passes(() -> MySqlCapture.requireCascades(plan, id(), password));
    findings.passes(() -> MySqlReader.requireDistinctKeys(server, password, resumes));
    if (resumes) {
      findings.passes(() -> MySqlCapture.requireResumable(id(), server, password, progress));
    }
  }

  @Override
  public void settle(Resumption run) {
    resumes = run.resumes().test(id());
  }

  @Override
  public Map<MySqlScan, DataStream<RowData>> stream(
      StreamExecutionEnvironment env, String jobId, boolean onCluster) {
    Secret secret = new Secret(jobId + id(), password, onCluster);
    return MySqlCapture.read(
        env, plan, id(), secret, jobId, !resumes, Plan.Table::forWriting, progress);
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
    return scans.stream()
        .map(MySqlScan::name)
        .map(
            name ->
                new Snapshot(name, reading, live.count(name), plan.job().rowsOf(server.id(), name)))
        .toList();
  }

  /** A table that several sources follow is read once, by the first of them. */
  @Override
  public void scan(Copies copies) {
    for (MySqlScan scan : scans) {
      List<MySqlScan> twins =
          plan.nodes(MySqlScan.class).stream()
              .filter(other -> other.origin().equals(scan.origin()))
              .toList();
      if (twins.get(0).equals(scan)) {
        Set<String> used = new HashSet<>();
        twins.forEach(twin -> used.addAll(Usage.columns(twin, plan)));
        copies.begin("Reading " + scan.name() + " from MySQL");
        Rows rows = new Rows(scan.schema().columns());
        try (MySqlReader mysql = new MySqlReader(server, password)) {
          mysql.read(
              scan.table().keeping(used),
              scan.schema(),
              row -> twins.forEach(twin -> copies.apply(twin, rows.pack(row, false))));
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
