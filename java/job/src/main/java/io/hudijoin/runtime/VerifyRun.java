package io.hudijoin.runtime;

import io.hudijoin.deployment.Deployment;
import io.hudijoin.deployment.PlanSummary;
import io.hudijoin.deployment.Reload;
import io.hudijoin.deployment.TableAction;
import io.hudijoin.description.JobDescription;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Refusal;
import io.hudijoin.status.RunReport;
import io.hudijoin.status.RunState;
import io.hudijoin.status.Status;
import io.hudijoin.storage.Location;
import io.hudijoin.verify.Finding;
import io.hudijoin.verify.Verifier;
import io.hudijoin.verify.VerifyProgress;
import io.hudijoin.verify.tap.Watch;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/**
 * One verify of a deployed job, on a thread of its own. A stopped job whose tables differ may only
 * be behind, so it is resumed for the while.
 */
public final class VerifyRun {
  private static final long RENEWAL_NANOS = 10_000_000_000L;
  private static final long POLL_NANOS = 100_000_000;
  private static final int ASKS_PER_WAIT = 10;

  private final JobDescription job;
  private final Verifier verifier;
  private final Callable<Run> resume;
  private final RemoteControl control;
  private final FutureTask<Verifier.Result> task;

  /** Null between comparisons, when {@link #waitingFor} is the step. */
  private volatile VerifyProgress progress;

  private volatile String waitingFor = "Starting";
  private volatile boolean cancelled;
  private volatile Deployment compared;
  private boolean isTheDeployedJob;
  private long renewAt = System.nanoTime();
  private long waitingSince = System.nanoTime();
  private long askedAt = System.nanoTime();

  /** {@code resume} starts the job as it is. */
  public VerifyRun(Verifier verifier, Callable<Run> resume) {
    job = verifier.job();
    this.verifier = verifier;
    this.resume = resume;
    control = new RemoteControl(job.name(), new Location(job.state()), null);
    task = new FutureTask<>(this::run);
    new Thread(task, "verify " + job.name()).start();
  }

  /**
   * Waits a moment, and gives the step under way, or nothing at the end. It must be called until
   * then: the job's taps stop without it, and it asks for the checkpoints that the work waits for.
   */
  public Optional<VerifyProgress.Reading> next() {
    LockSupport.parkNanos(POLL_NANOS);
    VerifyProgress comparison = progress;
    if (task.isDone()) {
      return Optional.empty();
    } else if (comparison == null) {
      return Optional.of(new VerifyProgress.Reading(waitingFor, 0, false));
    }
    long now = System.nanoTime();
    if (now - renewAt >= 0) {
      renewAt = now + RENEWAL_NANOS;
      Watch.renew(Watch.home(new Location(job.state())));
    }
    VerifyProgress.Reading reading = comparison.read();
    if (reading.waiting()) {
      requireAlive();
      if (isPlannedAgain()) {
        comparison.cancel();
      }
      // A long wait asks ever less often.
      if (now - askedAt >= (now - waitingSince) / ASKS_PER_WAIT) {
        control.hurry();
        askedAt = now;
      }
    } else {
      waitingSince = now;
    }
    return Optional.of(reading);
  }

  public Verifier.Result result() throws InterruptedException, ExecutionException {
    return task.get();
  }

  /**
   * Returns when it has cleared its files away, freed its lock and stopped a job that it resumed.
   */
  public void cancel() {
    cancelled = true;
    while (!task.isDone()) {
      Optional.ofNullable(progress).ifPresent(VerifyProgress::cancel);
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  private Verifier.Result run() throws Exception {
    if (!control.report().state().hasEnded()) {
      return compare(true);
    }
    Verifier.Result found = compare(false);
    List<String> differing =
        found.tables().stream().filter(table -> !table.agrees()).map(Finding::name).toList();
    if (differing.isEmpty()) {
      return found;
    } else if (!control.report().state().hasEnded()) {
      return compare(true);
    }
    waitingFor = "Resuming the job, which may only be behind";
    Run resumed = resume(differing);
    try {
      return compare(true);
    } finally {
      resumed.handle().stop();
    }
  }

  /** Leaves the paused tables paused, and loads none again. */
  public static Reload asDeployed(String record) {
    return Reload.NONE.with(Map.of(), Deployment.read(new Location(record)).paused());
  }

  /** Only as it is: a backfill or a rebuild is for its author to start. */
  private Run resume(List<String> differing) throws Exception {
    try {
      for (PlanSummary.Table table :
          PlanSummary.of(job, asDeployed(job.state())).tables().values()) {
        if (table.action() != TableAction.Action.RESUME
            && table.action() != TableAction.Action.PAUSE) {
          String reason = Objects.requireNonNullElse(table.reason(), "");
          throw Cause.JOB_CHANGED
              .refusal(
                  "Table %s would not simply resume. %s".formatted(table.name(), reason).strip(),
                  "submit the job first. `hudijoin plan` tells what that would do.")
              .about(table.name());
        }
      }
      return resume.call();
    } catch (Refusal refusal) {
      String why =
          "Job %s is stopped, and behind or wrong in %s. It must run to tell which, and cannot.\n"
              .formatted(job.name(), String.join(", ", differing));
      throw new RunError(Failure.of(refusal).after(why));
    }
  }

  /** A job that heals meanwhile has other sources, so the comparison starts over. */
  private Verifier.Result compare(boolean live) throws Exception {
    while (true) {
      try {
        return compareOnce(live);
      } catch (CancellationException | Refusal e) {
        if (cancelled || !isPlannedAgain()) {
          throw e;
        }
      }
    }
  }

  private boolean isPlannedAgain() {
    return !Deployment.read(new Location(job.state())).equals(compared);
  }

  private Verifier.Result compareOnce(boolean live) throws Exception {
    while (live && !cancelled && requireAlive() != RunState.RUNNING) {
      waitingFor = "Waiting for the job to run";
      LockSupport.parkNanos(POLL_NANOS);
    }
    if (cancelled) {
      throw new CancellationException();
    }
    compared = Deployment.read(new Location(job.state()));
    // Only at first, since a running job can gain tables by itself.
    if (!isTheDeployedJob) {
      verifier.requireSame(compared.description());
      isTheDeployedJob = true;
    }

    VerifyProgress comparison = new VerifyProgress();
    progress = comparison;
    try {
      return verifier.compare(live, comparison);
    } finally {
      waitingFor = comparison.read().step();
      progress = null;
    }
  }

  private RunState requireAlive() {
    RunReport report = control.report();
    boolean stalled = report.status().activity() == Status.Activity.STALLED;
    if (!stalled && !report.state().hasEnded()) {
      return report.state();
    }
    String found =
        "Job %s has %s, so its tables cannot be compared."
            .formatted(job.name(), stalled ? "stalled" : report.state());
    throw report.failure() == null
        ? new Refusal(
            stalled ? Cause.STALLED : Cause.RUN_STATE,
            found,
            "look at `hudijoin status`, and run verify again.")
        : new RunError(report.failure().after(found + " "));
  }
}
