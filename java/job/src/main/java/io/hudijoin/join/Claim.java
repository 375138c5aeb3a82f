package io.hudijoin.join;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * To a link: the looked-up row with the primary key {@code owner} answers for {@code target}.
 *
 * @param columns those that the wide row takes, or null if the row is gone
 */
public record Claim(Key target, Key owner, byte[] columns) {
  /** The form on the network. */
  public static final class Format implements Codec<Claim> {
    @Override
    public Class<Claim> type() {
      return Claim.class;
    }

    @Override
    public void write(Claim claim, DataOutput out) throws IOException {
      Key.write(claim.target, out);
      Key.write(claim.owner, out);
      Wire.writeBytes(claim.columns, out);
    }

    @Override
    public Claim read(DataInput in) throws IOException {
      return new Claim(Key.read(in), Key.read(in), Wire.readBytes(in));
    }
  }
}
