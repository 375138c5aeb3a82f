package io.hudijoin.source.mysql.ddl;

import io.hudijoin.source.mysql.statement.Session;
import io.hudijoin.source.mysql.table.AffectedTables;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** What is known of the server and of the job. Its tables' names are canonical. */
public interface Scope {
  Dialect dialect(Session session);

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

  /** What to load again when these tables cannot be followed. */
  AffectedTables affected(List<TableName> tables);
}
