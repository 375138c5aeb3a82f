package io.hudijoin.join.symmetric;

import io.hudijoin.codec.WireCodec;

/**
 * A pair's state for one row.
 *
 * @param columns null for a row that is gone, but whose joined rows are not all deleted yet
 * @param padded whether the result holds it as a row without a partner
 */
public record Member(byte[] columns, boolean padded) {
  /** The stored form. */
  public static final class Format extends WireCodec<Member> {}
}
