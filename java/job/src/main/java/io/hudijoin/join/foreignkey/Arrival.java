package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.Codec;
import io.hudijoin.codec.Wire;
import io.hudijoin.operator.rules.Key;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * To the router: a change of a driving row.
 *
 * @param row the columns that the wide row takes; of a delete, at least its key columns
 * @param targets its foreign key in each slot; null where that is NULL or the key is shared
 */
public record Arrival(Action action, Key key, byte[] row, Key[] targets) {
  private static final Action[] ACTIONS = Action.values();

  /** What happened to the row. */
  public enum Action {
    UPSERT,
    DELETE,
    /** It was read from the mirror. */
    REPAIR
  }

  /** The form on the network. */
  public static final class Format implements Codec<Arrival> {
    @Override
    public void write(Arrival change, DataOutput out) throws IOException {
      out.writeByte(change.action.ordinal());
      Key.write(change.key, out);
      Wire.writeBytes(change.row, out);
      Key.writeAll(change.targets, out);
    }

    @Override
    public Arrival read(DataInput in) throws IOException {
      return new Arrival(ACTIONS[in.readByte()], Key.read(in), Wire.readBytes(in), Key.readAll(in));
    }
  }
}
