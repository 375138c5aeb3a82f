package io.hudijoin.source.mysql.statement;

import io.hudijoin.source.mysql.ddl.Ddl;
import io.hudijoin.source.mysql.table.Collations;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** A statement in the binlog, and the session that ran it. */
public final class Statement {
  private static final int SHOWN_CHARACTERS = 300;

  /** What is known of the server and of the job. Its tables' names are canonical. */
  public interface Scope {
    Collations collations();

    int majorVersion();

    /** One spelling for all that the server takes for the same table. */
    TableName canonical(TableName table);

    boolean captures(TableName table);

    /** Whether a table or database that is not captured is worth following. */
    boolean follows(TableName table, ColumnLayout layout);

    /** The tables and databases that have a layout. */
    Collection<TableName> tables();

    /** Null unless the table is followed and exists. */
    ColumnLayout layout(TableName table);

    /** With none, a change that cannot be followed stops nothing, and the table is forgotten. */
    Collection<String> usedColumns(TableName table);

    /** How the server has a table or database, if the binlog shows no change since this place. */
    Optional<ColumnLayout> ask(TableName table);

    /**
     * Whether a TIMESTAMP column may have had a value here whose local time in a zone comes twice.
     */
    boolean hasRepeatedTime(TableName table, String column, String zone);

    /** The fix when a table cannot be followed. */
    String reload(TableName table);
  }

  /** A table's layout from here on, or {@link ColumnLayout#NONE}. */
  public record Change(TableName table, ColumnLayout layout) {}

  private final String text;
  private final String database;
  private final Session session;
  private final Tokens sql;

  public Statement(String text, String database, Session session) {
    this.text = text;
    this.database = database;
    this.session = session;
    sql = Tokens.of(text, session.sqlMode());
  }

  public Tokens tokens() {
    return sql.rest();
  }

  public Session session() {
    return session;
  }

  public String database() {
    return database;
  }

  /** Refuses DDL that is not proven to leave all used values, rows and keys as they are. */
  public List<Change> changes(Scope scope) {
    return new Ddl(this, scope).follow();
  }

  /** For a message. */
  public String shown() {
    String line = text.strip().replaceAll("[\\s\\p{Cntrl}]+", " ");
    return line.length() > SHOWN_CHARACTERS ? line.substring(0, SHOWN_CHARACTERS) + "..." : line;
  }
}
