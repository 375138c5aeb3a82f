package io.hudijoin.source.kafka.gaps;

import io.hudijoin.progress.ProgressEntry;
import io.hudijoin.progress.ProgressStore;
import java.io.Serializable;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The runs of offsets, ahead of a source, that were seen to hold no record: the markers of
 * transactions, and what was aborted. Once Kafka has deleted them they cannot be told from lost
 * records, so they are noted while they are there.
 */
public record Gaps(ProgressStore store, String source) implements Serializable {
  private static final String ID = ":gaps";

  /** A job that is far behind would have one for each look at the topic's end. */
  private static final int MOST_A_PARTITION = 16;

  /** The offsets of a partition from one up to, and without, another. */
  public record Gap(int partition, long from, long to) {
    private static Gap of(Map.Entry<String, Long> noted) {
      String[] name = noted.getKey().split(":");
      return new Gap(Integer.parseInt(name[0]), Long.parseLong(name[1]), noted.getValue());
    }
  }

  /** The first offset from this one on that may hold a record. */
  public long after(int partition, long offset) {
    long next = offset;
    for (Gap gap : noted()) {
      if (gap.partition == partition && gap.from <= next) {
        next = Math.max(next, gap.to);
      }
    }
    return next;
  }

  /** Also forgets those that the source has passed. */
  public void note(Collection<Gap> seen) {
    Map<Integer, Long> read = store.read(source).offsets();
    List<Gap> known = noted();
    Map<Integer, Integer> kept = new HashMap<>();
    Map<String, Long> all = new HashMap<>();
    for (Gap gap : Stream.concat(seen.stream(), known.stream()).distinct().toList()) {
      if (gap.to > read.getOrDefault(gap.partition, 0L)
          && kept.merge(gap.partition, 1, Integer::sum) <= MOST_A_PARTITION) {
        all.merge(gap.partition + ":" + gap.from, gap.to, Math::max);
      }
    }
    if (!all.equals(store.read(source + ID).counts())) {
      store.post(source + ID, new ProgressEntry(0, 0, all));
    }
  }

  /** In the order of their offsets. */
  private List<Gap> noted() {
    return store.read(source + ID).counts().entrySet().stream()
        .map(Gap::of)
        .sorted(Comparator.comparingLong(Gap::from))
        .toList();
  }
}
