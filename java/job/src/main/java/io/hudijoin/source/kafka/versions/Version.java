package io.hudijoin.source.kafka.versions;

import io.hudijoin.codec.WireCodec;

/**
 * A change to one key, and what places it among the key's other changes.
 *
 * @param key the packed key columns
 * @param stamp as {@link Stamps} packs it
 * @param row the packed upsert or delete
 * @param inserts whether it is known to make a new row
 * @param passed it fails only=, and serves just to complete later versions
 * @param lacking the positions of the columns that keep the values of the key's last row
 * @param reject the packed row of a rejects table, if the version is of no use without that row
 */
public record Version(
    byte[] key,
    byte[] stamp,
    byte[] row,
    boolean inserts,
    boolean passed,
    long[] lacking,
    byte[] reject) {
  public static final class Format extends WireCodec<Version> {}
}
