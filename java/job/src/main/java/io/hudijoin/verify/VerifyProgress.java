package io.hudijoin.verify;

import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** What the verifier's thread is doing, for another to show or to cancel. */
public final class VerifyProgress {
  private static final long POLL_NANOS = 20_000_000;

  /**
   * One look.
   *
   * @param rows how many the step has gone through
   * @param waiting whether it waits for a checkpoint of the job
   */
  public record Reading(String step, long rows, boolean waiting) {}

  private volatile String step = "Starting";
  private volatile long rows;
  private volatile boolean waiting;
  private volatile boolean cancelled;

  public Reading read() {
    return new Reading(step, rows, waiting);
  }

  public void cancel() {
    cancelled = true;
  }

  void begin(String next) {
    rows = 0;
    step = next;
  }

  /** One thread counts, so this need not be atomic. */
  void row() {
    requireWanted();
    rows++;
  }

  void await(BooleanSupplier condition) {
    waiting = true;
    while (!condition.getAsBoolean()) {
      requireWanted();
      LockSupport.parkNanos(POLL_NANOS);
    }
    waiting = false;
  }

  private void requireWanted() {
    if (cancelled) {
      throw new CancellationException();
    }
  }
}
