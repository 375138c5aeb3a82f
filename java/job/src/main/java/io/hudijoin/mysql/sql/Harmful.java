package io.hudijoin.mysql.sql;

/** A change that cannot be followed. The message completes "a statement that ...". */
final class Harmful extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Harmful(String what) {
    super(what);
  }

  static Harmful unknown(Tokens sql) {
    return new Harmful(
        sql.done() ? "ends too soon" : "says %s, whose effect is not known".formatted(sql.next()));
  }
}
