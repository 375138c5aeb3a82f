package io.hudijoin.runtime.embedded;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.core.execution.JobStatusChangedListener;
import org.apache.flink.core.execution.JobStatusChangedListenerFactory;

/**
 * Counts how often the status of any job in this process has changed. While the count stands, a job
 * that was running still is, and Flink need not be asked. Flink makes this class by its name.
 */
public final class JobTransitions implements JobStatusChangedListenerFactory {
  private static final AtomicLong COUNT = new AtomicLong();

  static long count() {
    return COUNT.get();
  }

  @Override
  public JobStatusChangedListener createListener(Context context) {
    return event -> COUNT.incrementAndGet();
  }
}
