package io.hudijoin.runtime;

import io.hudijoin.progress.CatchUp;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * One wait for a run to catch up. It asks for checkpoints, so that a short wait does not take one
 * commit interval for each table on the way. A long wait asks ever less often.
 */
final class CatchUpWait implements BooleanSupplier {
  private static final long LEAST_PAUSE_NANOS = 100_000_000;
  private static final int PAUSES_PER_WAIT = 5;

  private final CatchUp catchUp;
  private final Supplier<CompletableFuture<?>> checkpoint;
  private final long startedAt = System.nanoTime();
  private CompletableFuture<Long> askAgainAt = CompletableFuture.completedFuture(startedAt);

  CatchUpWait(CatchUp catchUp, Supplier<CompletableFuture<?>> checkpoint) {
    this.catchUp = catchUp;
    this.checkpoint = checkpoint;
  }

  @Override
  public boolean getAsBoolean() {
    if (catchUp.poll()) {
      return true;
    }
    if (askAgainAt.isDone() && System.nanoTime() - askAgainAt.join() >= 0) {
      // A checkpoint that fails is as good a reason to ask again as one that was too early.
      askAgainAt = checkpoint.get().handle((path, failure) -> afterAPause());
    }
    return false;
  }

  private long afterAPause() {
    long now = System.nanoTime();
    return now + Math.max(LEAST_PAUSE_NANOS, (now - startedAt) / PAUSES_PER_WAIT);
  }
}
