package io.hudijoin.join;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.operator.rules.Key;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The row with the primary key {@code owner} has the join key {@code target}.
 *
 * @param target null, on the way to a {@link JoinKeyTracker}, if it has none
 * @param columns those that the wide row takes, or null if the row is gone
 * @param covers 0, unless this is a refill: what a mirror that covers that checkpoint holds
 */
public record Claim(Key target, Key owner, byte[] columns, long covers) {
  public Claim(Key target, Key owner, byte[] columns) {
    this(target, owner, columns, 0);
  }

  /** The form on the network. */
  public static final class Format implements Codec<Claim> {
    @Override
    public void write(Claim claim, DataOutput out) throws IOException {
      Key.write(claim.target, out);
      Key.write(claim.owner, out);
      Wire.writeBytes(claim.columns, out);
      Wire.writeCount(claim.covers, out);
    }

    @Override
    public Claim read(DataInput in) throws IOException {
      return new Claim(Key.read(in), Key.read(in), Wire.readBytes(in), Wire.readCount(in));
    }
  }
}
