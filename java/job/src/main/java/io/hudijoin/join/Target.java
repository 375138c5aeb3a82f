package io.hudijoin.join;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A link's state for one looked-up key.
 *
 * @param holders the rows that answer for the key, newest last. There can be two for a moment: when
 *     'a' becomes 'a ', which MySQL finds equal, the insert can overtake the delete.
 * @param retired subscribers that retired since the last change
 * @param stale subscribers that retired before it
 */
public record Target(List<Holder> holders, long retired, long stale) {
  static final Target UNKNOWN = new Target(List.of(), 0, 0);

  /** A looked-up row. */
  public record Holder(Key owner, byte[] columns) {}

  /** What subscribers see, or null if there is no row. */
  byte[] columns() {
    return holders.isEmpty() ? null : holders.get(holders.size() - 1).columns;
  }

  Target with(Claim claim) {
    List<Holder> next = new ArrayList<>(holders);
    next.removeIf(holder -> holder.owner.equals(claim.owner()));
    if (claim.columns() != null) {
      next.add(new Holder(claim.owner(), claim.columns()));
    }
    return new Target(next, retired, stale);
  }

  boolean isEmpty() {
    return holders.isEmpty() && retired == 0 && stale == 0;
  }

  /** The stored form. */
  public static final class Format implements Codec<Target> {
    @Override
    public Class<Target> type() {
      return Target.class;
    }

    @Override
    public void write(Target target, DataOutput out) throws IOException {
      Wire.writeCount(target.holders.size(), out);
      for (Holder holder : target.holders) {
        Key.write(holder.owner, out);
        Wire.writeBytes(holder.columns, out);
      }
      Wire.writeCount(target.retired, out);
      Wire.writeCount(target.stale, out);
    }

    @Override
    public Target read(DataInput in) throws IOException {
      List<Holder> holders = new ArrayList<>(1);
      for (long left = Wire.readCount(in); left > 0; left--) {
        holders.add(new Holder(Key.read(in), Wire.readBytes(in)));
      }
      return new Target(holders, Wire.readCount(in), Wire.readCount(in));
    }
  }
}
