package io.hudijoin.topology;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.rows.RecordKeys.Place;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.flink.JoinEnvironment;
import io.hudijoin.join.flink.Joins;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.Rows;
import io.hudijoin.sink.hudi.BucketedChange;
import io.hudijoin.sink.hudi.HudiSink;
import io.hudijoin.sink.hudi.UnseenRowDeleter;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.status.Goals;
import io.hudijoin.storage.Location;
import io.hudijoin.verify.tap.Tap;
import io.hudijoin.verify.tap.Watch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** Builds the Flink job of a plan. */
public final class Composer {
  private Composer() {}

  /** The whole topology: sources, then joins, then sinks. Returns an operator of each sink. */
  public static List<SingleOutputStreamOperator<?>> compose(
      StreamExecutionEnvironment env, JobRecord record) {
    Plan plan = record.plan();
    ProgressStore board = record.board();
    Map<Node, DataStream<RowData>> streams = new HashMap<>();
    for (SourceHandle source : record.sources().all()) {
      streams.putAll(source.stream(env, record.id(), record.onCluster()));
    }
    // Verify watches and mends the job through a tap behind each source and ahead of each sink.
    Location home = Watch.home(record.folder());
    streams.replaceAll(
        (scan, rows) ->
            Tap.on(rows, home, Tap.Site.of((Node.Scan) scan), Rows::bytes, (row, place) -> row));
    JoinEnvironment around =
        new JoinEnvironment(
            board,
            Goals.firstLoad(record),
            record.stale(),
            scan -> HudiMirror.of(plan, scan, board),
            FanOuts.Pace.DEFAULT);
    Joins joins = new Joins(streams, around);
    List<SingleOutputStreamOperator<?>> taps = new ArrayList<>();
    for (Plan.Table table : plan.tables()) {
      TableSpec spec = table.forWriting();
      Optional<UnseenRowDeleter> deleter =
          Optional.ofNullable(record.refills().get(table.name()))
              .map(since -> new UnseenRowDeleter(spec, since, Goals.loaded(table, board), board));
      UnaryOperator<DataStream<BucketedChange>> tapped =
          changes -> {
            var tap =
                Tap.on(changes, home, Tap.Site.of(table), BucketedChange::row, Composer::bucketed);
            taps.add(tap);
            return tap;
          };
      HudiSink.write(joins.rows(table.input()), spec, deleter, tapped, board);
    }
    return taps;
  }

  private static BucketedChange bucketed(RowData row, Place place) {
    return new BucketedChange(place, Rows.bytes(row));
  }
}
