package io.hudijoin.source.kafka.gaps;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.kafka.TopicClient;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Tells when compaction may have dropped a tombstone that a source has not read. Kafka keeps one
 * for delete.retention.ms from the pass that removes its key's earlier records. That pass matters
 * only if it came after the source's first read, and it cannot come before the tombstone is
 * written. So it is enough to know where the partitions ended at some times, which the progress
 * store holds.
 *
 * @param retention the topic's delete.retention.ms, or {@link #FOREVER} if it does not compact
 * @param ends by time, the offset of each partition from which on tombstones count as written later
 */
public record Compaction(long retention, NavigableMap<Long, Map<Integer, Long>> ends) {
  public static final long FOREVER = Long.MAX_VALUE;

  /** To a user who may not ask for the topic's settings. It counts as Kafka's default. */
  public static final long UNTOLD = -1;

  private static final long KAFKAS_DEFAULT = 86_400_000;
  private static final int MOST_TIMES = 24;

  /** Of a source that held all before these offsets at a time, or had read nothing yet. */
  public static Compaction since(long millis, Map<Integer, Long> offsets, long retention) {
    return new Compaction(retention, new TreeMap<>(Map.of(millis, offsets)));
  }

  /** Its {@code ends} are empty if none have been posted. */
  public static Compaction read(ProgressStore store, String source) {
    return Json.read(store.file(source + ":compaction"), Compaction.class)
        .orElse(new Compaction(FOREVER, new TreeMap<>()));
  }

  public void post(ProgressStore store, String source) {
    Json.write(store.file(source + ":compaction"), this);
  }

  public Compaction keeping(long millis) {
    return new Compaction(millis, ends);
  }

  /** After a stop, in which the setting may have been raised only after a loss. */
  Compaction keepingAtMost(long millis) {
    boolean bothTold = retention != UNTOLD && millis != UNTOLD;
    return keeping(bothTold ? Math.min(retention, millis) : Math.max(retention, millis));
  }

  /** Whether a tombstone that was written at one time can be gone at another. */
  boolean expires(long written, long now) {
    return now - written >= (retention == UNTOLD ? KAFKAS_DEFAULT : retention);
  }

  /**
   * With one more look at the topic, and without the times that a source at {@code read} is past.
   */
  Compaction seeing(long millis, Map<Integer, Long> offsets, Map<Integer, Long> read) {
    NavigableMap<Long, Map<Integer, Long>> next = new TreeMap<>(ends);
    next.values().removeIf(offsets::equals);
    next.put(millis, offsets);
    Compaction seen = new Compaction(retention, next);
    offsets.keySet().stream()
        .mapToLong(partition -> seen.heldAt(partition, read.getOrDefault(partition, 0L)))
        .min()
        .ifPresent(needed -> next.headMap(needed).clear());
    if (next.size() > MOST_TIMES) {
      // The older two times are, the further apart they may be.
      List<Long> times = List.copyOf(next.keySet());
      IntStream.range(1, times.size() - 1)
          .boxed()
          .min(
              Comparator.comparingDouble(
                  i -> (times.get(i + 1) - times.get(i - 1)) / (1.0 + millis - times.get(i))))
          .ifPresent(i -> next.remove(times.get(i)));
    }
    return seen;
  }

  /** Whether a tombstone at this offset or a later one can be gone by now. */
  boolean isOverdue(int partition, long offset, long now) {
    return expires(heldAt(partition, offset), now);
  }

  /**
   * The first offset in a range that Kafka no longer has and that may have been a delete, or else
   * {@code to}.
   */
  long firstLost(TopicClient client, int partition, long from, long to) {
    if (!isOverdue(partition, from, System.currentTimeMillis())) {
      return to;
    }
    long missing = client.firstMissing(partition, from, to);
    return isOverdue(partition, missing, System.currentTimeMillis()) ? missing : to;
  }

  public Refusal refusal(String topic, int partition, long missing) {
    long held = heldAt(partition, missing);
    String kept = retention == UNTOLD ? "a day by default" : retention + " ms";
    String since = held > 0 ? "since " + Instant.ofEpochMilli(held) : "for an unknown time";
    String found =
        ("Compaction has removed offset %d of partition %d of the topic %s before the job read"
                + " it, and it may have been a delete. Kafka keeps tombstones for %s"
                + " (delete.retention.ms), and the job has been stopped or behind %s.")
            .formatted(missing, partition, topic, kept, since);
    String fix =
        retention == UNTOLD
            ? "if the topic keeps them for longer, let the job's user see that with the"
                + " right DescribeConfigs. If not, "
            : "raise delete.retention.ms above the job's longest stop, and ";
    return Cause.HISTORY_LOST.refusal(found, fix + Refusal.START_OVER).about(topic);
  }

  /** The last time at which a partition is known to have ended by an offset, or else 0. */
  private long heldAt(int partition, long offset) {
    return ends.descendingKeySet().stream()
        .filter(millis -> ends.get(millis).getOrDefault(partition, 0L) <= offset)
        .findFirst()
        .orElse(0L);
  }
}
