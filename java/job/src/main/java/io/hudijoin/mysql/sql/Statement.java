package io.hudijoin.mysql.sql;

import io.hudijoin.Refusal;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * A statement in the binlog. One that changes a captured table's rows has no row events, so it
 * stops the job. One that only moves, adds or widens columns gives the table a new layout.
 */
public final class Statement {
  private static final long STRICT = 1L << 21 | 1L << 22;
  private static final int SHOWN_CHARACTERS = 300;

  /** What is known of the server and of the job. */
  public interface Scope extends Collations {
    boolean captures(TableName table);

    /** The captured tables that exist. */
    Collection<TableName> tables();

    /** Null unless the table is captured and exists. */
    Layout layout(TableName table);

    Collection<String> usedColumns(TableName table);

    /** How the table looks on the server now. */
    Layout ask(TableName table);

    String collationOfDatabase(String database);

    boolean acceptsCascades();

    /** The fix when a table cannot be followed. */
    String reload(TableName table);
  }

  /** A table's layout from here on. */
  public record Change(TableName table, Layout layout) {}

  private final String text;
  private final String database;
  private final long sqlMode;
  private final Tokens sql;

  public Statement(String text, String database, long sqlMode) {
    this.text = text;
    this.database = database;
    this.sqlMode = sqlMode;
    sql = Tokens.of(text, sqlMode);
  }

  public Tokens tokens() {
    return sql.rest();
  }

  public Optional<Change> follow(Scope scope) {
    Tokens words = tokens();
    if (words.take("ALTER TABLE")) {
      return alter(words.table(database), words, scope);
    } else if (words.takeAny("CREATE TABLE IF NOT EXISTS", "CREATE TABLE")) {
      return create(words.table(database), words, scope);
    } else if (words.takeAny("CREATE INDEX", "CREATE UNIQUE INDEX") && words.seek("ON")) {
      TableName table = words.table(database);
      return Optional.ofNullable(scope.layout(table))
          .filter(any -> Layout.indexesExpression(words))
          .map(
              was -> new Change(table, new Layout(was.fields(), was.key(), was.collation(), true)));
    } else if (words.takeAny("TRUNCATE TABLE", "TRUNCATE")) {
      forbid(words.table(database), "empties it", scope);
    } else if (words.takeAny("DROP TABLE", "DROP TABLES")) {
      words.take("IF EXISTS");
      words.split().forEach(each -> forbid(each.table(database), "drops it", scope));
    } else if (words.takeAny("DROP DATABASE", "DROP SCHEMA")) {
      words.take("IF EXISTS");
      String dropped = words.next();
      for (TableName table : scope.tables()) {
        forbid(new TableName(dropped, table.table()), "drops its database", scope);
      }
    } else if (words.take("DROP INDEX") && words.next().equalsIgnoreCase("PRIMARY")) {
      words.take("ON");
      forbid(words.table(database), "changes its primary key", scope);
    } else if (words.takeAny("RENAME TABLE", "RENAME TABLES")) {
      for (Tokens pair : words.split()) {
        forbid(pair.table(database), "renames it", scope);
        pair.take("TO");
        forbidArrival(pair.table(database), scope);
      }
    } else {
      forbidWrites(scope);
    }
    return Optional.empty();
  }

  private Optional<Change> alter(TableName table, Tokens words, Scope scope) {
    List<Tokens> clauses = words.split();
    Layout before = scope.layout(table);
    for (Tokens each : clauses) {
      Tokens clause = each.rest();
      if (clause.seek("WITH TABLE")) {
        forbid(clause.table(database), "replaces rows without logging them", scope);
      } else if (before == null && clause.take("RENAME")) {
        if (!clause.takeAny("COLUMN", "INDEX", "KEY")) {
          clause.takeAny("TO", "AS");
          forbidArrival(clause.table(database), scope);
        }
      } else if (before != null) {
        requireNoCascade(table, clause, scope);
      }
    }
    if (before == null) {
      return Optional.empty();
    }
    try {
      boolean strict = (sqlMode & STRICT) != 0;
      Layout after = new Alteration(before, scope.usedColumns(table), strict, scope).apply(clauses);
      return Optional.of(new Change(table, after));
    } catch (Alteration.Harmful harm) {
      throw refusal(table, harm.getMessage(), scope);
    }
  }

  /** A new shard. It starts empty, so the binlog has all of its rows. */
  private Optional<Change> create(TableName table, Tokens words, Scope scope) {
    if (!scope.captures(table) || scope.layout(table) != null) {
      return Optional.empty();
    }
    Tokens like = words.atGroup() ? words.rest().group() : words;
    if (like.take("LIKE")) {
      Layout model = scope.layout(like.table(database));
      return Optional.of(new Change(table, model == null ? scope.ask(table) : model));
    }
    like.split().forEach(definition -> requireNoCascade(table, definition, scope));
    Layout layout = Layout.parse(words, scope.collationOfDatabase(table.database()), scope);
    return Optional.of(new Change(table, layout));
  }

  private void requireNoCascade(TableName table, Tokens clause, Scope scope) {
    if (clause.has("FOREIGN KEY")
        && clause.has("ON DELETE CASCADE", "ON DELETE SET NULL")
        && !scope.acceptsCascades()) {
      throw new Refusal(
          "MySQL table %s has gained a foreign key whose deletes the binlog omits: %s"
              .formatted(table, shown()),
          "accept that by naming the key in hj.MySQL(..., accept_cascades=[...]), or in a script's"
              + " 'accept-cascades', and submit again.");
    }
  }

  /**
   * A session can set binlog_format=STATEMENT for itself. Tables that it only reads are no harm.
   */
  private void forbidWrites(Scope scope) {
    Tokens words = tokens();
    if (words.takeAny("INSERT", "REPLACE") || words.take("LOAD") && words.seek("INTO TABLE")) {
      words.takeAny("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY");
      words.take("IGNORE");
      words.take("INTO");
      forbidWrite(words.table(database), scope);
    } else if (words.takeAny("UPDATE", "DELETE")
        || words.take("WITH") && words.seek("UPDATE", "DELETE")) {
      while (!words.done() && !words.takeAny("SET", "WHERE")) {
        forbidWrite(words.table(database), scope);
      }
    }
  }

  /** The statement is not shown, since it holds the table's data. */
  private static void forbidWrite(TableName table, Scope scope) {
    if (scope.layout(table) != null) {
      throw new Refusal(
          "A session with binlog_format=STATEMENT or MIXED wrote to %s, so the binlog lacks the rows."
              .formatted(table),
          "have every session use binlog_format=ROW, then " + scope.reload(table));
    }
  }

  private void forbid(TableName table, String what, Scope scope) {
    if (scope.layout(table) != null) {
      throw refusal(table, what, scope);
    }
  }

  private void forbidArrival(TableName table, Scope scope) {
    if (scope.captures(table)) {
      throw refusal(table, "gives its name to a table whose rows the job has not seen", scope);
    }
  }

  private Refusal refusal(TableName table, String what, Scope scope) {
    return new Refusal(
        "MySQL table %s met a statement that %s. The job cannot follow: %s"
            .formatted(table, what, shown()),
        scope.reload(table));
  }

  private String shown() {
    String line = text.strip().replaceAll("[\\s\\p{Cntrl}]+", " ");
    return line.length() > SHOWN_CHARACTERS ? line.substring(0, SHOWN_CHARACTERS) + "..." : line;
  }
}
