package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.WireCodec;
import io.hudijoin.operator.rules.Key;

/**
 * Router to look-up side: a driving row starts or stops referring to the looked-up key {@code
 * target}.
 */
public record Subscription(Action action, Key target, Key subscriber, long ticket) {

  /** What the subscriber does. */
  public enum Action {
    ADD,
    REMOVE,
    RETIRE
  }

  /** The form on the network. */
  public static final class Format extends WireCodec<Subscription> {}
}
