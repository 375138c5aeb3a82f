package io.debezium.connector.base;

import io.debezium.pipeline.DataChangeEvent;
import io.hudijoin.source.mysql.RowBatch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Takes the place of Debezium's class of this name, with the methods that Flink CDC calls. That one
 * spins through the last millisecond of each poll, and keeps the producer out meanwhile. Here a
 * batch of rows counts by its weight, which bounds the queue's memory.
 */
public final class ChangeEventQueue<T> {
  /** Flink CDC looks only between two polls whether it should stop. */
  private static final long IDLE_MILLIS = 100;

  private final ArrayDeque<T> events = new ArrayDeque<>();
  private final long lingerNanos;
  private final int batch;
  private final int capacity;
  private int weight;
  private RuntimeException failure;

  /** Flink CDC sets no limit in bytes, and this queue logs nothing. */
  public static final class Builder<T> {
    private Duration linger;
    private int batch;
    private int capacity;

    public Builder<T> pollInterval(Duration interval) {
      linger = interval;
      return this;
    }

    public Builder<T> maxBatchSize(int events) {
      batch = events;
      return this;
    }

    public Builder<T> maxQueueSize(int events) {
      capacity = events;
      return this;
    }

    public Builder<T> maxQueueSizeInBytes(long unused) {
      return this;
    }

    public Builder<T> loggingContextSupplier(Supplier<?> unused) {
      return this;
    }

    public ChangeEventQueue<T> build() {
      return new ChangeEventQueue<>(this);
    }
  }

  private ChangeEventQueue(Builder<T> given) {
    lingerNanos = given.linger.toNanos();
    capacity = given.capacity;
    batch = Math.min(given.batch, capacity);
  }

  public synchronized void enqueue(T event) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    while (weight >= capacity) {
      wait();
    }
    int before = weight;
    events.add(event);
    weight += weightOf(event);
    if (before == 0 || before < batch && weight >= batch) {
      notifyAll();
    }
  }

  /** Waits for an event, and then up to the poll interval for a full batch. It may be empty. */
  public synchronized List<T> poll() throws InterruptedException {
    if (events.isEmpty() && failure == null) {
      wait(IDLE_MILLIS);
    }
    if (!events.isEmpty() && weight < batch && failure == null) {
      TimeUnit.NANOSECONDS.timedWait(this, lingerNanos);
    }
    if (failure != null) {
      throw failure;
    }
    List<T> taken = new ArrayList<>();
    for (int left = Math.max(0, weight - batch); weight > left; ) {
      weight -= weightOf(events.peek());
      taken.add(events.remove());
    }
    notifyAll();
    return taken;
  }

  public synchronized void producerException(RuntimeException thrown) {
    failure = thrown;
    notifyAll();
  }

  private static int weightOf(Object event) {
    return event instanceof DataChangeEvent change && change.getRecord() instanceof RowBatch rows
        ? Math.max(1, rows.weight())
        : 1;
  }
}
