package io.hudijoin.aggregate;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * What is stored of a group that has rows.
 *
 * @param totals of each slot. The first counts the rows
 * @param root of its {@link SortedCells}
 * @param lastPage the highest number that one of its pages has had
 */
public record GroupState(Total[] totals, Page root, long lastPage) {
  /** The stored form. */
  public static final class Format implements Codec<GroupState> {
    @Override
    public void write(GroupState state, DataOutput out) throws IOException {
      Wire.writeCount(state.totals.length, out);
      for (Total total : state.totals) {
        total.write(out);
      }
      state.root.write(out);
      Wire.writeCount(state.lastPage, out);
    }

    @Override
    public GroupState read(DataInput in) throws IOException {
      Total[] totals = new Total[(int) Wire.readCount(in)];
      for (int i = 0; i < totals.length; i++) {
        totals[i] = Total.read(in);
      }
      return new GroupState(totals, Page.read(in), Wire.readCount(in));
    }
  }
}
