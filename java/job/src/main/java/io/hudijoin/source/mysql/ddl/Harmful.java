package io.hudijoin.source.mysql.ddl;

import io.hudijoin.error.Cause;
import io.hudijoin.source.mysql.statement.Tokens;

/** A change that cannot be followed. The message completes "a statement that ...". */
public final class Harmful extends RuntimeException {
  final Cause cause;

  Harmful(Cause cause, String what) {
    super(what);
    this.cause = cause;
  }

  /** Of a change that is not known to do more, reading the table again is the cure. */
  Harmful(String what) {
    this(Cause.UNLOGGED_CHANGE, what);
  }

  public static Harmful unknown(Tokens sql) {
    return new Harmful(
        sql.done() ? "ends too soon" : "says %s, whose effect is not known".formatted(sql.next()));
  }
}
