package io.hudijoin.status;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Node.Scan;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.CatchUp;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.Refill;
import io.hudijoin.source.SourceHandle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.guava31.com.google.common.collect.Maps;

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
    return waitFor(record.store(), stages, Map.of());
  }

  /** The table holds the first snapshots of its own sources. */
  public static CatchUp loaded(Plan.Table table, JobRecord record) {
    CatchUp.Stage alone = new CatchUp.Stage(table.name(), sources(table), joins(table), List.of());
    return waitFor(record.store(), List.of(alone), loadEnds(record));
  }

  /** The table has committed its first load or its refill, with those of the tables it reads. */
  public static CatchUp committed(Plan.Table table, JobRecord record) {
    List<CatchUp.Stage> stages =
        record.plan().withInputs(table).stream().map(each -> stage(each, record)).toList();
    return waitFor(record.store(), stages, loadEnds(record));
  }

  private static Map<String, SourceHandle.End> loadEnds(JobRecord record) {
    Map<String, SourceHandle.End> ends = new HashMap<>();
    record
        .sources()
        .all()
        .forEach(each -> each.loadedAt().ifPresent(end -> ends.put(each.id(), end)));
    return ends;
  }

  /** All that the sources hold up to their ends has reached the last table. */
  public static CatchUp now(JobRecord record, Map<String, SourceHandle.End> ends) {
    return waitFor(record.store(), stages(record), ends);
  }

  static List<CatchUp.Stage> stages(JobRecord record) {
    return record.plan().tables().stream().map(table -> stage(table, record)).toList();
  }

  /** The end of a refill counts as one more source of its table. */
  private static CatchUp.Stage stage(Plan.Table table, JobRecord record) {
    List<String> sources = new ArrayList<>(sources(table));
    if (record.refills().containsKey(table.name())) {
      sources.add(Refill.id(table.name()));
    }
    return new CatchUp.Stage(table.name(), sources, joins(table), record.plan().readers(table));
  }

  /** A source with no end of its own must leave its snapshot. */
  private static CatchUp waitFor(
      ProgressStore store, List<CatchUp.Stage> stages, Map<String, SourceHandle.End> ends) {
    Map<String, Long> goals = new HashMap<>(Maps.transformValues(ends, SourceHandle.End::position));
    stages.forEach(stage -> stage.sources().forEach(source -> goals.putIfAbsent(source, 0L)));
    return new CatchUp(store, stages, goals, Maps.transformValues(ends, SourceHandle.End::offsets));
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
