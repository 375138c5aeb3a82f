package io.hudijoin.status;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Tables;
import io.hudijoin.hudi.read.SnapshotReader;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.HudiScan;
import io.hudijoin.plan.Node.Scan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.UnseenRowDeleter;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The things that a job waits for, in terms of its plan. */
public final class Goals {
  private Goals() {}

  /**
   * Every source has left its first snapshot, and every table has committed that. It does not wait
   * for the joins' work, since the repairs of a join that got there first would hold up the rest.
   */
  public static CatchUp firstLoad(JobRecord record) {
    List<CatchUp.Stage> stages =
        stages(record).stream()
            .map(each -> new CatchUp.Stage(each.table(), each.sources(), List.of(), each.readers()))
            .toList();
    return waitFor(record.board(), stages, Map.of());
  }

  /** The table holds the first snapshots of its own sources. */
  public static CatchUp loaded(Plan.Table table, ProgressStore board) {
    CatchUp.Stage alone = new CatchUp.Stage(table.name(), sources(table), joins(table), List.of());
    return waitFor(board, List.of(alone), Map.of());
  }

  /**
   * All that the sources hold now has reached the last table.
   *
   * @param binlogs the end of each server's binlog
   */
  public static CatchUp now(JobRecord record, List<BinlogPosition.End> binlogs) {
    Map<String, Long> goals = positions(record.plan(), binlogs);
    for (HudiScan scan : record.plan().nodes(HudiScan.class)) {
      if (scan.writer() == null) {
        goals.put(scan.source(), SnapshotReader.position(Tables.forReading(scan)));
      }
    }
    return waitFor(record.board(), stages(record), goals).through(record.topics().ends());
  }

  /** By the id of each source on those servers. */
  static Map<String, Long> positions(Plan plan, List<BinlogPosition.End> binlogs) {
    Map<String, Long> positions = new HashMap<>();
    for (BinlogPosition.End end : binlogs) {
      plan.servers()
          .forEach(
              (source, server) -> {
                if (server.id().equals(end.server())) {
                  positions.put(source, BinlogPosition.of(end.file(), end.offset()));
                }
              });
    }
    return positions;
  }

  /** The sweep of a refill counts as one more source of its table. */
  static List<CatchUp.Stage> stages(JobRecord record) {
    List<CatchUp.Stage> stages = new ArrayList<>();
    for (Plan.Table table : record.plan().tables()) {
      List<String> sources = new ArrayList<>(sources(table));
      if (record.refills().containsKey(table.name())) {
        sources.add(UnseenRowDeleter.id(table.name()));
      }
      List<String> readers =
          record.plan().nodes(HudiScan.class).stream()
              .filter(scan -> table.name().equals(scan.writer()))
              .map(Scan::source)
              .toList();
      stages.add(new CatchUp.Stage(table.name(), sources, joins(table), readers));
    }
    return stages;
  }

  /** A source with no goal of its own must leave its snapshot. */
  private static CatchUp waitFor(
      ProgressStore board, List<CatchUp.Stage> stages, Map<String, Long> goals) {
    Map<String, Long> all = new HashMap<>(goals);
    stages.forEach(stage -> stage.sources().forEach(source -> all.putIfAbsent(source, 0L)));
    return new CatchUp(board, stages, all);
  }

  private static List<String> sources(Plan.Table table) {
    return table.nodes(Scan.class).stream()
        .flatMap(scan -> scan.feeds().stream())
        .distinct()
        .toList();
  }

  private static List<String> joins(Plan.Table table) {
    return table.nodes(Node.Joined.class).stream().map(Node.Joined::id).toList();
  }
}
