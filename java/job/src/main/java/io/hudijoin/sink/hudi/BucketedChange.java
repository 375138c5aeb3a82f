package io.hudijoin.sink.hudi;

import io.hudijoin.codec.WireCodec;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.rows.RecordKeys.Place;

/** A change on its way to the writer of its bucket. */
public record BucketedChange(Place place, String partition, byte[] row) {
  /** Before its partition is known. */
  public BucketedChange(Place place, byte[] row) {
    this(place, Partitions.NONE, row);
  }

  /** The form on the network. */
  public static final class Format extends WireCodec<BucketedChange> {}
}
