package io.hudijoin.source.mysql.statement;

import io.hudijoin.source.mysql.table.TableName;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * What a write names, when a session has it logged as a statement. A name too many does no harm, so
 * what may be a table or a call counts as one.
 */
public final class Write {
  /** A stored function that writes is logged as SELECT f(). */
  public static final String[] STARTS = {
    "INSERT", "REPLACE", "LOAD", "UPDATE", "DELETE", "WITH", "SELECT", "DO", "CALL"
  };

  private static final String[] MODIFIERS = {
    "LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "QUICK", "IGNORE", "INTO"
  };
  private static final String[] AFTER_TABLES = {
    "WHERE", "SET", "GROUP BY", "ORDER BY", "HAVING", "LIMIT", "UNION", "ON DUPLICATE KEY UPDATE"
  };

  /** Keywords that are not reserved, and stand before parentheses. */
  private static final String[] NO_CALLS = {"VALUE", "AGAINST", "ANY", "SOME", "JSON_TABLE"};

  /** A table in a list of them, and the word after it, which may be its alias. */
  private record Listed(TableName table, String alias) {}

  /** The tables or views that it changes. */
  public final List<TableName> written = new ArrayList<>();

  /** The tables or views that it reads, which may be among those. */
  public final List<TableName> read = new ArrayList<>();

  /** The functions that it may call, as SQL. */
  public final Set<String> calls = new LinkedHashSet<>();

  /** Then it sets off no foreign key's action. */
  public final boolean onlyInserts;

  private final Statement statement;

  private Write(Statement statement) {
    this.statement = statement;
    Tokens sql = statement.tokens();
    boolean inserts = sql.take("INSERT");
    boolean loads = sql.take("LOAD");
    onlyInserts = inserts && !sql.has("ON DUPLICATE KEY") || loads && !sql.has("REPLACE");
    if (inserts || sql.take("REPLACE") || loads && sql.seek("INTO TABLE")) {
      passModifiers(sql);
      written.add(sql.table(statement.database()));
      scan(sql, null);
      return;
    }
    if (sql.take("WITH")) {
      scan(sql.until("UPDATE", "DELETE"), null);
    }
    if (sql.take("UPDATE")) {
      update(sql);
    } else if (sql.take("DELETE")) {
      delete(sql);
    }
    scan(sql, null);
  }

  public static Optional<Write> of(Statement statement) {
    return statement.tokens().at(STARTS) ? Optional.of(new Write(statement)) : Optional.empty();
  }

  /** Whether it is DELETE FROM and a name, and no more. */
  public boolean emptiesTable() {
    Tokens sql = statement.tokens();
    return sql.take("DELETE FROM")
        && written.equals(List.of(sql.table(statement.database())))
        && sql.done();
  }

  private static void passModifiers(Tokens sql) {
    while (sql.at(MODIFIERS)) {
      sql.next();
    }
  }

  /** The event numbers the tables as the optimizer does, which is as written in a plain list. */
  private void update(Tokens sql) {
    passModifiers(sql);
    Tokens tables = sql.until("SET");
    boolean plain = !tables.has("RIGHT", "JSON_TABLE");
    int before = read.size();
    List<Listed> listed = new ArrayList<>();
    plain &= scan(tables, listed) && listed.size() == read.size() - before;
    long changed = plain && listed.size() > 1 ? statement.session().updatedTables() : 0;
    IntStream.range(0, listed.size())
        .filter(i -> changed == 0 || (changed >> i & 1) != 0)
        .forEach(i -> written.add(listed.get(i).table));
  }

  private void delete(Tokens sql) {
    passModifiers(sql);
    Tokens targets = sql.until("FROM");
    sql.take("FROM");
    Tokens rest = sql.rest();
    if (targets.done() && rest.seek("USING") && !rest.atGroup()) {
      targets = sql.until("USING");
      sql.take("USING");
    }
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(targets.words());
    List<Listed> listed = new ArrayList<>();
    scan(sql.until("WHERE"), listed);
    for (Listed each : listed) {
      if (names.isEmpty() || names.contains(each.alias) || names.contains(each.table.table())) {
        written.add(each.table);
      }
    }
  }

  /**
   * Notes all tables and calls. Unless {@code listed} is null, the text starts with a list of
   * tables, which it gains. Returns whether that has no parentheses in place of a table.
   */
  private boolean scan(Tokens sql, List<Listed> listed) {
    boolean query = false;
    boolean listing = listed != null;
    boolean expected = listing;
    boolean plain = true;
    while (!sql.done()) {
      if (sql.atGroup()) {
        Tokens inner = sql.group();
        boolean nested = expected && !inner.at("SELECT", "WITH", "VALUES", "TABLE");
        scan(inner, !nested ? null : listed == null ? new ArrayList<>() : listed);
        plain &= !expected;
        expected = false;
      } else if (sql.takeAny("FOR JOIN", "FOR ORDER BY", "FOR GROUP BY", "{ OJ", "LATERAL")) {
        continue;
      } else if (sql.at("SELECT") || sql.at(AFTER_TABLES)) {
        query |= sql.at("SELECT");
        listing = false;
        expected = false;
        sql.next();
      } else if (query && sql.take("FROM")
          || sql.takeAny("JOIN", "TABLE")
          || listing && sql.takeAny(",", "STRAIGHT_JOIN")) {
        listing = true;
        expected = true;
      } else if (sql.take("@") || !sql.atName() || sql.at("DUAL") || isKeywordBeforeGroup(sql)) {
        sql.next();
        expected = false;
      } else if (expected) {
        list(sql, listed);
        expected = false;
      } else {
        name(sql);
      }
    }
    return plain;
  }

  private static boolean isKeywordBeforeGroup(Tokens sql) {
    Tokens rest = sql.rest();
    return rest.takeAny(NO_CALLS) && rest.atGroup();
  }

  private void list(Tokens sql, List<Listed> listed) {
    TableName table = sql.table(statement.database());
    read.add(table);
    if (sql.take("PARTITION")) {
      sql.group();
    }
    sql.take("AS");
    if (listed != null) {
      listed.add(new Listed(table, sql.rest().next()));
    }
  }

  /** After a dot, a keyword is a name. After AS, parentheses belong to a type or an alias. */
  private void name(Tokens sql) {
    Tokens after = sql.rest();
    if (after.take("AS") && !after.at("SELECT", "WITH", "TABLE") && after.atName()) {
      sql.next();
      sql.next();
      return;
    }
    StringBuilder name =
        new StringBuilder(sql.atQuotedName() ? Tokens.quote(sql.next()) : sql.next());
    while (sql.take(".")) {
      name.append('.').append(Tokens.quote(sql.atName() ? sql.next() : ""));
    }
    if (sql.atGroup()) {
      calls.add(name.toString());
    }
  }
}
