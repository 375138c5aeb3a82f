package io.hudijoin.operator;

import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.streaming.runtime.tasks.mailbox.MailboxProcessor;

/**
 * For its metric {@code mailboxLatencyMs}, Flink wakes two threads of each task every second, and
 * has no option for that. A job has several tasks for each table.
 */
public final class MailboxLatency {
  private static final int SAMPLE_EVERY_MILLIS = 30_000;

  private MailboxLatency() {}

  /** To be called on the task's own thread. */
  public static void sampleSeldom(StreamTask<?, ?> task) throws IllegalAccessException {
    var mailbox = (MailboxProcessor) FieldUtils.readField(task, "mailboxProcessor", true);
    mailbox.getMailboxMetricsControl().setLatencyMeasurementInterval(SAMPLE_EVERY_MILLIS);
  }
}
