package io.hudijoin.status;

import io.hudijoin.progress.Effort;
import io.hudijoin.progress.ProgressStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the part of a job that has stood still the longest. It reads one clock, the caller's. */
final class Stillness {
  /** A source that works is seen to move within this long of each checkpoint. */
  private static final long SLACK_MILLIS = 10_000;

  /** Starts the id of a table's compaction. */
  static final String COMPACTION = "compaction:";

  /** {@code id} is that of a source, a committer or a compaction. */
  record Part(String id, long movedAt) {}

  private record Sighting(Object state, long since) {}

  private final ProgressStore store;
  private final Map<String, Sighting> sightings = new HashMap<>();

  Stillness(ProgressStore store) {
    this.store = store;
  }

  /** When something was first seen in the state that it has now. */
  long since(String what, Object state, long now) {
    return sightings.merge(
            what, new Sighting(state, now), (old, seen) -> old.state.equals(state) ? old : seen)
        .since;
  }

  /** When a task was last seen to work without a break, for which checkpoints may be late. */
  long effortAt(long now) {
    return since(Effort.ID, store.read(Effort.ID), now);
  }

  /**
   * The part to blame, with the earliest time of all.
   *
   * @param committer the one that is furthest behind
   */
  Part longest(Part committer, List<Part> sources, long now) {
    long effortAt = effortAt(now);
    Part longest = new Part(committer.id, Math.max(committer.movedAt, effortAt));
    Part source = longest;
    for (Part each : sources) {
      boolean early = each.movedAt < committer.movedAt - SLACK_MILLIS;
      long movedAt = early ? each.movedAt : Math.max(each.movedAt, effortAt);
      source = movedAt < source.movedAt ? new Part(each.id, movedAt) : source;
    }
    if (source.movedAt < longest.movedAt) {
      // Without checkpoints no source is seen to move, so one is blamed only if those went on.
      boolean wentOn = now - source.movedAt > 2 * (now - longest.movedAt);
      longest = wentOn ? source : new Part(committer.id, source.movedAt);
    }
    for (String task : store.still().ids()) {
      long movedAt = now - store.still().read(task).position();
      if (movedAt < longest.movedAt) {
        longest = new Part(COMPACTION + task.substring(0, task.lastIndexOf('/')), movedAt);
      }
    }
    return longest;
  }
}
