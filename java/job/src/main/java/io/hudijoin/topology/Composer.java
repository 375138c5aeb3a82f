package io.hudijoin.topology;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.flink.JoinEnvironment;
import io.hudijoin.join.flink.Joins;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.HudiSink;
import io.hudijoin.sink.hudi.UnseenRowDeleter;
import io.hudijoin.source.SourceHandle;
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

  /** The whole topology: sources, then joins, then sinks. Returns an operator of each sink. */
  public static List<SingleOutputStreamOperator<?>> compose(
      StreamExecutionEnvironment env, JobRecord record, Sources sources) {
    Plan plan = record.plan();
    ProgressStore board = record.board();
    Map<Node, DataStream<RowData>> streams = new HashMap<>();
    for (SourceHandle source : sources.all()) {
      streams.putAll(source.stream(env, record.id(), record.onCluster()));
    }
    Taps taps = new Taps(Verification.home(record.folder()));
    streams.replaceAll(taps::behind);
    JoinEnvironment around =
        new JoinEnvironment(
            board,
            Goals.firstLoad(record),
            record.stale(),
            scan -> HudiMirror.of(plan, scan, board),
            FanOuts.Pace.DEFAULT);
    Joins joins = new Joins(streams, around);
    for (Plan.Table table : plan.tables()) {
      TableSpec spec = table.forWriting();
      Optional<UnseenRowDeleter> deleter =
          Optional.ofNullable(record.refills().get(table.name()))
              .map(since -> new UnseenRowDeleter(spec, since, Goals.loaded(table, board), board));
      HudiSink.write(
          joins.rows(table.input()), spec, deleter, rows -> taps.aheadOf(table, rows), board);
    }
    return taps.ofTables();
  }
}
