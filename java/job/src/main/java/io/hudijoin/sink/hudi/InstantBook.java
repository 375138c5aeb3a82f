package io.hudijoin.sink.hudi;

import io.hudijoin.hudi.Timeline;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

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
  private final NavigableMap<Long, String> reserved = new TreeMap<>();
  private final Set<String> opened = new HashSet<>();

  InstantBook(Timeline timeline) {
    this.timeline = timeline;
    timeline.keepTimeRising(System.currentTimeMillis());
    reserve(Long.MIN_VALUE);
  }

  /** Gives an instant that is open already, until the next is reserved. */
  void startWith(String instant) {
    reserved.put(Long.MIN_VALUE, instant);
    opened.add(instant);
  }

  void reserve(long checkpoint) {
    reserved.put(checkpoint, timeline.newInstant());
  }

  /** The open instant for a writer that has passed, or was restored from, this checkpoint. */
  String instantAfter(long checkpoint) {
    String instant = reserved.floorEntry(checkpoint).getValue();
    if (!opened.contains(instant)) {
      timeline.open(instant);
      opened.add(instant);
    }
    return instant;
  }

  /** Every writer has passed a completed checkpoint, so none will ask for an earlier one. */
  void completed(long checkpoint) {
    NavigableMap<Long, String> past = reserved.headMap(reserved.floorKey(checkpoint), false);
    past.values().forEach(opened::remove);
    past.clear();
  }
}
