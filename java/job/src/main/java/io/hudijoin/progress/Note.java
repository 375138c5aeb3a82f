package io.hudijoin.progress;

import java.util.Map;

/**
 * How far one part of a job had come at a completed checkpoint.
 *
 * @param position a binlog position, or a count of commits; {@link #IN_SNAPSHOT} before either. Of
 *     a join, a checkpoint such that all work which arose before it is done.
 */
public record Note(long checkpoint, long position, Map<String, Long> counts) {
  public static final long IN_SNAPSHOT = -1;
  public static final Note NONE = new Note(0, IN_SNAPSHOT, Map.of());

  public long count(String name) {
    return counts.getOrDefault(name, 0L);
  }

  /** Whether the join that posted it had no fan-out or repair left. */
  public boolean isOfIdleJoin() {
    return count("rewriting") == 0 && count("queued") == 0;
  }
}
