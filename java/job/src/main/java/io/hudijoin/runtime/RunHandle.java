package io.hudijoin.runtime;

import io.hudijoin.status.RunReport;
import java.util.concurrent.CompletableFuture;

/**
 * A hold on a run: {@link JobControl} in the process that hosts it, {@link RemoteControl} in any
 * other.
 */
public interface RunHandle {
  RunReport report();

  /** The same, but its figures may be a second old. */
  default RunReport recentReport() {
    return report();
  }

  /** Asks for a checkpoint ahead of its time, and for another try at a catalog that is behind. */
  CompletableFuture<?> hurry();

  /** Has the run save and stop, and returns when it has. Fails if it ends without a savepoint. */
  void stop();
}
