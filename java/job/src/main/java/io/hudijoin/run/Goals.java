package io.hudijoin.run;

import io.hudijoin.hudi.Timeline;
import io.hudijoin.mysql.BinlogPosition;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Node.Scan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.Board;
import io.hudijoin.progress.CatchUp;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The two things that a job waits for, in terms of its plan. */
final class Goals {
  private Goals() {}

  /** Every source has left its first snapshot, and all of that has reached the last table. */
  static CatchUp firstLoad(Plan plan, Board board) {
    Map<String, Long> goals = new HashMap<>();
    plan.nodes(Scan.class).forEach(scan -> goals.put(scan.source(), 0L));
    return new CatchUp(board, stages(plan), goals);
  }

  /**
   * All that the sources hold now has reached the last table.
   *
   * @param binlog the end of each server's binlog
   */
  static CatchUp now(Plan plan, Board board, List<BinlogPosition.End> binlog) {
    Map<String, Long> goals = new HashMap<>();
    binlog.forEach(end -> goals.put(end.server(), BinlogPosition.of(end.file(), end.offset())));
    for (HudiScan scan : plan.nodes(HudiScan.class)) {
      if (scan.writer() == null) {
        goals.put(scan.source(), new Timeline(Tables.forReading(scan)).last().sequence());
      }
    }
    return new CatchUp(board, stages(plan), goals);
  }

  private static List<CatchUp.Stage> stages(Plan plan) {
    return plan.tables().stream()
        .map(
            table ->
                new CatchUp.Stage(
                    table.name(),
                    table.nodes(Scan.class).stream().map(Scan::source).distinct().toList(),
                    table.nodes(Node.Joined.class).stream().map(Node.Joined::id).toList(),
                    plan.nodes(HudiScan.class).stream()
                        .filter(scan -> table.name().equals(scan.writer()))
                        .map(Scan::source)
                        .findAny()
                        .orElse(null)))
        .toList();
  }
}
