package io.hudijoin.join;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A change of a joined row, before its columns are laid out.
 *
 * @param key the text of the column _key, or null where the driving row's key serves
 * @param parts what each table gives, or null where it has no row
 */
public record JoinedChange(boolean delete, String key, byte[][] parts) {
  /** The form on the network. */
  public static final class Format implements Codec<JoinedChange> {
    @Override
    public void write(JoinedChange row, DataOutput out) throws IOException {
      out.writeBoolean(row.delete);
      Wire.writeText(row.key == null ? "" : row.key, out);
      Wire.writeAll(row.parts, out);
    }

    @Override
    public JoinedChange read(DataInput in) throws IOException {
      boolean delete = in.readBoolean();
      String key = Wire.readText(in);
      return new JoinedChange(delete, key.isEmpty() ? null : key, Wire.readAll(in));
    }
  }
}
