package io.hudijoin.join.foreignkey;

import io.hudijoin.codec.WireCodec;
import io.hudijoin.operator.rules.Key;

/**
 * To the router: a change of a driving row.
 *
 * @param row the columns that the wide row takes; of a delete, at least its key columns
 * @param targets its foreign key in each slot; null where that is NULL or the key is shared
 */
public record Arrival(Action action, Key key, byte[] row, Key[] targets) {

  /** What happened to the row. */
  public enum Action {
    UPSERT,
    DELETE,
    /** It was read from the mirror. */
    REPAIR
  }

  /** The form on the network. */
  public static final class Format extends WireCodec<Arrival> {}
}
