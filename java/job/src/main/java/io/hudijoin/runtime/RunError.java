package io.hudijoin.runtime;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.status.Failure;

/** Tells the caller of a wait, a stop or a verify what has become of the run. */
public final class RunError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Failure failure;
  private final boolean timeout;

  RunError(Failure failure) {
    this(failure, false);
  }

  private RunError(Failure failure, boolean timeout) {
    super(failure.message());
    this.failure = failure;
    this.timeout = timeout;
  }

  /** A wait has been given up, and the run goes on. */
  static RunError timeout(Cause cause, String found, String fix) {
    return new RunError(Failure.of(new Refusal(cause, found, fix)), true);
  }

  public Failure failure() {
    return failure;
  }

  public boolean isTimeout() {
    return timeout;
  }
}
