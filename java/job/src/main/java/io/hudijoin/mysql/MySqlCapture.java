package io.hudijoin.mysql;

import io.hudijoin.codec.CodecType;
import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.plan.Node.MySqlScan;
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
   * @param server lists the columns to read of each table. A scan's others are NULL
   * @param jobId tells this job's binlog connections from those of any other
   */
  public static Map<MySqlScan, DataStream<RowData>> read(
      StreamExecutionEnvironment env,
      Server server,
      String password,
      List<MySqlScan> scans,
      String jobId,
      Board board) {
    List<CapturedTable> tables =
        scans.stream()
            .map(
                scan ->
                    CapturedTable.of(
                        scan, server.table(scan.table().database(), scan.table().name())))
            .toList();
    Selection.Spec spec =
        new Selection.Spec(tables, server.access().caseless(), server.access().acceptsCascades());
    GuardedSource source =
        new GuardedSource(
            new Connector(jobId + server.id(), server, password, env.getParallelism(), spec),
            new Bookmark(board, server.id(), server.uuid()));
    SingleOutputStreamOperator<Tally> split =
        env.fromSource(
                source,
                WatermarkStrategy.noWatermarks(),
                server.id(),
                new CodecType<>(Captured.Format.class))
            .uid(server.id())
            .transform("tables", Tally.TYPE, new TableSplitter(tables))
            .uid(server.id() + ":tables");
    Reporter.report(split, board, server.id());
    Map<MySqlScan, DataStream<RowData>> changes = new HashMap<>();
    for (int i = 0; i < scans.size(); i++) {
      changes.put(scans.get(i), split.getSideOutput(TableSplitter.tag(tables.get(i))));
    }
    return changes;
  }
}
