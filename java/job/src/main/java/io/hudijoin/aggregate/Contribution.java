package io.hudijoin.aggregate;

import io.hudijoin.codec.Codec;
import io.hudijoin.operator.rules.Key;
import io.hudijoin.operator.rules.Port;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * What an input row gives to its group.
 *
 * @param owner the row's primary key. In state, where it is the key, it is null
 * @param group null, with no cells, for a row that is gone
 */
public record Contribution(Key owner, Key group, Cell[] cells) {
  public static final Port<Contribution> PORT = new Port<>("contributions", Format.class);
  static final Cell[] NONE = {};

  public static Contribution gone(Key owner) {
    return new Contribution(owner, null, NONE);
  }

  /** The stored form. */
  public static final class Format implements Codec<Contribution> {
    @Override
    public void write(Contribution it, DataOutput out) throws IOException {
      Key.write(it.owner, out);
      Key.write(it.group, out);
      Cell.writeAll(it.cells, out);
    }

    @Override
    public Contribution read(DataInput in) throws IOException {
      return new Contribution(Key.read(in), Key.read(in), Cell.readAll(in));
    }
  }
}
