package io.hudijoin.source.mysql.cascade;

import io.hudijoin.source.mysql.cascade.CascadeGraph.Table;
import io.hudijoin.source.mysql.table.AffectedTables;
import io.hudijoin.source.mysql.table.TableName;
import java.util.Set;
import java.util.function.BiConsumer;

/** The streams that are made from child tables, and the Hudi tables at their ends. */
public interface Downstream {
  /** Of a deleted row, only the key is given. */
  void emit(Table table, Object[] row, boolean delete);

  /** Whether Hudi tables have the key of each row of this table that the job holds anywhere. */
  boolean mirrors(TableName table);

  /** Starts to list those keys. It gives all that were emitted before this call and not deleted. */
  Listing list(Set<TableName> tables);

  /** What to load again when a table cannot be followed. */
  AffectedTables affected(TableName table);

  /** The keys in Hudi tables. */
  interface Listing {
    /** Whether the tables hold what was emitted by now. */
    boolean isReady();

    /** Gives some of the keys, and returns false after the last. */
    boolean advance(BiConsumer<TableName, Object[]> keys);

    void close();
  }
}
