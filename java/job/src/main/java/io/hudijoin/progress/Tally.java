package io.hudijoin.progress;

import io.hudijoin.codec.CodecType;
import io.hudijoin.codec.JsonCodec;
import java.util.HashMap;
import java.util.Map;

/**
 * What one task has counted since its last tally, on its way to a {@link Reporter}.
 *
 * @param position the furthest that the task has read, or {@link Note#IN_SNAPSHOT}. In a join, the
 *     oldest epoch of which it has work left.
 */
public record Tally(long position, Map<String, Long> counts) {
  public static final CodecType<Tally> TYPE = new CodecType<>(Format.class);
  static final Tally ZERO = new Tally(Note.IN_SNAPSHOT, Map.of());

  Tally plus(Tally other) {
    Map<String, Long> sum = new HashMap<>(counts);
    other.counts.forEach(
        (name, count) ->
            sum.merge(name, count, name.startsWith(Note.MARK) ? Math::max : Long::sum));
    return new Tally(Math.max(position, other.position), sum);
  }

  /** The stored form. */
  public static final class Format extends JsonCodec<Tally> {
    public Format() {
      super(Tally.class);
    }
  }
}
