package io.hudijoin.progress;

import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.JsonCodec;
import java.util.HashMap;
import java.util.Map;

/**
 * What one task has counted since its last update, on its way to a {@link Reporter}.
 *
 * @param position the furthest that the task has read, or {@link ProgressEntry#IN_SNAPSHOT}. In a
 *     join, the oldest epoch of which it has work left.
 */
public record CounterUpdate(long position, Map<String, Long> counts) {
  public static final CodecType<CounterUpdate> TYPE = new CodecType<>(Format.class);
  static final CounterUpdate ZERO = new CounterUpdate(ProgressEntry.IN_SNAPSHOT, Map.of());

  CounterUpdate plus(CounterUpdate other) {
    Map<String, Long> sum = new HashMap<>(counts);
    other.counts.forEach(
        (name, count) ->
            sum.merge(name, count, name.startsWith(ProgressEntry.MARK) ? Math::max : Long::sum));
    return new CounterUpdate(Math.max(position, other.position), sum);
  }

  /** The stored form. */
  public static final class Format extends JsonCodec<CounterUpdate> {}
}
