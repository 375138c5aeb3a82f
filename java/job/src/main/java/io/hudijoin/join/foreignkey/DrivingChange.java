package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.operator.rules.Key;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Router to assembler: a change of a driving row.
 *
 * @param row the row; of a delete, at least its key columns; null when retiring
 * @param tickets of an upsert, the reply to expect in each slot, or {@link #NO_TICKET}
 */
public record DrivingChange(Action action, Key key, byte[] row, long[] tickets) {
  /** No look-up side answers for this slot: the key is shared, or the foreign key is NULL. */
  public static final long NO_TICKET = 0;

  private static final Action[] ACTIONS = Action.values();

  /** What happened to the row. */
  public enum Action {
    UPSERT,
    DELETE,
    RETIRE
  }

  public static DrivingChange delete(Key key, byte[] row) {
    return new DrivingChange(Action.DELETE, key, row, new long[0]);
  }

  /** The form on the network. */
  public static final class Format implements Codec<DrivingChange> {
    @Override
    public void write(DrivingChange change, DataOutput out) throws IOException {
      out.writeByte(change.action.ordinal());
      Key.write(change.key, out);
      Wire.writeBytes(change.row, out);
      Wire.writeCounts(change.tickets, out);
    }

    @Override
    public DrivingChange read(DataInput in) throws IOException {
      return new DrivingChange(
          ACTIONS[in.readByte()], Key.read(in), Wire.readBytes(in), Wire.readCounts(in));
    }
  }
}
