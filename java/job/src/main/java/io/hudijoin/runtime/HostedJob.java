package io.hudijoin.runtime;

import io.hudijoin.deployment.JobRecord;
import io.hudijoin.error.Refusal;
import io.hudijoin.status.RunState;
import io.hudijoin.storage.Location;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One Flink job of a run, which has another each time that it plans again. */
public interface HostedJob {
  RunState state();

  /** Why it has failed or last restarted, or null. */
  Throwable failure();

  /** The first that it has met and no restart gets past. It is cheap to ask often. */
  Optional<Refusal> refusal();

  CompletableFuture<?> checkpoint();

  /** Completes when the job has ended. */
  CompletableFuture<?> stopWithSavepoint(Location folder);

  /** Completes when the job has ended. */
  CompletableFuture<?> cancel();

  /** Ends it for a reason that nothing cures. */
  void fail(Throwable cause);

  /** Returns once it can change neither the record nor a table. */
  void halt();

  /** Starts the job that follows a halt. Empty if that one has a host of its own. */
  Optional<HostedJob> next(JobRecord record) throws IOException;
}
