package io.hudijoin.runtime;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.Triage;
import io.hudijoin.hudi.write.Compactions;
import io.hudijoin.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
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

  /** Waits for the compactions that are pending now, and not for later ones, which never end. */
  public RunWait untilCompacted(double timeoutSeconds) {
    List<BooleanSupplier> waits = new ArrayList<>();
    for (Plan.Table table : record.get().plan().tables()) {
      Compactions compactions = new Compactions(table.forWriting());
      Optional<String> pending = compactions.pending();
      pending.ifPresent(any -> waits.add(() -> !compactions.pending().equals(pending)));
    }
    BooleanSupplier goal =
        () -> {
          waits.removeIf(BooleanSupplier::getAsBoolean);
          return waits.isEmpty();
        };
    return new RunWait(record.get().plan().job().name(), handle, goal, timeoutSeconds, false);
  }

  public RunWait untilStopped() {
    return new RunWait(
        record.get().plan().job().name(), handle, null, Double.POSITIVE_INFINITY, true);
  }
}
