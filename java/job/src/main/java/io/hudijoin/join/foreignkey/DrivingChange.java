package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.WireCodec;
import io.hudijoin.operator.rules.Key;

/**
 * Router to assembler: a change of a driving row.
 *
 * @param row the row; of a delete, at least its key columns; null when retiring
 * @param tickets of an upsert, the reply to expect in each slot, or {@link #NO_TICKET}
 */
public record DrivingChange(Action action, Key key, byte[] row, long[] tickets) {
  /** No look-up side answers for this slot: the key is shared, or the foreign key is NULL. */
  public static final long NO_TICKET = 0;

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
  public static final class Format extends WireCodec<DrivingChange> {}
}
