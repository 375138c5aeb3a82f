package io.hudijoin.source.kafka.gaps;

import io.hudijoin.plan.Node.KafkaScan;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.kafka.TopicClient;
import io.hudijoin.source.kafka.TopicStart;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Keeps a source's {@link Gaps} and {@link Compaction} current from outside the job, so that a
 * later run can tell whether Kafka has deleted anything that the source still needed.
 */
public final class LossWatch implements AutoCloseable {
  private static final long SETTINGS_MILLIS = 60_000;

  private final String id;
  private final String topic;
  private final TopicClient client;
  private final TopicStart start;
  private final ProgressStore progress;
  private final Gaps gaps;
  private volatile List<Gaps.Gap> noted = List.of();
  private volatile long settingsAsked;
  private boolean closed;

  public LossWatch(KafkaScan scan, TopicClient client, TopicStart start, ProgressStore progress) {
    id = scan.source();
    topic = scan.topic().topic();
    this.client = client;
    this.start = start;
    this.progress = progress;
    gaps = new Gaps(progress, id);
  }

  /** The first offset of a partition that may hold a record which the source has not read. */
  public long next(int partition) {
    return gaps.after(partition, read().getOrDefault(partition, start.of(partition)));
  }

  /** The same for each partition that the source has read from. */
  public Map<Integer, Long> read() {
    Map<Integer, Long> read = new HashMap<>(progress.read(id).offsets());
    read.replaceAll(gaps::after);
    return read;
  }

  /**
   * Refuses a topic whose compaction may have dropped a delete that the source has not read.
   *
   * @param caughtUp when the source last had all, which is all that a record of format 1 tells
   */
  public Compaction requireDeletes(long retention, long caughtUp) {
    Map<Integer, Long> ends = client.endOffsets();
    Map<Integer, Long> read = read();
    Map<Integer, Long> reached = new HashMap<>(start.offsets());
    reached.putAll(read);
    Compaction known = Compaction.read(progress, id);
    Compaction compaction =
        known.ends().isEmpty()
            ? Compaction.since(caughtUp, reached, retention)
            : known.keepingAtMost(retention);
    read.forEach(
        (partition, from) -> {
          long missing = compaction.firstLost(client, partition, from, ends.get(partition));
          if (missing < ends.get(partition)) {
            throw compaction.refusal(topic, partition, missing);
          }
        });
    return compaction;
  }

  /** Notes what the client found at the ends of the partitions, when it was asked at that time. */
  public void noteTails(long asked) {
    List<Gaps.Gap> tails = client.tails();
    noteGaps(tails);
    noteEnds(asked, tails.stream().collect(Collectors.toMap(Gaps.Gap::partition, Gaps.Gap::to)));
  }

  public void noteStop(Map<Integer, Long> read) {
    noteGaps(client.gapsAt(read));
    settingsAsked = 0;
    noteEnds(System.currentTimeMillis(), client.endOffsets());
  }

  /** Nothing is noted once the record may be another run's. */
  @Override
  public synchronized void close() {
    closed = true;
  }

  private void noteEnds(long asked, Map<Integer, Long> ends) {
    Long retention = null;
    if (asked - settingsAsked >= SETTINGS_MILLIS) {
      retention = client.tombstoneMillis();
      settingsAsked = asked;
    }
    synchronized (this) {
      Compaction known = Compaction.read(progress, id);
      if (!closed && !known.ends().isEmpty()) {
        known
            .keeping(retention == null ? known.retention() : retention)
            .seeing(asked, ends, progress.read(id).offsets())
            .post(progress, id);
      }
    }
  }

  private void noteGaps(List<Gaps.Gap> found) {
    List<Gaps.Gap> seen = found.stream().filter(gap -> gap.from() < gap.to()).toList();
    if (seen.equals(noted)) {
      return;
    }
    Compaction compaction = Compaction.read(progress, id);
    List<Gaps.Gap> harmless = seen.stream().filter(gap -> heldNoDelete(gap, compaction)).toList();
    synchronized (this) {
      if (!closed) {
        gaps.note(harmless);
        noted = seen;
      }
    }
  }

  private boolean heldNoDelete(Gaps.Gap gap, Compaction compaction) {
    return !compaction.isOverdue(gap.partition(), gap.from(), System.currentTimeMillis())
        || client.firstMissing(gap.partition(), gap.from(), gap.to()) == gap.to();
  }
}
