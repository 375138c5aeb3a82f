package io.hudijoin.runtime;

import java.util.concurrent.CompletableFuture;

/**
 * Asks for checkpoints during a wait, so that a short one does not take a commit interval for each
 * step. A long wait asks ever less often.
 */
final class Hurry {
  private static final long LEAST_PAUSE_NANOS = 100_000_000;
  private static final int PAUSES_PER_WAIT = 5;

  private final long startedAt = System.nanoTime();
  private CompletableFuture<Long> askAgainAt = CompletableFuture.completedFuture(startedAt);

  /** It does nothing if it is too early to ask again. */
  void ask(RunHandle run) {
    if (askAgainAt.isDone() && System.nanoTime() - askAgainAt.join() >= 0) {
      // A checkpoint that fails is as good a reason to ask again as one that was too early.
      askAgainAt = run.hurry().handle((path, failure) -> afterAPause());
    }
  }

  private long afterAPause() {
    long now = System.nanoTime();
    return now + Math.max(LEAST_PAUSE_NANOS, (now - startedAt) / PAUSES_PER_WAIT);
  }
}
