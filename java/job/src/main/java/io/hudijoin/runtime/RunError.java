package io.hudijoin.runtime;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Failure;

/** Tells the caller of a wait, a stop or a verify what has become of the run. */
public final class RunError extends RuntimeException {
  private final Failure failure;
  private boolean timeout;

  RunError(Failure failure) {
    super(failure.message());
    this.failure = failure;
  }

  /** A wait has been given up, and the run goes on. */
  static RunError timeout(Cause cause, String found, String fix) {
    RunError error = new RunError(Failure.of(cause.refusal(found, fix)));
    error.timeout = true;
    return error;
  }

  public Failure failure() {
    return failure;
  }

  public boolean isTimeout() {
    return timeout;
  }
}
