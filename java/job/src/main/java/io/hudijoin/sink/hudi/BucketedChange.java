package io.hudijoin.sink.hudi;

import io.hudijoin.codec.WireCodec;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.rows.RecordKeys.Place;

/**
 * A change on its way to the writer of its bucket.
 *
 * @param kept whether it is an old row of the table, with all its values even as a delete, that a
 *     refill hands to the {@link SoftDeleter}
 */
public record BucketedChange(Place place, String partition, byte[] row, boolean kept) {
  public BucketedChange(Place place, String partition, byte[] row) {
    this(place, partition, row, false);
  }

  /** Before its partition is known. */
  public BucketedChange(Place place, byte[] row) {
    this(place, Partitions.NONE, row);
  }

  /** The form on the network. */
  public static final class Format extends WireCodec<BucketedChange> {}
}
