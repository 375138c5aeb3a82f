package io.hudijoin.description;

import java.util.List;

/** The tables of a MySQL database by name, as a mirror() of all of them would write them. */
public record DatabaseSchema(List<Table> tables) {
  /**
   * Columns are spelt as in the mirror. A table that is skipped has none, and no keys.
   *
   * @param name MySQL's
   * @param mirror the name of its Hudi table, or null if it is skipped
   * @param skipped why it is, or null
   * @param foreignKeys those to the same database's tables that are not skipped, by name
   */
  public record Table(
      String name,
      String mirror,
      String skipped,
      List<String> columns,
      List<String> key,
      List<List<String>> uniques,
      List<Reference> foreignKeys) {}

  /** A foreign key. {@code parent} is MySQL's name. */
  public record Reference(
      String name, List<String> columns, String parent, List<String> parentColumns) {}
}
