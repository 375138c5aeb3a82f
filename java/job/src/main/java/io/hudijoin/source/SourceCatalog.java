package io.hudijoin.source;

import io.hudijoin.description.DatabaseSchema.Reference;
import io.hudijoin.description.JobDefinition.MySqlTable;
import io.hudijoin.description.SourceTable;
import java.util.List;

/** The tables of a server, as one of the job's logins sees them. Whatever fails is a refusal. */
public interface SourceCatalog extends AutoCloseable {
  /** Tells the server from any other. */
  String uuid();

  /** Whether it reads the names of tables without regard to case. */
  boolean caseless();

  /** In order, without views and the scratch tables of tools that alter a table online. */
  List<String> tables(String database);

  /** Whether a table is known not to be there, rather than hidden from the user. */
  boolean lacks(MySqlTable table);

  /** A checksum, which changes when a table's definition does. */
  int definition(MySqlTable table);

  /** Refuses a table that a job cannot read. */
  SourceTable examine(MySqlTable table);

  /** Those within its database, by name. */
  List<Reference> foreignKeys(MySqlTable table);

  @Override
  void close();
}
