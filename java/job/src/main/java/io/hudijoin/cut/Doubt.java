package io.hudijoin.cut;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Why a table may not equal its query as of one position. Of several, the first here is given. */
public enum Doubt {
  /** It, or a table that it reads, is paused. */
  PAUSED,
  /** It reads a topic of change events, or a Hudi table that the job does not write. */
  OUTSIDE_SOURCE,
  /** A first load or a refill is under way, or the binlog has yet to pass the rows that it read. */
  LOAD,
  /** It lacks the last change of a row that is held back. */
  HELD_ROWS,
  /** The children of a foreign key are being read again. */
  CASCADE,
  /** Rows that a TTL has retired are out of date. */
  TTL_REPAIR,
  /** The dependants of a changed row are still being rewritten. */
  FAN_OUT,
  /** Nothing tells where its checkpoint has cut the binlog, as for that of an earlier release. */
  UNKNOWN;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
