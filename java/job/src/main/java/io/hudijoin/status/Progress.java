package io.hudijoin.status;

import io.hudijoin.cut.Cut;
import io.hudijoin.deployment.Deployment;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.operator.rules.Count;
import io.hudijoin.plan.Node;
import io.hudijoin.plan.Plan;
import io.hudijoin.progress.HeldRow;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.sink.hudi.Wholeness;
import io.hudijoin.sink.hudi.compaction.CompactionNotes;
import io.hudijoin.source.SourceHandle;
import java.util.List;
import java.util.Map;

/**
 * How far each part of a run has come, by the names that the job's author uses.
 *
 * @param paused why each paused table is
 */
public record Progress(
    RunState state,
    List<SourceHandle.Snapshot> sources,
    List<SourceHandle.Records> topics,
    List<Table> tables,
    Map<String, Failure> paused,
    List<Deployment.Event> history,
    List<String> notices) {
  /** A status before format 3 has none of the last three. */
  public Progress {
    paused = paused == null ? Map.of() : paused;
    history = history == null ? List.of() : history;
    notices = notices == null ? List.of() : notices;
  }

  /** Why a table is paused, or null. That MySQL has dropped it is no fault, and does not count. */
  public Failure fault(String table) {
    Failure why = paused.get(table);
    return why == null || why.cause() == Cause.DROPPED ? null : why;
  }

  /**
   * How far a table that is loading has read the Hudi tables that it is made from.
   *
   * @param estimatedRows 0 unless all of them are mirrors of MySQL tables
   */
  public record Backfill(long rows, long estimatedRows) {}

  /**
   * A written table, with the counts of its joins.
   *
   * @param backfill null unless it is loading, and has read rows of a Hudi table
   * @param cut what it holds as of its last commit. Null until its first checkpoint
   * @param loggedSince when the oldest write that Parquet lacks began, or null if there is none
   */
  public record Table(
      String name,
      long commits,
      long waiting,
      long retired,
      long stale,
      long repaired,
      long rewriting,
      long contested,
      long stateBytes,
      List<HeldRow> held,
      Backfill backfill,
      Long loggedSince,
      Cut cut) {
    /** A status before format 3 has no held rows. */
    public Table {
      held = held == null ? List.of() : held;
    }

    static Table of(
        Plan.Table table,
        ProgressStore store,
        long stateBytes,
        List<HeldRow> held,
        Backfill backfill) {
      List<ProgressEntry> joins =
          table.nodes(Node.Joined.class).stream().map(join -> store.read(join.id())).toList();
      ProgressEntry committed = store.read(ProgressStore.table(table.name()));
      return new Table(
          table.name(),
          Math.max(0, committed.position()),
          sum(joins, Count.WAITING),
          sum(joins, Count.RETIRED),
          sum(joins, Count.STALE),
          sum(joins, Count.REPAIRED),
          sum(joins, Count.REWRITING),
          sum(joins, Count.CONTESTED),
          stateBytes,
          held,
          backfill,
          CompactionNotes.loggedSince(committed),
          Wholeness.posted(store, table.name()).orElse(null));
    }

    private static long sum(List<ProgressEntry> joins, Count count) {
      return joins.stream().mapToLong(join -> join.count(count.label())).sum();
    }
  }
}
