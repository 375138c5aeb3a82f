package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.operator.rules.Key;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * To the assembler: the partner of the driving row {@code key} in one slot. It comes from a look-up
 * side, or with no ticket straight from a table that shares the key.
 *
 * @param columns null if there is no partner
 */
public record Reply(Key key, int slot, long ticket, byte[] columns) {
  /** As columns: the partner may have retired. A packed row is never empty. */
  static final byte[] UNKNOWN = new byte[0];

  /** The form on the network. */
  public static final class Format implements Codec<Reply> {
    @Override
    public void write(Reply reply, DataOutput out) throws IOException {
      Key.write(reply.key, out);
      Wire.writeCount(reply.slot, out);
      Wire.writeCount(reply.ticket, out);
      Wire.writeBytes(reply.columns, out);
    }

    @Override
    public Reply read(DataInput in) throws IOException {
      return new Reply(
          Key.read(in), (int) Wire.readCount(in), Wire.readCount(in), Wire.readBytes(in));
    }
  }
}
