package io.hudijoin.source.mysql;

import io.hudijoin.codec.CodecType;
import io.hudijoin.description.JobDescription.Access;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.description.Secret;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.CounterUpdate;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.progress.Reporter;
import io.hudijoin.source.mysql.binlog.Bookmark;
import io.hudijoin.source.mysql.cascade.flink.CascadeHost;
import io.hudijoin.source.mysql.cascade.flink.KeyMirrors;
import io.hudijoin.source.mysql.history.CurrentDefinitions;
import io.hudijoin.source.mysql.server.Login;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** One Flink CDC source for all tables of a server: their snapshots, then the binlog. */
public final class MySqlCapture {

  private MySqlCapture() {}

  /**
   * Returns each table's changes. They must be partitioned by key next, to keep a row in order.
   *
   * @param id of one of the plan's MySQL sources
   * @param jobId tells this job's binlog connections from those of any other
   * @param isNew false if the source goes on from saved state
   * @param written the Hudi table of each of the plan's tables
   */
  public static Map<MySqlScan, DataStream<RowData>> read(
      StreamExecutionEnvironment env,
      Plan plan,
      String id,
      Secret password,
      String jobId,
      boolean isNew,
      Function<Plan.Table, TableSpec> written,
      ProgressStore board) {
    Server server = plan.servers().get(id);
    List<MySqlScan> scans = scans(plan, id);
    Selection.Spec spec = spec(plan, id);
    ProgressEntry last = board.read(id);
    if (last.position() == ProgressEntry.IN_SNAPSHOT) {
      spec =
          spec.with(
              CurrentDefinitions.graph(new Selection(spec), Login.of(server), password.reveal()));
    } else {
      // Only this run can tell whether it follows more foreign keys than the last.
      board.post(id, last.owing());
    }
    List<CapturedTable> tables = spec.tables();
    Bookmark bookmark = new Bookmark(board, id, server.uuid());
    GuardedSource source =
        new GuardedSource(
            jobId + id, Login.of(server), password, env.getParallelism(), spec, bookmark);
    DataStream<Captured> captured =
        env.fromSource(
                source,
                WatermarkStrategy.noWatermarks(),
                id,
                new CodecType<>(Captured.Format.class))
            .uid(id);
    KeyMirrors mirrors = KeyMirrors.of(scans, plan, written, board);
    CascadeHost.Setup cascades =
        new CascadeHost.Setup(spec, Login.of(server), password, mirrors, board, id, isNew);
    SingleOutputStreamOperator<CounterUpdate> split =
        TableSplitter.keyed(captured)
            .transform("tables", CounterUpdate.TYPE, new TableSplitter(cascades))
            .uid(id + ":tables");
    Reporter.report(split, board, id);
    Map<MySqlScan, DataStream<RowData>> changes = new HashMap<>();
    for (int i = 0; i < scans.size(); i++) {
      changes.put(scans.get(i), split.getSideOutput(TableSplitter.tag(tables.get(i))));
    }
    return changes;
  }

  private static List<MySqlScan> scans(Plan plan, String id) {
    return plan.nodes(MySqlScan.class).stream().filter(scan -> scan.source().equals(id)).toList();
  }

  private static Selection.Spec spec(Plan plan, String id) {
    Access access = plan.servers().get(id).access();
    List<CapturedTable> tables =
        scans(plan, id).stream().map(scan -> CapturedTable.of(scan, plan)).toList();
    return new Selection.Spec(tables, access.caseless(), access.spared());
  }
}
