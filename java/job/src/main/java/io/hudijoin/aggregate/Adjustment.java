package io.hudijoin.aggregate;

import io.hudijoin.codec.Codec;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.Port;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A row's cells in a group, before and after a change. It has none while it is no member. */
public record Adjustment(Key group, Cell[] before, Cell[] after) {
  public static final Port<Adjustment> PORT = new Port<>("adjustments", Format.class);

  /** The form on the network. */
  public static final class Format implements Codec<Adjustment> {
    @Override
    public void write(Adjustment it, DataOutput out) throws IOException {
      Key.write(it.group, out);
      Cell.writeAll(it.before, out);
      Cell.writeAll(it.after, out);
    }

    @Override
    public Adjustment read(DataInput in) throws IOException {
      return new Adjustment(Key.read(in), Cell.readAll(in), Cell.readAll(in));
    }
  }
}
