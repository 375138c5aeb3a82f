package io.hudijoin.hudi;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The times on the timelines that this process writes. Hudi orders rows by them, so they must rise
 * even if the machine's clock is set back. Until that clock is ahead again they rise by a
 * millisecond each. One serves all tables, because Hudi waits for each time to pass the last.
 */
public final class TimelineClock {
  private static final AtomicLong LAST = new AtomicLong();

  private TimelineClock() {}

  public static long next(long machineMillis) {
    return LAST.updateAndGet(last -> Math.max(last + 1, machineMillis));
  }

  /** All times from now on are later than this one. */
  static void pass(long millis) {
    LAST.accumulateAndGet(millis, Math::max);
  }
}
