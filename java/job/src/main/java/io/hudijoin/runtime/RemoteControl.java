package io.hudijoin.runtime;

import io.hudijoin.codec.Json;
import io.hudijoin.deployment.JobRecord;
import io.hudijoin.deployment.JobRecord.ControlFiles;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;
import io.hudijoin.error.Refusal;
import io.hudijoin.progress.CheckpointRequest;
import io.hudijoin.status.RunReport;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import io.hudijoin.storage.fencing.JobLock;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Reaches a job's run from any process that can use its record, through the {@link ControlFiles}.
 *
 * @param stallMillis takes the place of the run's own limit, unless it is null
 */
public record RemoteControl(String job, Location record, Long stallMillis) implements RunHandle {
  private static final long POLL_NANOS = 50_000_000;
  private static final Duration USUAL_STOP_TIMEOUT = Duration.ofMinutes(15);

  private static final Failure KILLED =
      Failure.of(
          Cause.RUN_STATE.refusal(
              "Its process ended without saving. It was killed, or ran out of memory or disk.",
              "submit the job again; it resumes from its last checkpoint."));

  /** That of the run under way, or of the last. */
  @Override
  public RunReport report() {
    return usingRecord(this::judged);
  }

  /** It cannot tell when the checkpoint is complete, so its future is done at once. */
  @Override
  public CompletableFuture<?> hurry() {
    return usingRecord(
        () -> {
          CheckpointRequest.in(record).make();
          return CompletableFuture.completedFuture(null);
        });
  }

  @Override
  public void stop() {
    stop(USUAL_STOP_TIMEOUT, USUAL_STOP_TIMEOUT.toMinutes() + "m");
  }

  /**
   * Returns whether the job was running, and has now saved and stopped.
   *
   * @param typed the timeout as the user gave it
   */
  public boolean stop(Duration timeout, String typed) {
    return usingRecord(() -> JobLock.isHeld(record) && stopHolder(timeout, typed));
  }

  /** Whether a run has reported since the record was last taken. */
  public boolean hasReport() {
    return new ControlFiles(record).status().exists();
  }

  private RunReport judged() {
    // On both sides of the read, since a run may start or end meanwhile.
    boolean alive = JobLock.isHeld(record);
    RunReport report = published();
    alive = alive || JobLock.isHeld(record);
    if (report == null) {
      return RunReport.blank(alive ? RunState.STARTING : RunState.STOPPED);
    } else if (!alive && !report.state().hasEnded()) {
      return report.in(RunState.FAILED, KILLED);
    }
    return stallMillis == null ? report : Json.with(report, "stall_millis", stallMillis);
  }

  private boolean stopHolder(Duration timeout, String typed) {
    // A job that has failed holds its record for a moment longer.
    RunReport first = report();
    long began = System.nanoTime();
    while (JobLock.isHeld(record)) {
      // Again and again, since a run that is just starting clears the request.
      new ControlFiles(record).stop().write(new byte[0], false);
      if (System.nanoTime() - began > timeout.toNanos()) {
        throw Cause.RUN_STATE.refusal(
            "Job %s has been asked to stop, and is still running after %s.".formatted(job, typed),
            "wait longer, or kill its process; it resumes from its last checkpoint.");
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
    RunReport last = report();
    if (last.state() != RunState.FAILED) {
      return true;
    } else if (first.state() == RunState.FAILED
        && Objects.equals(first.failure(), last.failure())) {
      return false;
    }
    throw new RunError(last.failure().after("Job " + job + " has ended without a savepoint. "));
  }

  /** Null if there is none yet, or a crash of the machine has spoilt it. */
  private RunReport published() {
    String text = new ControlFiles(record).status().readText().orElse("");
    try {
      RunReport report = Json.parse(text, RunReport.class);
      if (report.format() <= RunReport.FORMAT) {
        return report;
      }
    } catch (UncheckedIOException spoilt) {
      return null;
    } catch (Refusal unknownField) {
      // That too is the mark of a later format.
    }
    throw Refusal.laterFormat("The status of job " + job);
  }

  private <T> T usingRecord(Supplier<T> step) {
    try {
      if (!JobLock.wasEverTaken(record)) {
        throw Cause.RUN_STATE.refusal(
            "Job %s has not been submitted: there is no record at %s.".formatted(job, record),
            "submit it. If its paths are relative, run this in the folder that submit ran in.");
      }
      return step.get();
    } catch (UncheckedIOException e) {
      throw record.isLocal()
          ? Cause.STORAGE.refusal(
              "The record of job %s cannot be used: %s".formatted(job, e.getMessage()),
              "run this as the user who submitted the job, and check the free space.")
          : JobRecord.unusable(e);
    }
  }
}
