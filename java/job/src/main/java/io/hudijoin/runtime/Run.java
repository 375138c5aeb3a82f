package io.hudijoin.runtime;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Triage;
import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.sink.hudi.compaction.CompactionNotes;
import java.util.List;
import java.util.function.Supplier;

/**
 * A run as the process that has submitted it holds it.
 *
 * @param record gives another one once the run has planned the job again
 * @param manualRefill whether its plan stays when a source table changes
 */
public record Run(
    Summary summary, Supplier<JobRecord> record, RunHandle handle, boolean manualRefill) {
  /**
   * What the user is told at its start.
   *
   * @param webUrl with the secret of an embedded run
   * @param metricsUrl null if none are served
   */
  public record Summary(boolean resumed, String webUrl, String metricsUrl, List<String> notices) {}

  /**
   * Waits until every table holds all that the sources hold now.
   *
   * @param triage that of the run, which tells whether it is about to gain tables
   * @param patient whether to go on waiting when the job is stalled, and to pass over paused tables
   *     and held rows
   */
  public RunWait untilCaughtUp(Triage triage, double timeoutSeconds, boolean patient) {
    CatchUpWait goal = new CatchUpWait(this, triage, patient);
    return new RunWait(record.get().plan().job().name(), handle, goal, timeoutSeconds, patient);
  }

  /** Waits until Parquet holds each table's load, and all that is overdue now. */
  public RunWait untilCompacted(double timeoutSeconds) {
    JobRecord now = record.get();
    List<String> tables =
        now.plan().job().writes().stream().filter(Write::compacts).map(Write::name).toList();
    CompactionWait goal =
        new CompactionWait(handle, now.store(), tables, CompactionNotes::askForDue);
    return new RunWait(now.plan().job().name(), handle, goal, timeoutSeconds, false);
  }

  /** Waits until the catalogs have all that is committed now. */
  public RunWait untilRegistered(double timeoutSeconds) {
    String job = record.get().plan().job().name();
    return new RunWait(job, handle, new CatalogWait(this), timeoutSeconds, false);
  }

  public RunWait untilStopped() {
    return new RunWait(
        record.get().plan().job().name(), handle, null, Double.POSITIVE_INFINITY, true);
  }
}
