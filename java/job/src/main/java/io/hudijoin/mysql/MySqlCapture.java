package io.hudijoin.mysql;

import io.hudijoin.Secret;
import io.hudijoin.codec.CodecType;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.Board;
import io.hudijoin.progress.Reporter;
import io.hudijoin.progress.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
   */
  public static Map<MySqlScan, DataStream<RowData>> read(
      StreamExecutionEnvironment env,
      Plan plan,
      String id,
      Secret password,
      String jobId,
      Board board) {
    Server server = plan.servers().get(id);
    List<MySqlScan> scans =
        plan.nodes(MySqlScan.class).stream().filter(scan -> scan.source().equals(id)).toList();
    List<CapturedTable> tables = scans.stream().map(scan -> CapturedTable.of(scan, plan)).toList();
    Selection.Spec spec =
        new Selection.Spec(tables, server.access().caseless(), server.access().acceptsCascades());
    GuardedSource source =
        new GuardedSource(
            new Connector(jobId + id, server, password, env.getParallelism(), spec),
            new Bookmark(board, id, server.uuid()));
    SingleOutputStreamOperator<Tally> split =
        env.fromSource(
                source,
                WatermarkStrategy.noWatermarks(),
                id,
                new CodecType<>(Captured.Format.class))
            .uid(id)
            .transform("tables", Tally.TYPE, new TableSplitter(tables))
            .uid(id + ":tables");
    Reporter.report(split, board, id);
    Map<MySqlScan, DataStream<RowData>> changes = new HashMap<>();
    for (int i = 0; i < scans.size(); i++) {
      changes.put(scans.get(i), split.getSideOutput(TableSplitter.tag(tables.get(i))));
    }
    return changes;
  }

  /** Refuses a source whose saved position MySQL no longer has. A run asks again as it starts. */
  public static void requireResumable(String id, Server server, String password, Board board) {
    new Bookmark(board, id, server.uuid())
        .read()
        .ifPresent(point -> point.requireAvailable(Login.of(server), password));
  }
}
