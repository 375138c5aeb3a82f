package io.hudijoin.topology;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.join.FanOuts;
import io.hudijoin.join.flink.Joins;
import io.hudijoin.join.ttl.Mirror;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.CheckpointRequest;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.row.Rows;
import io.hudijoin.sink.hudi.BucketedChange;
import io.hudijoin.sink.hudi.CheckpointWatch;
import io.hudijoin.sink.hudi.HudiSink;
import io.hudijoin.sink.hudi.Refill;
import io.hudijoin.sink.hudi.compaction.Landing;
import io.hudijoin.sink.hudi.feed.LiveFeed;
import io.hudijoin.source.SourceHandle;
import io.hudijoin.status.Goals;
import io.hudijoin.status.HeldByTable;
import io.hudijoin.storage.Location;
import io.hudijoin.verify.tap.Tap;
import io.hudijoin.verify.tap.Watch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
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
      StreamExecutionEnvironment env, JobRecord record, boolean onCluster) {
    Plan plan = record.plan();
    ProgressStore store = record.store();
    Map<Node, DataStream<RowData>> streams = new HashMap<>();
    for (SourceHandle source : record.sources().all()) {
      streams.putAll(source.stream(env, record.id(), onCluster));
    }
    // Verify watches and mends the job through a tap behind each source and ahead of each sink.
    Location home = Watch.home(record.folder());
    BiFunction<Node, DataStream<RowData>, DataStream<RowData>> tappedSource =
        (scan, rows) ->
            Tap.on(rows, home, Tap.Site.of((Node.Scan) scan), Rows::bytes, (row, place) -> row);
    List<Node.HudiScan> own =
        plan.nodes(Node.HudiScan.class).stream().filter(scan -> scan.writer() != null).toList();
    streams.replaceAll((scan, rows) -> own.contains(scan) ? rows : tappedSource.apply(scan, rows));
    FanOuts.Pace pace = FanOuts.Pace.of(plan.job().commitEveryMillis());
    CheckpointRequest hurry = CheckpointRequest.in(record.folder());
    Function<Node.Scan, Mirror<RowData>> mirrors = scan -> HudiMirror.of(plan, scan, store);
    CatchUp firstLoad = Goals.firstLoad(record);

    List<SingleOutputStreamOperator<?>> taps = new ArrayList<>();
    Tap.Wrap<BucketedChange> bucketed = (row, place) -> new BucketedChange(place, Rows.bytes(row));
    for (Plan.Table table : plan.tables()) {
      TableSpec spec = table.forWriting();
      Joins joins =
          new Joins(table.name(), streams, store, firstLoad, record.stale(), mirrors, pace);
      UnaryOperator<DataStream<BucketedChange>> tapped =
          changes -> {
            var tap = Tap.on(changes, home, Tap.Site.of(table), BucketedChange::row, bucketed);
            taps.add(tap);
            return tap;
          };
      DataStream<BucketedChange> written =
          HudiSink.write(joins.rows(table.input()), spec, tapped, setting(table, spec, record));
      for (Node.HudiScan scan : own) {
        if (scan.writer().equals(table.name())) {
          var fed = LiveFeed.of(scan.source(), streams.get(scan), written, spec, store, hurry);
          streams.put(scan, tappedSource.apply(scan, fed));
        }
      }
    }
    return taps;
  }

  private static HudiSink.Setting setting(Plan.Table table, TableSpec spec, JobRecord record) {
    Plan plan = record.plan();
    ProgressStore store = record.store();
    String since = record.refills().get(table.name());
    Refill refill =
        since == null
            ? null
            : new Refill(
                spec, since, Goals.loaded(table, record), HeldByTable.ofOwnKey(table), store);
    Location landed = store.file(Refill.id(table.name()) + ":landed");
    return new HudiSink.Setting(
        store,
        refill,
        new Landing(Goals.committed(table, record), landed),
        Lineages.of(table, plan),
        table == plan.tables().get(0)
            ? new CheckpointWatch.Limit(FlinkSettings.checkpointLimit(plan.job()), store)
            : null,
        plan.job().hasManyTables());
  }
}
