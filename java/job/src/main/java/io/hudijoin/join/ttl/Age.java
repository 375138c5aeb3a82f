package io.hudijoin.join.ttl;

import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * When an entry last changed, by both clocks that {@link Retirement} goes by.
 *
 * @param idleSince by the wall clock
 */
public record Age(long idleSince, long epoch) {
  /** Of an entry that never retires. */
  public static final Age NONE = new Age(0, 0);

  public void write(DataOutput out) throws IOException {
    Wire.writeCount(idleSince, out);
    Wire.writeCount(epoch, out);
  }

  public static Age read(DataInput in) throws IOException {
    return new Age(Wire.readCount(in), Wire.readCount(in));
  }
}
