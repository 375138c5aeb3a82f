package io.hudijoin.source.mysql.ddl;

import io.hudijoin.source.mysql.statement.Session;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.Collations;

/** All that the meaning of a definition depends on, besides its text. */
public record Dialect(Session session, Collations collations, int majorVersion) {
  /** The collation that these ask for, either of which may be null. */
  String collation(String characterSet, String collation, String inherited) {
    if ("default".equals(characterSet) || "default".equals(collation)) {
      throw new Harmful("leaves a character set to DEFAULT, whose meaning is not known");
    } else if (collation != null) {
      return Collations.canonical(collation);
    } else if (characterSet == null) {
      return inherited;
    } else if (characterSet.equals("utf8mb4") && session.utf8mb4Collation() != 0) {
      return collations.collationById(session.utf8mb4Collation());
    }
    return Collations.canonical(collations.defaultOf(characterSet));
  }

  /** A word that is not known may do anything, unless it only describes a table as it is. */
  public void passUnknown(Tokens sql) {
    if (session != Session.PRINTING) {
      throw Harmful.unknown(sql);
    }
    sql.next();
  }

  public void requireDone(Tokens sql) {
    while (!sql.done()) {
      passUnknown(sql);
    }
  }
}
