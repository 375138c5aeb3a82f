package io.hudijoin.run;

import io.hudijoin.hudi.TableSpec;
import io.hudijoin.hudi.Timeline;
import io.hudijoin.mysql.BinlogPosition;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Node.Scan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.Board;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells a {@link Lag} the shape of a plan, and where the plan's sources end. */
final class Pace {
  private final Lag lag;
  private final Map<String, TableSpec> othersTables = new HashMap<>();

  Pace(Plan plan, Board board) {
    List<HudiScan> reads = plan.nodes(HudiScan.class);
    reads.stream()
        .filter(scan -> scan.writer() == null)
        .forEach(scan -> othersTables.put(scan.source(), Tables.forReading(scan)));
    lag =
        new Lag(
            board,
            plan.tables().stream()
                .map(
                    table ->
                        new Lag.Stage(
                            table.name(),
                            table.nodes(Scan.class).stream().map(Scan::source).toList(),
                            reads.stream()
                                .filter(scan -> table.name().equals(scan.writer()))
                                .map(Scan::source)
                                .toList()))
                .toList(),
            plan.job().servers().stream().map(server -> server.id()).toList());
  }

  /** Notes where the sources ended at a time. A server that did not answer is left out. */
  void observe(long millis, List<BinlogPosition.End> binlogs) {
    binlogs.forEach(
        end -> lag.observe(end.server(), BinlogPosition.of(end.file(), end.offset()), millis));
    othersTables.forEach(
        (source, table) -> lag.observe(source, Timeline.announced(table).sequence(), millis));
    lag.save();
  }

  Lag.Reading read() {
    return lag.read(System.currentTimeMillis());
  }
}
