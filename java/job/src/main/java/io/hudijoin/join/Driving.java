package io.hudijoin.join;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Router to assembler: a change of a driving row.
 *
 * @param row the row; of a delete, at least its key columns; null when retiring
 * @param tickets of an upsert, the reply to expect in each slot, or {@link #NO_TICKET}
 */
public record Driving(Action action, Key key, byte[] row, long[] tickets) {
  /** No link answers for this slot: the key is shared, or the foreign key is NULL. */
  public static final long NO_TICKET = 0;

  private static final Action[] ACTIONS = Action.values();

  /** What happened to the row. */
  public enum Action {
    UPSERT,
    DELETE,
    RETIRE
  }

  public static Driving delete(Key key, byte[] row) {
    return new Driving(Action.DELETE, key, row, new long[0]);
  }

  /** The form on the network. */
  public static final class Format implements Codec<Driving> {
    @Override
    public Class<Driving> type() {
      return Driving.class;
    }

    @Override
    public void write(Driving change, DataOutput out) throws IOException {
      out.writeByte(change.action.ordinal());
      Key.write(change.key, out);
      Wire.writeBytes(change.row, out);
      Wire.writeCounts(change.tickets, out);
    }

    @Override
    public Driving read(DataInput in) throws IOException {
      return new Driving(
          ACTIONS[in.readByte()], Key.read(in), Wire.readBytes(in), Wire.readCounts(in));
    }
  }
}
