package io.hudijoin.join;

import io.hudijoin.codec.WireCodec;
import io.hudijoin.operator.rules.Key;

/**
 * The row with the primary key {@code owner} has the join key {@code target}.
 *
 * @param target null, on the way to a {@link JoinKeyTracker}, if it has none
 * @param columns those that the wide row takes, or null if the row is gone
 * @param covers 0, unless this is a refill: what a mirror that covers that checkpoint holds
 */
public record Claim(Key target, Key owner, byte[] columns, long covers) {
  public Claim(Key target, Key owner, byte[] columns) {
    this(target, owner, columns, 0);
  }

  /** The form on the network. */
  public static final class Format extends WireCodec<Claim> {}
}
