package io.hudijoin.source.mysql.ddl;

import io.hudijoin.error.Cause;
import io.hudijoin.source.mysql.history.TableDefinitions;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.Field;
import io.hudijoin.source.mysql.table.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * Applies the clauses of one ALTER TABLE to a layout, and knows each word of them or gives up. As
 * in MySQL, options hold wherever they stand, old names count in what is dropped or changed, and
 * new names in what is added.
 */
final class Alteration {
  /** {@code after} is null for the last place, and empty for the first. */
  private record Placement(Field field, String after) {}

  private final TableName table;
  private final TableDefinitions definitions;
  private final ColumnLayout before;
  private final Dialect dialect;
  private final TableOptions options;
  private final Partitioning partitions;
  private final TableKeys keys;

  /** What becomes of each old column: null if it is dropped. */
  private final List<Field> successors;

  /** The new names of the old columns that the statement defines anew. */
  private final List<String> redefined = new ArrayList<>();

  private final List<Placement> placements = new ArrayList<>();
  private final Map<String, String> indexNames = new HashMap<>();
  private String converted;

  /** The statement forbids MySQL to copy the rows to a new table. */
  private boolean inPlace;

  Alteration(TableName table, ColumnLayout before, Dialect dialect, TableDefinitions definitions) {
    this.table = table;
    this.definitions = definitions;
    this.before = before;
    this.dialect = dialect;
    options = new TableOptions(dialect);
    partitions = new Partitioning(before.lists(), dialect);
    keys = new TableKeys(table, before, dialect);
    successors = new ArrayList<>(before.fields());
  }

  /** Reads what follows the table's name. Returns the new layout if no used value changes. */
  ColumnLayout apply(Tokens sql) {
    List<Tokens> columns = new ArrayList<>();
    while (!sql.done()) {
      if (partitions.take(sql)) {
        break;
      } else if (sql.at("ADD", "MODIFY", "CHANGE", "RENAME COLUMN")) {
        columns.add(sql.clause());
      } else if (!options.take(sql) && !tableClause(sql)) {
        throw Harmful.unknown(sql);
      }
    }
    keys.renameIndexes(indexNames);
    UnaryOperator<String> renamed = renaming(columns);
    keys.rename(name -> newName(name) == null ? null : renamed.apply(name));
    for (Tokens clause : columns) {
      if (clause.at("ADD")) {
        add(clause);
      } else {
        redefine(clause);
      }
      dialect.requireDone(clause);
    }
    ColumnLayout after = keys.layout(arranged(), collation(), partitions.lists());
    Collection<String> used = definitions.usedColumns(table);
    Proof proof = new Proof(before, after, this::newName, redefined, dialect);
    proof.require(used);
    if (!inPlace) {
      proof.requireCopyable(
          used, (column, zone) -> definitions.hasRepeatedTime(table, column, zone));
    }
    if (!keys.guessedName) {
      return after;
    }
    String unknown = "adds a foreign key whose name is not known";
    return after.with(definitions.ask(table).orElseThrow(() -> new Harmful(unknown)).foreignKeys());
  }

  /** The index of CREATE INDEX, from its parts on. */
  ColumnLayout addIndex(String name, boolean unique, Tokens sql) {
    keys.addIndex(name, unique, sql);
    return apply(sql);
  }

  /** What a column is called afterwards: null if it is dropped. */
  private String newName(String column) {
    int position = before.indexOf(column);
    if (position < 0) {
      return column;
    }
    return successors.get(position) == null ? null : successors.get(position).name();
  }

  private String collation() {
    String asked = options.collation();
    if (converted != null && asked != null && !asked.equals(converted)) {
      throw new Harmful("gives it two collations");
    }
    return asked != null ? asked : converted != null ? converted : before.collation();
  }

  private boolean tableClause(Tokens sql) {
    if (sql.take("DROP")) {
      drop(sql);
    } else if (sql.takeAny("RENAME INDEX", "RENAME KEY")) {
      String name = sql.next().toLowerCase(Locale.ROOT);
      sql.take("TO");
      indexNames.put(name, sql.next());
    } else if (sql.take("RENAME")) {
      throw new Harmful(Cause.TABLE_MISSING, "renames it");
    } else if (sql.take("ALTER")) {
      alter(sql);
    } else if (sql.take("CONVERT TO") && sql.takeAny(TableOptions.CHARACTER_SET)) {
      String characterSet = sql.setting();
      converted = dialect.collation(characterSet, sql.take("COLLATE") ? sql.setting() : null, null);
    } else if (sql.takeAny("ALGORITHM", "LOCK")) {
      inPlace |= sql.setting().matches("inplace|instant|none");
    } else if (sql.take("ORDER BY")) {
      do {
        sql.clause();
      } while (sql.take(","));
    } else {
      return sql.takeAny("FORCE", "ENABLE KEYS", "DISABLE KEYS", "WITH VALIDATION")
          || sql.takeAny("WITHOUT VALIDATION", "SECONDARY_LOAD", "SECONDARY_UNLOAD");
    }
    return true;
  }

  private void drop(Tokens sql) {
    if (sql.take("PRIMARY KEY")) {
      keys.dropIndex("PRIMARY");
    } else if (sql.takeAny("INDEX", "KEY")) {
      keys.dropIndex(sql.next());
    } else if (sql.take("FOREIGN KEY")) {
      keys.dropForeign(sql.next());
    } else if (sql.take("CONSTRAINT")) {
      keys.dropConstraint(sql.next());
    } else if (sql.take("CHECK")) {
      sql.next();
    } else {
      sql.take("COLUMN");
      successors.set(position(sql.next()), null);
      sql.takeAny("RESTRICT", "CASCADE");
    }
  }

  private static void alter(Tokens sql) {
    sql.takeAny("INDEX", "CHECK", "CONSTRAINT", "COLUMN");
    sql.next();
    if (sql.take("SET DEFAULT")) {
      sql.passValue();
    } else if (!sql.takeAny("DROP DEFAULT", "SET VISIBLE", "SET INVISIBLE", "VISIBLE", "INVISIBLE")
        && !sql.takeAny("ENFORCED", "NOT ENFORCED")) {
      throw Harmful.unknown(sql);
    }
  }

  /** Gives each column the name that it has after these clauses. */
  static UnaryOperator<String> renaming(List<Tokens> clauses) {
    Map<String, String> names = new HashMap<>();
    for (Tokens each : clauses) {
      Tokens clause = each.rest();
      if (clause.takeAny("CHANGE COLUMN", "CHANGE", "RENAME COLUMN")) {
        String name = clause.next().toLowerCase(Locale.ROOT);
        clause.take("TO");
        names.put(name, clause.next());
      }
    }
    return column -> names.getOrDefault(column.toLowerCase(Locale.ROOT), column);
  }

  private void add(Tokens sql) {
    sql.takeAny("ADD COLUMN", "ADD");
    for (Tokens definition : sql.atGroup() ? sql.group().split() : List.of(sql)) {
      if (definition.at(TableKeys.STARTS)) {
        keys.add(definition);
      } else {
        placements.add(new Placement(parse(definition), after(definition)));
      }
      dialect.requireDone(definition);
    }
  }

  private void redefine(Tokens sql) {
    if (sql.take("RENAME COLUMN")) {
      int position = position(sql.next());
      sql.take("TO");
      successors.set(position, before.fields().get(position).named(sql.next()));
      return;
    }
    boolean renames = sql.at("CHANGE");
    sql.takeAny("CHANGE COLUMN", "CHANGE", "MODIFY COLUMN", "MODIFY");
    int position = position((renames ? sql : sql.rest()).next());
    Field now = parse(sql);
    successors.set(position, now);
    redefined.add(now.name());
    String after = after(sql);
    if (after != null) {
      placements.add(new Placement(now, after));
    }
  }

  private Field parse(Tokens definition) {
    return new ColumnParser(definition, dialect, keys).parse(collation(), converted);
  }

  private int position(String column) {
    int position = before.indexOf(column);
    if (position < 0 || successors.get(position) != before.fields().get(position)) {
      throw new Harmful("names the column " + column + ", which the binlog has not told of");
    }
    return position;
  }

  private static String after(Tokens definition) {
    if (definition.take("AFTER")) {
      return definition.next();
    }
    return definition.take("FIRST") ? "" : null;
  }

  /** FIRST and AFTER take effect at the end, in their order. */
  private List<Field> arranged() {
    List<Field> fields = new ArrayList<>(successors);
    fields.removeIf(Objects::isNull);
    if (converted != null) {
      UnaryOperator<Field> convert =
          old -> ColumnParser.converted(old, converted, dialect.collations());
      fields.replaceAll(field -> redefined.contains(field.name()) ? field : convert.apply(field));
    }
    for (Placement placement : placements) {
      fields.removeIf(field -> field == placement.field);
      String after = placement.after;
      int previous = after == null ? fields.size() - 1 : ColumnLayout.indexOf(fields, after);
      if (previous < 0 && after != null && !after.isEmpty()) {
        throw new Harmful("names the column " + after + ", which the binlog has not told of");
      }
      fields.add(previous + 1, placement.field);
    }
    return fields;
  }
}
