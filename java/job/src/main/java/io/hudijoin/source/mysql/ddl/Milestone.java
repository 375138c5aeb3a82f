package io.hudijoin.source.mysql.ddl;

import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.TableName;
import java.util.ArrayList;
import java.util.List;

/**
 * That a statement did something to a table, a view or a database, without what it made of it.
 *
 * @param table for a trigger that is dropped, its database
 * @param trigger a trigger's name, or null
 * @param was the name that a renamed table had, or null
 */
public record Milestone(Kind kind, TableName table, String trigger, TableName was) {
  /** With REPLACED, the name stands for something else than before, or for nothing. */
  public enum Kind {
    CREATED,
    ALTERED,
    REPLACED,
    TRIGGER_CREATED,
    TRIGGER_DROPPED
  }

  public static List<Milestone> of(Tokens sql, String database) {
    List<Milestone> all = new ArrayList<>();
    if (sql.takeAny("RENAME TABLE", "RENAME TABLES")) {
      for (Tokens pair : sql.split()) {
        TableName from = pair.table(database);
        pair.take("TO");
        all.addAll(renamed(from, pair.table(database)));
      }
    } else if (sql.at("CREATE", "ALTER", "DROP")) {
      boolean creates = sql.at("CREATE");
      boolean drops = sql.at("DROP");
      sql.next();
      passOptions(sql);
      if (sql.take("TRIGGER")) {
        all.add(trigger(sql, database));
      } else if (sql.takeAny("DATABASE", "SCHEMA")) {
        sql.takeAny("IF EXISTS", "IF NOT EXISTS");
        all.add(of(drops ? Kind.REPLACED : Kind.ALTERED, TableOptions.database(sql, database)));
      } else if (sql.take("INDEX") && sql.seek("ON")) {
        all.add(of(Kind.ALTERED, sql.table(database)));
      } else if (sql.take("VIEW") || drops && sql.takeAny("TABLE", "TABLES")) {
        sql.take("IF EXISTS");
        (drops ? sql.split() : List.of(sql))
            .forEach(each -> all.add(of(Kind.REPLACED, each.table(database))));
      } else if (sql.take("TABLE") && !sql.at("IF NOT EXISTS")) {
        TableName table = sql.table(database);
        all.add(of(creates ? Kind.CREATED : Kind.ALTERED, table));
        for (Tokens clause : sql.split()) {
          if (clause.take("RENAME") && !clause.at("COLUMN", "INDEX", "KEY")) {
            clause.takeAny("TO", "AS", "=");
            all.addAll(renamed(table, clause.table(database)));
          }
        }
      }
    }
    return all;
  }

  private static Milestone of(Kind kind, TableName table) {
    return new Milestone(kind, table, null, null);
  }

  private static List<Milestone> renamed(TableName from, TableName to) {
    return List.of(of(Kind.REPLACED, from), new Milestone(Kind.REPLACED, to, null, from));
  }

  /** Passes over what stands between the verb and the kind of object. */
  private static void passOptions(Tokens sql) {
    sql.takeAny("OR REPLACE", "UNIQUE", "FULLTEXT", "SPATIAL");
    if (sql.take("ALGORITHM")) {
      sql.setting();
    }
    if (sql.take("DEFINER")) {
      sql.setting();
      sql.group();
      if (sql.take("@")) {
        sql.until("SQL SECURITY", "VIEW", "TRIGGER", "FUNCTION", "PROCEDURE", "EVENT");
      }
    }
    if (sql.take("SQL SECURITY")) {
      sql.next();
    }
  }

  /** A trigger is in the database of its table, and either name may be the one to say which. */
  private static Milestone trigger(Tokens sql, String database) {
    sql.takeAny("IF EXISTS", "IF NOT EXISTS");
    TableName trigger = sql.table(database);
    if (sql.seek("ON")) {
      return new Milestone(
          Kind.TRIGGER_CREATED, sql.table(trigger.database()), trigger.table(), null);
    }
    TableName home = TableName.ofDatabase(trigger.database());
    return new Milestone(Kind.TRIGGER_DROPPED, home, trigger.table(), null);
  }
}
