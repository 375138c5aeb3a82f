package io.hudijoin.mysql.sql;

import java.util.Locale;

/** A table of a MySQL server. */
public record TableName(String database, String table) {
  public String quoted() {
    return Tokens.quote(database) + "." + Tokens.quote(table);
  }

  public TableName lowerCase() {
    return new TableName(database.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
  }

  @Override
  public String toString() {
    return database + "." + table;
  }
}
