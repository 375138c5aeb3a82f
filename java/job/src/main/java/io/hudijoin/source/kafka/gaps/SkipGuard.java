package io.hudijoin.source.kafka.gaps;

import io.hudijoin.error.Refusal;
import io.hudijoin.plan.Node;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.kafka.Received;
import io.hudijoin.source.kafka.TopicClient;
import io.hudijoin.source.kafka.TopicStart;
import io.hudijoin.source.kafka.versions.PartitionHistory;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Watches the offsets that a task's partitions skip, so that no checkpoint passes a tombstone which
 * {@link Compaction} may have dropped. It asks Kafka only when the task is that far behind.
 */
public final class SkipGuard implements Serializable {
  private final Node.KafkaScan scan;
  private final String properties;
  private final TopicStart start;
  private final ProgressStore store;
  private transient Map<Integer, Long> saved;
  private transient Map<Integer, Reading> partitions;

  /** One partition, since the task was started. */
  private static final class Reading {
    private final long first;
    private long next;
    private long records;
    private long wholeAt;

    /** Around all that was skipped since the last checkpoint. Equal if nothing was. */
    private long from;

    private long to;

    Reading(long first) {
      this.first = first;
      next = first;
    }
  }

  public SkipGuard(Node.KafkaScan scan, String properties, TopicStart start, ProgressStore store) {
    this.scan = scan;
    this.properties = properties;
    this.start = start;
    this.store = store;
  }

  /** State of format 1 has no histories, and the progress store can be a checkpoint behind them. */
  public void open(Map<Integer, PartitionHistory> histories) {
    partitions = new HashMap<>();
    saved = new HashMap<>(store.read(scan.source()).offsets());
    histories.forEach((partition, history) -> saved.put(partition, history.offset + 1));
  }

  public void reach(Received record) {
    Reading reading =
        partitions.computeIfAbsent(
            record.partition(),
            number -> new Reading(saved.getOrDefault(number, start.of(number))));
    if (record.offset() > reading.next) {
      reading.from = reading.from == reading.to ? reading.next : reading.from;
      reading.to = record.offset();
    }
    reading.next = record.offset() + 1;
    reading.records++;
  }

  /** Ahead of each checkpoint. */
  public void requireNoDeleteLost() throws IOException {
    if (partitions.values().stream().allMatch(reading -> reading.from == reading.to)) {
      return;
    }
    Compaction compaction = Compaction.read(store, scan.source());
    Gaps gaps = new Gaps(store, scan.source());
    for (int partition : partitions.keySet()) {
      Reading reading = partitions.get(partition);
      long now = System.currentTimeMillis();
      if (reading.from < reading.to
          && compaction.expires(reading.wholeAt, now)
          && compaction.isOverdue(partition, reading.from, now)) {
        long from = gaps.after(partition, reading.from);
        if (from < reading.to && compaction.isOverdue(partition, from, now)) {
          long missing = firstLost(partition, from, reading, compaction);
          if (missing < reading.to) {
            throw compaction.refusal(scan.topic().topic(), partition, missing);
          }
        }
      }
      reading.from = reading.to;
    }
  }

  /** A broker that does not answer is a reason to start again from the last checkpoint. */
  private long firstLost(int partition, long from, Reading reading, Compaction compaction)
      throws IOException {
    try (TopicClient client = new TopicClient(scan, properties)) {
      long missing = compaction.firstLost(client, partition, from, reading.to);
      return missing == reading.to || isStillWhole(client, partition, reading)
          ? reading.to
          : missing;
    } catch (Refusal unanswered) {
      throw new IOException(unanswered.found());
    }
  }

  /**
   * A tombstone goes only after its key's earlier records. So a first load has lost none while
   * Kafka holds every record that it has read, however long it takes.
   */
  private boolean isStillWhole(TopicClient client, int partition, Reading reading) {
    if (reading.first != start.of(partition)) {
      return false;
    }
    long asked = System.currentTimeMillis();
    AtomicLong left = new AtomicLong();
    long first = Math.max(reading.first, client.beginnings().get(partition));
    client.read(partition, first, reading.next, record -> left.incrementAndGet());
    if (left.get() < reading.records) {
      return false;
    }
    reading.wholeAt = asked;
    return true;
  }
}
