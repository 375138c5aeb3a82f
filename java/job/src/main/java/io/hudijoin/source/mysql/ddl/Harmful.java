package io.hudijoin.source.mysql.ddl;

import io.hudijoin.source.mysql.statement.Tokens;

/** A change that cannot be followed. The message completes "a statement that ...". */
public final class Harmful extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Harmful(String what) {
    super(what);
  }

  public static Harmful unknown(Tokens sql) {
    return new Harmful(
        sql.done() ? "ends too soon" : "says %s, whose effect is not known".formatted(sql.next()));
  }
}
