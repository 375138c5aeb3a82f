package io.hudijoin.source.mysql.table;

import io.hudijoin.source.mysql.statement.Tokens;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A table of a MySQL server. */
public record TableName(String database, String table) {
  /** A database's own definition goes by a name that no table can have. */
  public static TableName ofDatabase(String database) {
    return new TableName(database, "");
  }

  /** As a refusal lists them. */
  public static List<String> spelt(Collection<TableName> tables) {
    return tables.stream().map(TableName::toString).toList();
  }

  /** Takes two regular expressions, each for a whole name. */
  public static Predicate<TableName> matching(String databases, String tables, boolean caseless) {
    Predicate<String> database = matching(databases, caseless);
    Predicate<String> table = matching(tables, caseless);
    return name -> !name.namesDatabase() && table.test(name.table) && database.test(name.database);
  }

  public static Predicate<String> matching(String pattern, boolean caseless) {
    int flags = caseless ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0;
    return Pattern.compile(pattern, flags).asMatchPredicate();
  }

  public boolean namesDatabase() {
    return table.isEmpty();
  }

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
