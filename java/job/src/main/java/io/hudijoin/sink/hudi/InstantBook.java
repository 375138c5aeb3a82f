package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.Timeline;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Gives all writers of a table one instant for what they write after a checkpoint, and instants
 * rise with the checkpoints, since log files merge in that order.
 *
 * <p>A time is reserved before the checkpoint's barrier sets out, and goes on the timeline only
 * when a writer asks for it. So an idle table gets no commits. A book serves one attempt of the
 * writers: the next attempt's must be new, or its files would mix with those of the one that died.
 */
final class InstantBook {
  private final Timeline timeline;
  private final NavigableMap<Long, Reserved> reserved = new TreeMap<>();
  private final Set<String> opened = new HashSet<>();

  /**
   * For the base files that the writers merge at a checkpoint, and for what they write after it.
   */
  private record Reserved(String compaction, String write) {}

  InstantBook(Timeline timeline) {
    this.timeline = timeline;
    timeline.keepTimeRising(System.currentTimeMillis());
    reserve(Long.MIN_VALUE);
  }

  /** Gives an instant that is open already, until the next is reserved. */
  void startWith(String instant) {
    reserved.put(Long.MIN_VALUE, new Reserved(instant, instant));
    opened.add(instant);
  }

  void reserve(long checkpoint) {
    reserved.put(checkpoint, new Reserved(timeline.newInstant(), timeline.newInstant()));
  }

  /** The open instant for a writer that has passed, or was restored from, this checkpoint. */
  String instantAfter(long checkpoint) {
    return open(reserved.floorEntry(checkpoint).getValue().write, timeline::open);
  }

  /** It lies between the writes before this checkpoint and those after it. */
  String compactionAt(long checkpoint) {
    return open(reserved.floorEntry(checkpoint).getValue().compaction, timeline::openCompaction);
  }

  private String open(String instant, Consumer<String> opener) {
    if (!opened.contains(instant)) {
      opener.accept(instant);
      opened.add(instant);
    }
    return instant;
  }

  /** Every writer has passed a completed checkpoint, so none will ask for an earlier one. */
  void completed(long checkpoint) {
    NavigableMap<Long, Reserved> past = reserved.headMap(reserved.floorKey(checkpoint), false);
    past.values().forEach(each -> List.of(each.compaction, each.write).forEach(opened::remove));
    past.clear();
  }
}
