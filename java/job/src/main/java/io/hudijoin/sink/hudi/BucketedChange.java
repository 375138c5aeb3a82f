package io.hudijoin.sink.hudi;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.hudi.rows.Partitions;
import io.hudijoin.hudi.rows.RecordKeys.Place;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A change on its way to the writer of its bucket. */
public record BucketedChange(Place place, String partition, byte[] row) {
  /** Before its partition is known. */
  public BucketedChange(Place place, byte[] row) {
    this(place, Partitions.NONE, row);
  }

  /** The form on the network. */
  public static final class Format implements Codec<BucketedChange> {
    @Override
    public void write(BucketedChange placed, DataOutput out) throws IOException {
      Wire.writeText(placed.place.recordKey(), out);
      Wire.writeCount(placed.place.bucket(), out);
      Wire.writeText(placed.partition, out);
      Wire.writeBytes(placed.row, out);
    }

    @Override
    public BucketedChange read(DataInput in) throws IOException {
      Place place = new Place(Wire.readText(in), (int) Wire.readCount(in));
      return new BucketedChange(place, Wire.readText(in), Wire.readBytes(in));
    }
  }
}
