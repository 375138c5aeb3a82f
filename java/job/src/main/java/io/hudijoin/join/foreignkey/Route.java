package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.WireCodec;
import io.hudijoin.join.ttl.Age;
import io.hudijoin.operator.rules.Key;

/**
 * The router's state for a driving row: what it subscribes to in each slot, and with which ticket.
 * With no slots it is the tombstone of a deleted row.
 */
public record Route(Key[] targets, long[] tickets, Age age) {
  static Route tombstone(Age age) {
    return new Route(new Key[0], new long[0], age);
  }

  boolean isLive() {
    return targets.length > 0;
  }

  /** The stored form. */
  public static final class Format extends WireCodec<Route> {}
}
