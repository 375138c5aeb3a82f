package io.hudijoin.sink.hudi;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.rows.RecordKeys.Place;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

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
  public static final class Format implements Codec<BucketedChange> {
    @Override
    public void write(BucketedChange change, DataOutput out) throws IOException {
      Wire.writeText(change.place.recordKey(), out);
      Wire.writeCount(change.place.bucket(), out);
      Wire.writeText(change.partition, out);
      Wire.writeBytes(change.row, out);
      out.writeBoolean(change.kept);
    }

    @Override
    public BucketedChange read(DataInput in) throws IOException {
      Place place = new Place(Wire.readText(in), (int) Wire.readCount(in));
      return new BucketedChange(place, Wire.readText(in), Wire.readBytes(in), in.readBoolean());
    }
  }
}
