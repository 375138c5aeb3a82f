package io.hudijoin.codec;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A number that is not negative. */
public final class CountCodec implements Codec<Long> {
  @Override
  public void write(Long count, DataOutput out) throws IOException {
    Wire.writeCount(count, out);
  }

  @Override
  public Long read(DataInput in) throws IOException {
    return Wire.readCount(in);
  }
}
