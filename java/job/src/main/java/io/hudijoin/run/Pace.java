package io.hudijoin.run;

import io.hudijoin.hudi.Newest;
import io.hudijoin.hudi.TableSpec;
import io.hudijoin.mysql.BinlogPosition;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Plan;
import io.hudijoin.sink.Sweeper;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells a {@link Lag} the shape of a plan, and where the plan's sources end. */
final class Pace {
  private final Plan plan;
  private final Lag lag;
  private final Topics topics;
  private final List<String> sweeps;
  private final Map<String, TableSpec> othersTables = new HashMap<>();

  Pace(JobRecord record) {
    plan = record.plan();
    sweeps = record.refills().keySet().stream().map(Sweeper::id).toList();
    plan.nodes(HudiScan.class).stream()
        .filter(scan -> scan.writer() == null)
        .forEach(scan -> othersTables.put(scan.source(), Tables.forReading(scan)));
    topics = record.topics();
    List<String> servers = new ArrayList<>(plan.servers().keySet());
    plan.nodes(Node.KafkaScan.class).forEach(scan -> servers.add(scan.source()));
    lag = new Lag(record.board(), Goals.stages(record), servers);
  }

  /** Notes where the sources ended at a time. A server that did not answer is left out. */
  void observe(long millis, List<BinlogPosition.End> binlogs) {
    Goals.positions(plan, binlogs).forEach((source, end) -> lag.observe(source, end, millis));
    othersTables.forEach((source, table) -> lag.observe(source, Newest.announced(table), millis));
    topics.endsOfThoseThatAnswer().forEach((source, ends) -> lag.observe(source, ends, millis));
    sweeps.forEach(sweep -> lag.observe(sweep, 0, millis));
    lag.save();
  }

  Lag.Reading read() {
    return lag.read(System.currentTimeMillis());
  }
}
