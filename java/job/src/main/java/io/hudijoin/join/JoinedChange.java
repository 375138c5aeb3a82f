package io.hudijoin.join;

import io.hudijoin.codec.WireCodec;

/**
 * A change of a joined row, before its columns are laid out.
 *
 * @param key the text of the column _key, or null where the driving row's key serves
 * @param parts what each table gives, or null where it has no row
 */
public record JoinedChange(boolean delete, String key, byte[][] parts) {
  /** The form on the network. */
  public static final class Format extends WireCodec<JoinedChange> {}
}
