package io.hudijoin.topology;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Tables;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.flink.JoinEnvironment;
import io.hudijoin.join.flink.Joins;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.HudiSink;
import io.hudijoin.sink.hudi.UnseenRowDeleter;
import io.hudijoin.source.SourceHandle.Resumption;
import io.hudijoin.source.Sources;
import io.hudijoin.status.Goals;
import io.hudijoin.verify.Verification;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** Builds the Flink job of a plan. */
public final class Composer {
  private Composer() {}

  public static List<SingleOutputStreamOperator<?>> compose(
      StreamExecutionEnvironment env, JobRecord record, Map<String, String> passwords) {
    try (Sources sources = new Sources(record.plan(), passwords)) {
      sources.all().stream()
          .filter(source -> record.plan().servers().containsKey(source.id()))
          .forEach(source -> source.settle(new Resumption(record::resumes, false)));
      return compose(env, record, sources);
    }
  }

  /** The whole topology: sources, then joins, then sinks. Returns an operator of each sink. */
  public static List<SingleOutputStreamOperator<?>> compose(
      StreamExecutionEnvironment env, JobRecord record, Sources sources) {
    Plan plan = record.plan();
    ProgressStore board = record.board();
    Map<Node, DataStream<RowData>> streams = new HashMap<>();
    sources
        .all()
        .forEach(source -> streams.putAll(source.stream(env, record.id(), record.onCluster())));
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
      TableSpec spec = table.forWriting();
      Optional<UnseenRowDeleter> sweeper =
          Optional.ofNullable(record.refills().get(table.name()))
              .map(since -> new UnseenRowDeleter(spec, since, Goals.loaded(table, board), board));
      HudiSink.write(
          joins.rows(table.input()), spec, sweeper, rows -> taps.aheadOf(table, rows), board);
    }
    return taps.ofTables();
  }

  private static HudiMirror mirror(Plan plan, Node.Scan scan, ProgressStore board) {
    Optional<TableSpec> read = scan.hudiTable();
    if (read.isPresent()) {
      return new HudiMirror(read.get(), Coverage.always());
    }
    Plan.Table copy = plan.mirror(scan).orElseThrow();
    return new HudiMirror(
        Tables.forReading(copy.write().path(), scan.schema()),
        copy.input().equals(scan)
            ? Coverage.byCheckpoint(board, copy.name())
            : Coverage.byObservation(board, copy.name()));
  }
}
