package io.hudijoin.aggregate;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.operator.rules.Port;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;

/**
 * A change of a group's row, before its columns are laid out. A delete has its first slot alone.
 */
public record GroupChange(boolean delete, Result[] results) {
  public static final Port<GroupChange> PORT = new Port<>("groups", Format.class);

  /**
   * What an aggregate has come to.
   *
   * @param total {@link Total#ZERO} where only the values matter
   * @param values null for a list that is too long
   */
  public record Result(Total total, byte[][] values) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Result that
          && total.count() == that.total.count()
          && total.sum().compareTo(that.total.sum()) == 0
          && Arrays.deepEquals(values, that.values);
    }

    @Override
    public int hashCode() {
      return Arrays.deepHashCode(values);
    }
  }

  /** The form on the network. */
  public static final class Format implements Codec<GroupChange> {
    @Override
    public void write(GroupChange change, DataOutput out) throws IOException {
      out.writeBoolean(change.delete);
      Wire.writeCount(change.results.length, out);
      for (Result result : change.results) {
        result.total.write(out);
        out.writeBoolean(result.values != null);
        if (result.values != null) {
          Wire.writeAll(result.values, out);
        }
      }
    }

    @Override
    public GroupChange read(DataInput in) throws IOException {
      boolean delete = in.readBoolean();
      Result[] results = new Result[(int) Wire.readCount(in)];
      for (int i = 0; i < results.length; i++) {
        results[i] = new Result(Total.read(in), in.readBoolean() ? Wire.readAll(in) : null);
      }
      return new GroupChange(delete, results);
    }
  }
}
