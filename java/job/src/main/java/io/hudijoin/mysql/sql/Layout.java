package io.hudijoin.mysql.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A table's columns at some place in the binlog, whose row events give values by position alone.
 *
 * @param collation what a new text column gets
 * @param hidden an index on an expression may have added columns after the last
 */
public record Layout(List<Field> fields, List<String> key, String collation, boolean hidden) {
  /** What starts a definition that is not a column's. */
  static final String[] NOT_COLUMNS = {
    "CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK", "INDEX", "KEY", "FULLTEXT", "SPATIAL"
  };

  /** Reads what follows the name in CREATE TABLE. */
  public static Layout parse(Tokens sql, String databaseCollation, Collations collations) {
    List<Tokens> definitions = sql.group().split();
    String collation = collations.declared(sql, Collations.canonical(databaseCollation));
    List<Field> fields = new ArrayList<>();
    List<String> key = new ArrayList<>();
    boolean hidden = false;
    for (Tokens definition : definitions) {
      if (!definition.rest().takeAny(NOT_COLUMNS)) {
        fields.add(Field.parse(definition.rest(), collation, collations));
        if (definition.has("PRIMARY KEY")) {
          key.add(definition.next());
        }
      } else if (definition.has("PRIMARY KEY")) {
        indexParts(definition).forEach(part -> key.add(part.next()));
      } else {
        hidden |= indexesExpression(definition);
      }
    }
    return new Layout(fields, key, collation, hidden);
  }

  static boolean indexesExpression(Tokens index) {
    return !index.has("CHECK") && indexParts(index).stream().anyMatch(Tokens::atGroup);
  }

  private static List<Tokens> indexParts(Tokens index) {
    Tokens sql = index.rest();
    while (!sql.done() && !sql.atGroup()) {
      sql.next();
    }
    return sql.group().split();
  }

  /** The position of a column, or -1. */
  public int indexOf(String column) {
    return IntStream.range(0, fields.size())
        .filter(i -> fields.get(i).name().equalsIgnoreCase(column))
        .findFirst()
        .orElse(-1);
  }
}
