package io.hudijoin.progress;

import io.hudijoin.cut.Doubt;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * How far one part of a job had come at a completed checkpoint.
 *
 * @param position a binlog position, or a count of commits; {@link #IN_SNAPSHOT} before either. Of
 *     a join, a checkpoint such that all work which arose before it is done.
 */
public record ProgressEntry(long checkpoint, long position, Map<String, Long> counts) {
  public static final long IN_SNAPSHOT = -1;
  public static final ProgressEntry NONE = new ProgressEntry(0, IN_SNAPSHOT, Map.of());

  /** A count that is 1 while a source may owe rows from before its position, and otherwise 0. */
  public static final String OWING = "owing";

  /** Counts the changes to the definitions of its tables that a source has gone on after. */
  public static final String DEFINITIONS = "table definitions";

  /** Starts the name of a count that is a partition's offset. Those rise, and are not added up. */
  static final String MARK = "offset:";

  /** The counts that say how far each partition of a topic has been read. */
  public static Map<String, Long> marks(Map<Integer, Long> offsets) {
    return offsets.keySet().stream().collect(Collectors.toMap(each -> MARK + each, offsets::get));
  }

  public Map<Integer, Long> offsets() {
    return counts.keySet().stream()
        .filter(name -> name.startsWith(MARK))
        .collect(
            Collectors.toMap(name -> Integer.valueOf(name.substring(MARK.length())), counts::get));
  }

  public boolean hasReached(Map<Integer, Long> offsets) {
    return offsets.keySet().stream().allMatch(each -> count(MARK + each) >= offsets.get(each));
  }

  public ProgressEntry owing() {
    Map<String, Long> more = new HashMap<>(counts);
    more.put(OWING, 1L);
    return new ProgressEntry(checkpoint, position, more);
  }

  public long count(String name) {
    return counts.getOrDefault(name, 0L);
  }

  /** Why the join that posted it had not put out all that its inputs call for. */
  Optional<Doubt> doubtOfJoin() {
    if (count("stale") > 0 || count("queued") > 0) {
      return Optional.of(Doubt.TTL_REPAIR);
    }
    return count("rewriting") > 0 ? Optional.of(Doubt.FAN_OUT) : Optional.empty();
  }

  /** Whether the join that posted it had no fan-out or repair left. */
  public boolean ofIdleJoin() {
    return count("rewriting") == 0 && count("queued") == 0;
  }
}
