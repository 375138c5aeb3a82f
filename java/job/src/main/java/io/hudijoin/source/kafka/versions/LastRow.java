package io.hudijoin.source.kafka.versions;

import io.hudijoin.codec.WireCodec;

/**
 * The latest version of a key in a change log, from which the next takes what it leaves out.
 *
 * @param row the packed upsert or delete
 * @param origins by position, the stamp of the earlier version that a value was taken from, or
 *     null. It is empty if all values are the version's own.
 */
public record LastRow(byte[] stamp, byte[] row, byte[][] origins) {
  LastRow(byte[] stamp, byte[] row) {
    this(stamp, row, new byte[0][]);
  }

  /** Null for a value of the version's own. */
  byte[] origin(int column) {
    return origins.length == 0 ? null : origins[column];
  }

  /** The stored form. */
  public static final class Format extends WireCodec<LastRow> {}
}
