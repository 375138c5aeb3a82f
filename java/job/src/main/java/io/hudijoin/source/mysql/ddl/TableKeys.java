package io.hudijoin.source.mysql.ddl;

import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.Field;
import io.hudijoin.source.mysql.table.ForeignKey;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UniqueIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A table's primary, unique and foreign keys while a statement changes them. */
public final class TableKeys {
  /** What starts a definition that is not a column's. */
  public static final String[] STARTS = {
    "CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK", "INDEX", "KEY", "FULLTEXT", "SPATIAL"
  };

  private final TableName table;
  private final Dialect dialect;
  private final boolean ahead;
  private final List<UniqueIndex> uniques;
  private final List<ForeignKey> foreignKeys;
  List<String> primary;
  private boolean hidden;
  private long lastNumber;

  /**
   * MySQL 5.7 gives a foreign key the name of its index if it adds it without copying the table.
   */
  boolean guessedName;

  public TableKeys(TableName table, ColumnLayout before, Dialect dialect) {
    this.table = table;
    this.dialect = dialect;
    ahead = before.ahead();
    uniques = new ArrayList<>(before.uniques());
    foreignKeys = new ArrayList<>(before.foreignKeys());
    primary = before.key();
    hidden = before.hidden();
    String generated = "(?iu)" + Pattern.quote(table.table()) + "_ibfk_[1-9]\\d{0,9}";
    lastNumber =
        foreignKeys.stream()
            .map(ForeignKey::name)
            .filter(name -> name.matches(generated))
            .mapToLong(name -> Long.parseLong(name.substring(name.lastIndexOf('_') + 1)))
            .max()
            .orElse(0);
  }

  /** The columns of the primary key are NOT NULL, whatever their definitions say. */
  public ColumnLayout layout(
      List<Field> fields, String collation, Map<String, List<String>> lists) {
    UnaryOperator<String> spelt =
        name ->
            fields.stream().map(Field::name).filter(name::equalsIgnoreCase).findAny().orElse(name);
    rename(spelt);
    List<Field> columns =
        fields.stream()
            .map(each -> primary.contains(each.name()) ? each.required() : each)
            .toList();
    List<ForeignKey> foreign = List.copyOf(foreignKeys);
    return new ColumnLayout(
        columns, primary, collation, hidden, List.copyOf(uniques), foreign, ahead, lists);
  }

  /** Reads the definition of an index or a constraint. */
  public void add(Tokens sql) {
    boolean symbol = sql.take("CONSTRAINT") && !sql.at("PRIMARY", "UNIQUE", "FOREIGN", "CHECK");
    String constraint = symbol ? sql.next() : null;
    if (sql.take("CHECK")) {
      sql.group();
      sql.takeAny("ENFORCED", "NOT ENFORCED");
    } else if (sql.take("FOREIGN KEY")) {
      guessedName |=
          indexName(sql) != null
              && !symbol
              && dialect.majorVersion() < 8
              && !dialect.session().checksForeignKeys();
      List<String> columns = sql.group().names();
      sql.take("REFERENCES");
      addForeign(ForeignKey.parse(constraint, columns, sql, table));
    } else if (sql.take("PRIMARY KEY")) {
      indexName(sql);
      primary = parts(sql);
    } else {
      boolean unique = sql.take("UNIQUE");
      sql.takeAny("FULLTEXT", "SPATIAL");
      sql.takeAny("INDEX", "KEY");
      String name = indexName(sql);
      addIndex(name == null ? constraint : name, unique, sql);
    }
  }

  /** Reads an index from its parts on. */
  void addIndex(String name, boolean unique, Tokens sql) {
    List<String> columns = parts(sql);
    if (unique && !columns.isEmpty()) {
      addUnique(name, columns);
    }
  }

  /** Null if it has none. */
  static String indexName(Tokens sql) {
    String name = sql.atGroup() || sql.at("USING") ? null : sql.next();
    if (sql.takeAny("USING", "TYPE")) {
      sql.next();
    }
    return name;
  }

  /** None if one of them is an expression. */
  private List<String> parts(Tokens sql) {
    List<Tokens> parts = sql.group().split();
    while (true) {
      if (sql.takeAny("USING", "TYPE", "KEY_BLOCK_SIZE", "WITH PARSER", "COMMENT")
          || sql.takeAny("ENGINE_ATTRIBUTE", "SECONDARY_ENGINE_ATTRIBUTE")) {
        sql.setting();
      } else if (!sql.takeAny("VISIBLE", "INVISIBLE")) {
        break;
      }
    }
    boolean expression = parts.stream().anyMatch(Tokens::atGroup);
    hidden |= expression;
    return expression ? List.of() : parts.stream().map(Tokens::next).toList();
  }

  void addUnique(String name, List<String> columns) {
    uniques.removeIf(each -> each.isCalled(name));
    uniques.add(new UniqueIndex(name == null ? columns.get(0) : name, columns, name != null));
  }

  /** Reads what follows a column's own REFERENCES, which MySQL ignores before 9.0. */
  void addInline(String column, Tokens sql) {
    ForeignKey key = ForeignKey.parse(null, List.of(column), sql, table);
    if (dialect.majorVersion() >= 9) {
      addForeign(key);
    }
  }

  private void addForeign(ForeignKey key) {
    if (key.parentColumns().isEmpty()) {
      throw new Harmful("adds a foreign key without naming the parent's columns");
    } else if (key.name() != null) {
      dropForeign(key.name());
      foreignKeys.add(key);
    } else if (!(ahead && foreignKeys.stream().anyMatch(each -> alike(each, key)))) {
      foreignKeys.add(key.named(table.table() + "_ibfk_" + ++lastNumber));
    }
  }

  private static boolean alike(ForeignKey one, ForeignKey other) {
    return one.named("").toString().equalsIgnoreCase(other.named("").toString());
  }

  /** An index whose name is not certain counts as gone if the name may be its own. */
  void dropIndex(String name) {
    if (name.equalsIgnoreCase("PRIMARY")) {
      primary = List.of();
    } else if (!uniques.removeIf(each -> each.isCalled(name))) {
      uniques.removeIf(each -> each.mayBeCalled(name));
    }
  }

  boolean dropForeign(String name) {
    return foreignKeys.removeIf(each -> each.name().equalsIgnoreCase(name));
  }

  /** MySQL refuses a name that constraints of two kinds have. */
  void dropConstraint(String name) {
    if (!dropForeign(name)) {
      dropIndex(name);
    }
  }

  /** {@code names} has each new name by the old one in lower case. */
  void renameIndexes(Map<String, String> names) {
    uniques.removeIf(each -> names.keySet().stream().anyMatch(each::mayBeCalled));
    uniques.replaceAll(
        each -> {
          String name = names.getOrDefault(each.name().toLowerCase(Locale.ROOT), each.name());
          return new UniqueIndex(name, each.columns(), each.named());
        });
  }

  /** {@code rename} gives null for a column that is dropped, and so leaves its indexes. */
  void rename(UnaryOperator<String> rename) {
    primary = renamed(primary, rename);
    uniques.replaceAll(
        each -> new UniqueIndex(each.name(), renamed(each.columns(), rename), each.named()));
    uniques.removeIf(each -> each.columns().isEmpty());
    foreignKeys.removeIf(each -> each.columns().stream().map(rename).anyMatch(Objects::isNull));
    foreignKeys.replaceAll(each -> each.from(rename));
  }

  private static List<String> renamed(List<String> columns, UnaryOperator<String> rename) {
    return columns.stream().map(rename).filter(Objects::nonNull).toList();
  }
}
