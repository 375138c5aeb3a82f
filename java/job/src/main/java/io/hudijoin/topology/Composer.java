package io.hudijoin.topology;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Tables;
import io.hudijoin.description.Secret;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.flink.JoinEnvironment;
import io.hudijoin.join.flink.Joins;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.plan.Reliance;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.HudiSink;
import io.hudijoin.sink.hudi.UnseenRowDeleter;
import io.hudijoin.source.hudi.ExternalSource;
import io.hudijoin.source.hudi.HudiSource;
import io.hudijoin.source.kafka.KafkaCapture;
import io.hudijoin.source.mysql.MySqlCapture;
import io.hudijoin.status.Goals;
import io.hudijoin.verify.Verification;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** Builds the Flink job of a plan. */
public final class Composer {
  private Composer() {}

  /** The whole topology: sources, then joins, then sinks. Returns an operator of each sink. */
  public static List<SingleOutputStreamOperator<?>> compose(
      StreamExecutionEnvironment env, JobRecord record, Map<String, String> passwords) {
    Plan plan = record.plan();
    ProgressStore board = record.board();
    Map<Node, DataStream<RowData>> streams = new HashMap<>();
    plan.servers()
        .forEach(
            (source, server) -> {
              Secret password =
                  new Secret(record.id() + source, passwords.get(server.id()), record.onCluster());
              streams.putAll(
                  MySqlCapture.read(
                      env,
                      plan,
                      source,
                      password,
                      record.id(),
                      !record.resumes(source),
                      Tables::forWriting,
                      board));
            });
    streams.putAll(topics(env, record, passwords));
    for (Plan.Table table : plan.tables()) {
      String reader = record.readerName(table.generation());
      for (HudiScan scan : table.nodes(HudiScan.class)) {
        streams.computeIfAbsent(scan, unread -> follow(env, plan, scan, reader, board));
      }
    }
    Taps taps = new Taps(Verification.home(record.folder()));
    streams.replaceAll(taps::behind);
    JoinEnvironment around =
        new JoinEnvironment(
            board,
            Goals.firstLoad(record),
            record.stale(),
            scan -> mirror(plan, scan, board),
            FanOuts.Pace.DEFAULT);
    Joins joins = new Joins(streams, around);
    for (Plan.Table table : plan.tables()) {
      TableSpec spec = Tables.forWriting(table);
      Optional<UnseenRowDeleter> sweeper =
          Optional.ofNullable(record.refills().get(table.name()))
              .map(since -> new UnseenRowDeleter(spec, since, Goals.loaded(table, board), board));
      HudiSink.write(
          joins.rows(table.input()), spec, sweeper, rows -> taps.aheadOf(table, rows), board);
    }
    return taps.ofTables();
  }

  private static Map<Node, DataStream<RowData>> topics(
      StreamExecutionEnvironment env, JobRecord record, Map<String, String> secrets) {
    Map<Node, DataStream<RowData>> streams = new HashMap<>();
    Map<String, DataStream<RowData>> rejects = new HashMap<>();
    for (Node.KafkaScan scan : record.plan().nodes(Node.KafkaScan.class)) {
      KafkaCapture topic =
          KafkaCapture.read(
              env,
              scan,
              secrets.get(scan.topic().login()),
              record.topics().start(scan),
              record.topics().mirror(scan),
              record.board());
      streams.put(scan, topic.changes());
      rejects.put(scan.source(), topic.rejects());
    }
    for (Node.Rejects scan : record.plan().nodes(Node.Rejects.class)) {
      streams.put(
          scan, scan.feeds().stream().map(rejects::get).reduce(DataStream::union).orElseThrow());
    }
    return streams;
  }

  private static DataStream<RowData> follow(
      StreamExecutionEnvironment env,
      Plan plan,
      HudiScan scan,
      String reader,
      ProgressStore board) {
    TableSpec table = Tables.forReading(scan);
    if (table.info().foreign()) {
      return ExternalSource.read(env, scan.source(), table, board);
    }
    HudiSource source =
        new HudiSource(scan.source(), table, Reliance.on(scan, plan), reader, board);
    return env.fromSource(
            source, WatermarkStrategy.noWatermarks(), scan.source(), scan.schema().rowType())
        .uid(scan.source());
  }

  private static HudiMirror mirror(Plan plan, Node.Scan scan, ProgressStore board) {
    if (scan instanceof HudiScan table) {
      return new HudiMirror(Tables.forReading(table), Coverage.always());
    }
    Plan.Table copy = plan.mirror(scan).orElseThrow();
    return new HudiMirror(
        Tables.forReading(copy.write().path(), scan.schema()),
        copy.input().equals(scan)
            ? Coverage.byCheckpoint(board, copy.name())
            : Coverage.byObservation(board, copy.name()));
  }
}
