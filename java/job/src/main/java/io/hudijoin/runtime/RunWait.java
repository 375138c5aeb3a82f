package io.hudijoin.runtime;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.status.RunReport;
import io.hudijoin.status.RunState;
import io.hudijoin.status.Status;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * A wait for a run to reach a goal. It goes in short steps, between which the caller can show the
 * status or give up.
 */
public final class RunWait {
  private static final long POLL_NANOS = 50_000_000;
  private static final long STEP_NANOS = 250_000_000;
  private static final long QUIET_STEP_NANOS = 1_000_000_000;

  /** After a restore or a pause of the machine, all parts look still until the next checkpoint. */
  private static final double MOST_SECONDS_TO_CONFIRM_A_STALL = 15;

  /** Nothing moves while saved state is restored, which can take long. */
  private static final int STALLS_PER_START = 10;

  private final String job;
  private final RunHandle run;
  private final BooleanSupplier goal;
  private final double timeoutSeconds;
  private final boolean patient;
  private final long began = System.nanoTime();
  private RunReport report;
  private Status status;
  private RunState stalledIn;
  private long stalledSince;
  private long stallBegan;

  /** A null {@code goal} waits for the run to be stopped. */
  RunWait(String job, RunHandle run, BooleanSupplier goal, double timeoutSeconds, boolean patient) {
    this.job = job;
    this.run = run;
    this.goal = goal;
    this.timeoutSeconds = timeoutSeconds;
    this.patient = patient;
  }

  /**
   * The next status, or empty at the goal. A status is given out before it is acted on, so the
   * caller sees the one that ends the wait, and a job that has failed is never found caught up.
   *
   * <p>It throws if the run has ended or stalled, or the time is up.
   */
  public Optional<Status> next() {
    if (status != null && reachesGoal()) {
      return Optional.empty();
    }
    report = goal == null ? run.recentReport() : run.report();
    status = report.status();
    RunState stalled = status.activity() == Status.Activity.STALLED ? status.state() : null;
    if (stalled != stalledIn) {
      stallBegan = stalledIn == null ? System.nanoTime() : stallBegan;
      stalledIn = stalled;
      stalledSince = System.nanoTime();
    }
    return Optional.of(status);
  }

  private boolean reachesGoal() {
    if (status.state() == RunState.FAILED) {
      throw new RunError(report.failure().after("Job " + job + " has failed. "));
    } else if (status.state() == RunState.STOPPED && goal != null) {
      throw Cause.RUN_STATE.refusal("Job " + job + " has been stopped.", "submit it again.");
    } else if (status.state() == RunState.STOPPED) {
      return true;
    }
    long stepBegan = System.nanoTime();
    do {
      if (goal != null && status.state() == RunState.RUNNING && goal.getAsBoolean()) {
        if (!patient && goal instanceof CatchUpWait caughtUp) {
          requireNonePaused();
          caughtUp.requireNoneHeld();
        }
        return true;
      }
      requireHope();
      LockSupport.parkNanos(isQuiet() ? QUIET_STEP_NANOS : POLL_NANOS);
    } while (System.nanoTime() - stepBegan < STEP_NANOS);
    return false;
  }

  private boolean isQuiet() {
    return goal == null && status.activity() == Status.Activity.IDLE;
  }

  /** The others have reached the goal, which a paused table never will. */
  private void requireNonePaused() {
    Map<String, Failure> paused = new TreeMap<>(run.report().progress().paused());
    paused.values().removeIf(why -> why.cause() == Cause.DROPPED);
    if (!paused.isEmpty()) {
      String words = "Job %s has paused %s. ".formatted(job, String.join(", ", paused.keySet()));
      throw new RunError(paused.values().iterator().next().after(words));
    }
  }

  private void requireHope() {
    double toConfirm = Math.min(status.stallSeconds(), MOST_SECONDS_TO_CONFIRM_A_STALL);
    // A job that fails again and again runs for a moment each time, which does not end its stall.
    boolean confirmed =
        stalledIn == RunState.RUNNING && secondsSince(stalledSince) > toConfirm
            || stalledIn != null
                && secondsSince(stallBegan) > STALLS_PER_START * status.stallSeconds();
    if (!patient && confirmed) {
      String seconds = String.format(Locale.ROOT, "%,.0f", status.stillSeconds());
      throw RunError.timeout(
          Cause.STALLED,
          "Job %s is stalled: %s has not moved for %s s.%s"
              .formatted(
                  job,
                  status.stillPart(),
                  seconds,
                  report.failure() == null
                      ? ""
                      : " It restarts after: " + report.failure().found()),
          "check its sources, its storage and the log, %s. It is safe to stop or kill the job, and to submit it again."
              .formatted(status.logPath()));
    }
    if (secondsSince(began) > timeoutSeconds) {
      String seconds = BigDecimal.valueOf(timeoutSeconds).stripTrailingZeros().toPlainString();
      String error = Objects.requireNonNullElse(status.error(), "");
      throw RunError.timeout(
          Cause.RUN_STATE,
          "Job %s is not there after %s s. It is %s. %s"
              .formatted(job, seconds, status.state(), error),
          "wait again, or for longer.");
    }
  }

  private static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }
}
