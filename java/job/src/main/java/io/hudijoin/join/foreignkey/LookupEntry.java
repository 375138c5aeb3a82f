package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.join.Claim;
import io.hudijoin.join.ttl.Age;
import io.hudijoin.operator.rules.Key;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A look-up side's state for one looked-up key.
 *
 * @param holders the rows that answer for the key, newest last. There can be two for a moment: when
 *     a unique value changes hands, or 'a' becomes 'A', the insert can overtake the delete.
 * @param retired subscribers that retired since the last change
 */
public record LookupEntry(List<Holder> holders, Knowledge knowledge, long retired, Age age) {
  static final LookupEntry ABSENT = new LookupEntry(List.of(), Knowledge.SURE, 0, Age.NONE);

  private static final Knowledge[] KNOWLEDGE = Knowledge.values();

  /** A looked-up row. */
  record Holder(Key owner, byte[] columns) {}

  /** How far the holders can be trusted, where looked-up rows retire. Stored by position. */
  enum Knowledge {
    SURE,
    /** The key was forgotten once. There may be more holders, or these are ahead of the stream. */
    DOUBTED,
    /** Only the mirror can tell. */
    ASKING
  }

  /** What subscribers see: null if there is no row, or {@link Reply#UNKNOWN}. */
  byte[] columns() {
    if (isAsking()) {
      return Reply.UNKNOWN;
    }
    return holders.isEmpty() ? null : holders.get(holders.size() - 1).columns;
  }

  List<Holder> holdersAfter(Claim claim) {
    List<Holder> next = new ArrayList<>(holders);
    next.removeIf(holder -> holder.owner.equals(claim.owner()));
    if (claim.columns() != null) {
      next.add(new Holder(claim.owner(), claim.columns()));
    }
    return next;
  }

  boolean isAsking() {
    return knowledge == Knowledge.ASKING;
  }

  int contested() {
    return holders.size() > 1 ? 1 : 0;
  }

  /** The stored form. */
  public static final class Format implements Codec<LookupEntry> {
    @Override
    public void write(LookupEntry target, DataOutput out) throws IOException {
      Wire.writeCount(target.holders.size(), out);
      for (Holder holder : target.holders) {
        Key.write(holder.owner, out);
        Wire.writeBytes(holder.columns, out);
      }
      out.writeByte(target.knowledge.ordinal());
      Wire.writeCount(target.retired, out);
      target.age.write(out);
    }

    @Override
    public LookupEntry read(DataInput in) throws IOException {
      List<Holder> holders = new ArrayList<>(1);
      for (long left = Wire.readCount(in); left > 0; left--) {
        holders.add(new Holder(Key.read(in), Wire.readBytes(in)));
      }
      return new LookupEntry(holders, KNOWLEDGE[in.readByte()], Wire.readCount(in), Age.read(in));
    }
  }
}
