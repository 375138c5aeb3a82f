package io.hudijoin.runtime;

import io.hudijoin.status.JobMonitor;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import java.util.concurrent.CompletableFuture;

/** What the control plane asks of a run. Each kind of run has it as a {@link Healer}. */
public interface JobHost {
  RunState state();

  /** Why the job has failed or last restarted, or null. */
  Throwable failure();

  JobMonitor monitor();

  CompletableFuture<?> checkpoint();

  /** Completes when the job has ended. */
  CompletableFuture<?> stopWithSavepoint(Location folder);

  /** Completes when the job has ended. */
  CompletableFuture<?> cancel();

  /**
   * Follows a stop, however that went: ends what is left of the job, and has {@link
   * JobControl#close} called.
   *
   * @param hung whether the stop has timed out, so that the tasks are not worth waiting for
   */
  void dispose(boolean hung);

  /** Refuses if the record has gone to another run, in a process that has no fence to do that. */
  default void requireRecord() {}
}
