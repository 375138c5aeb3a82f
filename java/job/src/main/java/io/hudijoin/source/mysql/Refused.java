package io.hudijoin.source.mysql;

import io.hudijoin.error.Refusal;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * What a reader is about to fail with, so that its enumerator can fail the job with it.
 *
 * <p>Flink keeps one cause for a task. An event that reaches the task while it closes is lost, and
 * that loss then becomes the cause. It can do so at every restart, and the job would never learn
 * that it needs another plan.
 */
record Refused(Refusal refusal) implements SourceEvent {}
