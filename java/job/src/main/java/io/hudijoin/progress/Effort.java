package io.hudijoin.progress;

import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.metrics.TimerGauge;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.flink.util.function.ThrowingRunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the store when a task works without a break. Such a task can hold a checkpoint up for
 * minutes, and the job then looks like one that hangs.
 */
public final class Effort implements AutoCloseable {
  /** The entry that changes about once a second while any watched task does so. */
  public static final String ID = ProgressStore.live("effort");

  private static final Logger LOG = LoggerFactory.getLogger(Effort.class);
  private static final long LOOK_NANOS = 1_000_000_000;

  /** One thread for all tasks, which ends with the last of them. */
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, new ExecutorThreadFactory("hudijoin-effort"));

  static {
    TIMER.setRemoveOnCancelPolicy(true);
    TIMER.setKeepAliveTime(2, TimeUnit.SECONDS);
    TIMER.allowCoreThreadTimeOut(true);
  }

  private final ProgressStore store;
  private final TimerGauge idle;
  private final Pulse pulse = new Pulse();
  private final Future<?> looks;
  private long idleMillis = -1;
  private volatile boolean waiting;

  Effort(TimerGauge idle, ProgressStore store) {
    this.store = store;
    this.idle = idle;
    // All at one moment, so that the thread wakes once for them.
    long first = Math.floorMod(-System.nanoTime(), LOOK_NANOS);
    looks = TIMER.scheduleAtFixedRate(this::look, first, LOOK_NANOS, TimeUnit.NANOSECONDS);
  }

  /** To be called on the task's own thread. */
  public static Effort watch(Environment task, ProgressStore store) {
    return new Effort(task.getMetricGroup().getIOMetricGroup().getIdleTimeMsPerSecond(), store);
  }

  /** For a task that knows by itself that it is making headway. */
  public static void note(ProgressStore store) {
    store.post(ID, new ProgressEntry(0, System.nanoTime(), Map.of()));
  }

  /** For a wait that polls, and would thus pass for work. */
  public <E extends Exception> void pauseFor(ThrowingRunnable<E> wait) throws E {
    waiting = true;
    try {
      wait.run();
    } finally {
      waiting = false;
    }
  }

  @Override
  public void close() {
    looks.cancel(false);
  }

  private void look() {
    long before = idleMillis;
    idleMillis = waiting || idle.isMeasuring() ? -1 : idle.getAccumulatedCount();
    if (idleMillis >= 0 && pulse.stillMillis() == 0 && idleMillis == before) {
      try {
        note(store);
      } catch (RuntimeException e) {
        // The timer would end at an exception, and the next entry may well be written.
        LOG.warn("Cannot post to {}: {}", store.folder(), e.toString());
      }
    }
  }
}
