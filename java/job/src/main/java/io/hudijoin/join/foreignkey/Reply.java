package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.WireCodec;
import io.hudijoin.operator.rules.Key;

/**
 * To the assembler: the partner of the driving row {@code key} in one slot. It comes from a look-up
 * side, or with no ticket straight from a table that shares the key.
 *
 * @param columns null if there is no partner
 */
public record Reply(Key key, int slot, long ticket, byte[] columns) {
  /** As columns: the partner may have retired. A packed row is never empty. */
  static final byte[] UNKNOWN = new byte[0];

  /** The form on the network. */
  public static final class Format extends WireCodec<Reply> {}
}
