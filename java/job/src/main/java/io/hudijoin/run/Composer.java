package io.hudijoin.run;

import io.hudijoin.description.JobDescription.Server;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.flink.Joins;
import io.hudijoin.join.flink.Surroundings;
import io.hudijoin.mysql.MySqlCapture;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Node.MySqlScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.Board;
import io.hudijoin.sink.HudiSink;
import io.hudijoin.source.HudiSource;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** Builds the Flink job of a plan. */
final class Composer {
  private Composer() {}

  /** The whole topology: sources, then joins, then sinks. */
  static void compose(
      StreamExecutionEnvironment env, Plan plan, JobRecord record, Map<String, String> passwords) {
    Board board = record.board();
    Map<Node, DataStream<RowData>> streams = new HashMap<>();
    for (Server server : plan.job().servers()) {
      List<MySqlScan> scans =
          plan.nodes(MySqlScan.class).stream()
              .filter(scan -> scan.source().equals(server.id()))
              .toList();
      streams.putAll(
          MySqlCapture.read(env, server, passwords.get(server.id()), scans, record.id(), board));
    }
    for (HudiScan scan : plan.nodes(HudiScan.class)) {
      HudiSource source =
          new HudiSource(scan.source(), Tables.forReading(scan), record.id(), board);
      streams.put(
          scan,
          env.fromSource(
                  source, WatermarkStrategy.noWatermarks(), scan.source(), scan.schema().rowType())
              .uid(scan.source()));
    }
    Surroundings around =
        new Surroundings(
            board,
            Goals.firstLoad(plan, board),
            Path.of(plan.job().state(), "stale"),
            scan -> mirror(plan, scan, board),
            FanOuts.Pace.DEFAULT);
    Joins joins = new Joins(streams, around);
    for (Plan.Table table : plan.tables()) {
      HudiSink.write(joins.rows(table.input()), Tables.forWriting(table), board);
    }
  }

  private static HudiMirror mirror(Plan plan, Node.Scan scan, Board board) {
    if (scan instanceof HudiScan table) {
      return new HudiMirror(Tables.forReading(table), board, null);
    }
    Plan.Table copy = plan.mirror(scan).orElseThrow();
    return new HudiMirror(Tables.forWriting(copy), board, Board.table(copy.name()));
  }
}
