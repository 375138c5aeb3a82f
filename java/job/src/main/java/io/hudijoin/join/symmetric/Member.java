package io.hudijoin.join.symmetric;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A pair's state for one row.
 *
 * @param columns null for a row that is gone, but whose joined rows are not all deleted yet
 * @param padded whether the result holds it as a row without a partner
 */
public record Member(byte[] columns, boolean padded) {
  /** The stored form. */
  public static final class Format implements Codec<Member> {
    @Override
    public void write(Member member, DataOutput out) throws IOException {
      Wire.writeBytes(member.columns, out);
      out.writeBoolean(member.padded);
    }

    @Override
    public Member read(DataInput in) throws IOException {
      return new Member(Wire.readBytes(in), in.readBoolean());
    }
  }
}
