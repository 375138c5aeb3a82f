package io.hudijoin.sink.hudi;

import io.hudijoin.progress.Effort;
import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Takes the place of Flink's timeout for a checkpoint, which a large transaction would run into at
 * every attempt. It counts only the time in which no task is seen to work.
 */
public final class CheckpointWatch implements AutoCloseable {
  private static final int LOOKS_PER_LIMIT = 10;
  private static final long NONE = 0;

  /** {@code store} has the {@link Effort} of the job's tasks. */
  public record Limit(Duration still, ProgressStore store) implements Serializable {}

  private final Limit limit;
  private final Consumer<Throwable> fail;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("hudijoin-checkpoints"));
  private volatile long pending = NONE;
  private long watched = NONE;
  private ProgressEntry effort;
  private int stillLooks;

  CheckpointWatch(Limit limit, Consumer<Throwable> fail) {
    this.limit = limit;
    this.fail = fail;
    long pause = Math.max(1, limit.still.toMillis() / LOOKS_PER_LIMIT);
    timer.scheduleWithFixedDelay(this::look, pause, pause, TimeUnit.MILLISECONDS);
  }

  void begun(long checkpoint) {
    pending = checkpoint;
  }

  /** It is complete, or has been given up. The news may come after the next has begun. */
  void ended(long checkpoint) {
    pending = checkpoint >= pending ? NONE : pending;
  }

  private void look() {
    long checkpoint = pending;
    ProgressEntry now = checkpoint == NONE ? effort : effortNow();
    boolean still = checkpoint != NONE && checkpoint == watched && Objects.equals(now, effort);
    stillLooks = still ? stillLooks + 1 : 0;
    watched = checkpoint;
    effort = now;
    if (stillLooks == LOOKS_PER_LIMIT) {
      String text = "Checkpoint %d has stood still for %d s";
      fail.accept(new TimeoutException(text.formatted(checkpoint, limit.still.toSeconds())));
    }
  }

  private ProgressEntry effortNow() {
    try {
      return limit.store.read(Effort.ID);
    } catch (UncheckedIOException storageIsAway) {
      return effort;
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
