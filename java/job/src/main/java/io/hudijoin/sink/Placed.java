package io.hudijoin.sink;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.hudi.Partitions;
import io.hudijoin.hudi.RecordKeys.Place;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A change on its way to the writer of its bucket. */
public record Placed(Place place, String partition, byte[] row) {
  /** Before its partition is known. */
  public Placed(Place place, byte[] row) {
    this(place, Partitions.NONE, row);
  }

  /** The form on the network. */
  public static final class Format implements Codec<Placed> {
    @Override
    public Class<Placed> type() {
      return Placed.class;
    }

    @Override
    public void write(Placed placed, DataOutput out) throws IOException {
      Wire.writeText(placed.place.recordKey(), out);
      Wire.writeCount(placed.place.bucket(), out);
      Wire.writeText(placed.partition, out);
      Wire.writeBytes(placed.row, out);
    }

    @Override
    public Placed read(DataInput in) throws IOException {
      return new Placed(
          new Place(Wire.readText(in), (int) Wire.readCount(in)),
          Wire.readText(in),
          Wire.readBytes(in));
    }
  }
}
