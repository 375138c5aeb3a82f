package io.hudijoin.source.mysql.ddl;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.history.TableDefinitions;
import io.hudijoin.source.mysql.statement.Statement;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.statement.Write;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.ForeignKey;
import io.hudijoin.source.mysql.table.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Gives the layouts that hold after a statement. DDL has no row events, so on a table that the job
 * uses it stops the job, unless it is understood and changes no used value, row or key.
 */
public final class Ddl {
  /** Statements that change no table's rows or definition, whatever names they hold. */
  private static final String[] INERT =
      ("BEGIN,COMMIT,ROLLBACK,SAVEPOINT,RELEASE SAVEPOINT,XA,GRANT,REVOKE,SET PASSWORD,"
              + "SET DEFAULT ROLE,RENAME USER,FLUSH,ANALYZE,REPAIR,DROP TEMPORARY")
          .split(",");

  /** What can be created, altered and dropped, other than tables. Some start with an option. */
  private static final String[] OTHER_OBJECTS =
      ("USER,ROLE,VIEW,TRIGGER,FUNCTION,PROCEDURE,EVENT,TABLESPACE,UNDO"
              + " TABLESPACE,SERVER,INSTANCE,SPATIAL REFERENCE SYSTEM,AGGREGATE FUNCTION,OR"
              + " REPLACE,ALGORITHM,DEFINER,SQL SECURITY")
          .split(",");

  private final Statement statement;
  private final TableDefinitions definitions;
  private final Tokens sql;
  private final Map<TableName, ColumnLayout> changed = new LinkedHashMap<>();
  private final Map<TableName, Harmful> harmed = new LinkedHashMap<>();

  public Ddl(Statement statement, TableDefinitions definitions) {
    this.statement = statement;
    this.definitions = definitions;
    sql = statement.tokens();
  }

  /** Returns each table's layout from here on, or {@link ColumnLayout#NONE}. */
  public Map<TableName, ColumnLayout> follow() {
    if (sql.take("ALTER TABLE")) {
      alter(table(sql));
    } else if (sql.take("CREATE TABLE")) {
      boolean unlessThere = sql.take("IF NOT EXISTS");
      create(table(sql), unlessThere);
    } else if (sql.takeAny("CREATE TEMPORARY TABLE IF NOT EXISTS", "CREATE TEMPORARY TABLE")) {
      String what = "hides it behind a temporary table, whose DDL would look like its own";
      lose(table(sql), Cause.UNLOGGED_CHANGE, what);
    } else if (sql.at("CREATE INDEX", "CREATE UNIQUE", "CREATE FULLTEXT", "CREATE SPATIAL INDEX")) {
      createIndex();
    } else if (sql.take("DROP INDEX")) {
      Tokens clause = Tokens.of("DROP INDEX " + Tokens.quote(sql.next()), 0);
      sql.take("ON");
      alter(table(sql), rules -> rules.apply(clause));
    } else if (sql.takeAny("OPTIMIZE TABLE", "OPTIMIZE TABLES")) {
      sql.split().forEach(each -> alter(table(each), rules -> rules.apply(Tokens.of("FORCE", 0))));
    } else if (sql.takeAny("TRUNCATE TABLE", "TRUNCATE")) {
      forbid(table(sql), "empties it");
    } else if (sql.takeAny("DROP TABLE", "DROP TABLES")) {
      sql.take("IF EXISTS");
      sql.split().forEach(each -> lose(table(each), Cause.TABLE_MISSING, "drops it"));
    } else if (sql.at("RENAME TABLE", "RENAME TABLES")) {
      followRenames();
    } else if (sql.takeAny("DROP DATABASE", "DROP SCHEMA")) {
      dropDatabase();
    } else if (sql.takeAny("CREATE DATABASE", "CREATE SCHEMA")) {
      defineDatabase(true);
    } else if (sql.takeAny("ALTER DATABASE", "ALTER SCHEMA")) {
      defineDatabase(false);
    } else if (!isInert()) {
      List<String> words = sql.words();
      for (TableName table : tables()) {
        if (words.stream().anyMatch(table.table()::equalsIgnoreCase)) {
          lose(table, Cause.UNLOGGED_CHANGE, "is of a kind whose effect is not known");
        }
      }
    }
    if (!harmed.isEmpty()) {
      throw refusal();
    }
    return changed;
  }

  private boolean isInert() {
    Tokens words = sql.rest();
    return words.at(INERT)
        || words.at(Write.STARTS)
        || words.takeAny("CREATE", "ALTER", "DROP") && words.at(OTHER_OBJECTS);
  }

  private void alter(TableName table) {
    for (Tokens clause : sql.rest().split()) {
      if (clause.seek("WITH TABLE")) {
        forbid(table(clause), "replaces rows without logging them");
      }
    }
    // Before the table's own new keys are read, since they use the new names.
    redirect(table, table, Alteration.renaming(sql.rest().split()));
    alter(table, rules -> rules.apply(sql));
    followRenames();
  }

  private void followRenames() {
    for (Milestone each : Milestone.of(statement.tokens(), statement.database())) {
      if (each.was() != null) {
        rename(definitions.canonical(each.was()), definitions.canonical(each.table()));
      }
    }
  }

  private void alter(TableName table, Function<Alteration, ColumnLayout> change) {
    ColumnLayout before = layout(table);
    if (before != null) {
      define(table, () -> change.apply(new Alteration(table, before, dialect(), definitions)));
    }
  }

  private void createIndex() {
    boolean unique = sql.at("CREATE UNIQUE");
    sql.seek("INDEX");
    String name = TableKeys.indexName(sql);
    sql.take("ON");
    alter(table(sql), rules -> rules.addIndex(name, unique, sql));
  }

  /** A new shard starts empty, so the binlog has all of its rows. */
  private void create(TableName table, boolean unlessThere) {
    if (unlessThere && (!definitions.captures(table) || layout(table) != null)) {
      return;
    }
    forbid(table, "creates it anew");
    Tokens like = sql.atGroup() ? sql.rest().group() : sql;
    if (like.take("LIKE")) {
      TableName model = table(like);
      define(table, () -> known(model, table).with(List.of()));
      return;
    }
    TableName database = TableName.ofDatabase(table.database());
    define(
        table,
        () -> ColumnLayout.parse(table, sql, () -> known(database, table).collation(), dialect()));
  }

  /** What a new table takes after. Failing that, the table itself if it has not changed since. */
  private ColumnLayout known(TableName model, TableName table) {
    Optional<ColumnLayout> known = Optional.ofNullable(layout(model));
    if (definitions.captures(table)) {
      known = known.or(() -> definitions.ask(table)).or(() -> definitions.ask(model));
    }
    String what = "makes it after %s, whose definition at that time is not known";
    return known.orElseThrow(
        () -> new Harmful(what.formatted(model.namesDatabase() ? "its database" : model)));
  }

  private void rename(TableName from, TableName to) {
    ColumnLayout moved = layout(from);
    lose(from, Cause.TABLE_MISSING, "renames it");
    if (definitions.captures(to) || harmed.containsKey(to) || layout(to) != null && isUsed(to)) {
      harm(to, new Harmful("gives its name to a table whose rows the job has not seen"));
    }
    redirect(from, to, UnaryOperator.identity());
    if (moved != null) {
      define(to, () -> moved);
    }
  }

  /** A foreign key follows its parent, and the parent's columns, to their new names. */
  private void redirect(TableName from, TableName to, UnaryOperator<String> rename) {
    for (TableName child : tables()) {
      ColumnLayout layout = layout(child);
      List<ForeignKey> keys =
          layout.foreignKeys().stream()
              .map(key -> key.parent().equals(from) ? key.to(to, rename) : key)
              .toList();
      if (!keys.equals(layout.foreignKeys())) {
        changed.put(child, layout.with(keys));
      }
    }
  }

  private void dropDatabase() {
    sql.take("IF EXISTS");
    String dropped = definitions.canonical(TableName.ofDatabase(sql.next())).database();
    tables().stream()
        .filter(table -> table.database().equals(dropped))
        .forEach(table -> lose(table, Cause.TABLE_MISSING, "drops its database"));
  }

  private void defineDatabase(boolean creates) {
    // A database that is not known may be there all the same.
    if (!sql.take("IF NOT EXISTS")) {
      TableName database = definitions.canonical(TableOptions.database(sql, statement.database()));
      define(database, () -> databaseLayout(database, creates));
    }
  }

  private ColumnLayout databaseLayout(TableName database, boolean creates) {
    Dialect dialect = dialect();
    TableOptions options = new TableOptions(dialect);
    while (!sql.done()) {
      if (!options.take(sql)) {
        throw Harmful.unknown(sql);
      }
    }
    if (options.collation() != null) {
      return ColumnLayout.ofDatabase(options.collation());
    }
    return creates
        ? ColumnLayout.ofDatabase(
            dialect.collations().collationById(dialect.session().serverCollation()))
        : Objects.requireNonNullElse(layout(database), ColumnLayout.NONE);
  }

  private void define(TableName table, Supplier<ColumnLayout> definition) {
    try {
      ColumnLayout layout = definition.get();
      if (isUsed(table) || definitions.follows(table, layout)) {
        changed.put(table, layout.withParents(definitions::canonical));
      } else {
        forget(table);
      }
    } catch (Harmful harm) {
      if (isUsed(table)) {
        harm(table, harm);
      }
      forget(table);
    }
  }

  /** For a statement that changes rows and leaves the definition. */
  private void forbid(TableName table, String what) {
    if (layout(table) != null && isUsed(table)) {
      harm(table, new Harmful(what));
    }
  }

  /** For a statement after which the definition is gone or not known. */
  private void lose(TableName table, Cause cause, String what) {
    if (layout(table) != null && isUsed(table)) {
      harm(table, new Harmful(cause, what));
    }
    forget(table);
  }

  private void forget(TableName table) {
    if (layout(table) != null) {
      changed.put(table, ColumnLayout.NONE);
    }
  }

  private boolean isUsed(TableName table) {
    return !definitions.usedColumns(table).isEmpty();
  }

  private ColumnLayout layout(TableName table) {
    ColumnLayout layout =
        changed.containsKey(table) ? changed.get(table) : definitions.layout(table);
    return ColumnLayout.NONE.equals(layout) ? null : layout;
  }

  private List<TableName> tables() {
    return Stream.concat(definitions.tables().stream(), changed.keySet().stream())
        .distinct()
        .filter(table -> layout(table) != null)
        .toList();
  }

  private TableName table(Tokens words) {
    return definitions.canonical(words.table(statement.database()));
  }

  private Dialect dialect() {
    return definitions.dialect(statement.session());
  }

  /** The last harm gives the cause: a table that is swapped for another is not missing. */
  private void harm(TableName table, Harmful harm) {
    harmed.merge(table, harm, (first, last) -> new Harmful(last.cause, first.getMessage()));
  }

  /** It is about all tables that the statement harms, and says what happened to the first. */
  private Refusal refusal() {
    List<TableName> tables = List.copyOf(harmed.keySet());
    Harmful first = harmed.get(tables.get(0));
    String found =
        "MySQL table %s met a statement that %s. The job cannot follow: %s"
            .formatted(tables.get(0), first.getMessage(), statement.shown());
    return definitions.affected(tables).refusal(first.cause, found, "");
  }
}
