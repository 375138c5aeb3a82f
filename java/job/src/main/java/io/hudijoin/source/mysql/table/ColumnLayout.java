package io.hudijoin.source.mysql.table;

import io.hudijoin.source.mysql.ddl.ColumnParser;
import io.hudijoin.source.mysql.ddl.Dialect;
import io.hudijoin.source.mysql.ddl.Harmful;
import io.hudijoin.source.mysql.ddl.Partitioning;
import io.hudijoin.source.mysql.ddl.TableKeys;
import io.hudijoin.source.mysql.ddl.TableOptions;
import io.hudijoin.source.mysql.statement.Session;
import io.hudijoin.source.mysql.statement.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table's columns and keys at some place in the binlog, whose row events give values by position
 * alone. A database has one too, for its collation.
 *
 * @param collation what a new text column gets
 * @param hidden an index on an expression may have added columns after the last
 * @param uniques null, like the foreign keys, in a saved layout that is yet to be completed
 * @param ahead those two were completed at a later place. They may name columns still to come
 * @param lists the values of each LIST partition that is known, by its name in lower case
 */
public record ColumnLayout(
    List<Field> fields,
    List<String> key,
    String collation,
    boolean hidden,
    List<UniqueIndex> uniques,
    List<ForeignKey> foreignKeys,
    boolean ahead,
    Map<String, List<String>> lists) {

  /** Of what is no longer followed. */
  public static final ColumnLayout NONE = ofDatabase(null);

  public static ColumnLayout ofDatabase(String collation) {
    return new ColumnLayout(
        List.of(), List.of(), collation, false, List.of(), List.of(), false, Map.of());
  }

  /** Reads the answer to SHOW CREATE TABLE. Null for a view. */
  public static ColumnLayout printed(TableName table, String definition, Collations collations) {
    Tokens sql = Tokens.of(definition, 0);
    if (!sql.take("CREATE TABLE")) {
      return null;
    }
    sql.table(table.database());
    return parse(table, sql, () -> null, new Dialect(Session.PRINTING, collations, 0));
  }

  /** Reads what follows the name in CREATE TABLE. */
  public static ColumnLayout parse(
      TableName table, Tokens sql, Supplier<String> databaseCollation, Dialect dialect) {
    if (!sql.atGroup()) {
      throw Harmful.unknown(sql);
    }
    List<Tokens> definitions = sql.group().split();
    TableOptions options = new TableOptions(dialect);
    Partitioning partitions = new Partitioning(Map.of(), dialect);
    while (!sql.done()) {
      if (!options.take(sql) && !partitions.take(sql)) {
        dialect.passUnknown(sql);
      }
    }
    String collation = options.collation() == null ? databaseCollation.get() : options.collation();
    List<Field> fields = new ArrayList<>();
    TableKeys keys = new TableKeys(table, NONE, dialect);
    for (Tokens definition : definitions) {
      if (definition.at(TableKeys.STARTS)) {
        keys.add(definition);
      } else {
        fields.add(new ColumnParser(definition, dialect, keys).parse(collation, null));
      }
      dialect.requireDone(definition);
    }
    return keys.layout(fields, collation, partitions.lists());
  }

  /** With the unique and foreign keys that the table has at a later place. */
  public ColumnLayout completedBy(ColumnLayout later) {
    return new ColumnLayout(
        fields, key, collation, hidden, later.uniques, later.foreignKeys, true, Map.of());
  }

  public ColumnLayout with(List<ForeignKey> newKeys) {
    return new ColumnLayout(fields, key, collation, hidden, uniques, newKeys, ahead, lists);
  }

  public ColumnLayout withParents(UnaryOperator<TableName> spell) {
    return with(
        foreignKeys.stream()
            .map(each -> each.to(spell.apply(each.parent()), UnaryOperator.identity()))
            .toList());
  }

  /** The tables whose changes can change this one. */
  public Stream<TableName> cascadingParents() {
    return Stream.ofNullable(foreignKeys)
        .flatMap(List::stream)
        .filter(ForeignKey::cascades)
        .map(ForeignKey::parent);
  }

  /** Whether a key keeps any two rows from agreeing in all of these columns. */
  public boolean uniqueOn(List<String> columns) {
    Predicate<String> among = part -> columns.stream().anyMatch(part::equalsIgnoreCase);
    return !key.isEmpty() && key.stream().allMatch(among)
        || uniques.stream().anyMatch(index -> index.columns().stream().allMatch(among));
  }

  /** Whether a unique index keeps these columns apart, and none of them can be NULL. */
  public boolean ensuresKey(List<String> columns) {
    return uniqueOn(columns)
        && columns.stream().allMatch(each -> indexOf(each) >= 0 && !field(each).nullable());
  }

  /** With these columns as its key, unless it has a primary key. */
  public ColumnLayout orKeyedBy(List<String> columns) {
    return key.isEmpty()
        ? new ColumnLayout(fields, columns, collation, hidden, uniques, foreignKeys, ahead, lists)
        : this;
  }

  public boolean hasKey(List<String> columns) {
    return String.join("\0", key).equalsIgnoreCase(String.join("\0", columns));
  }

  /** Of a column that the table has. */
  public Field field(String column) {
    return fields.get(indexOf(column));
  }

  /** The position of a column, or -1. */
  public int indexOf(String column) {
    return indexOf(fields, column);
  }

  public static int indexOf(List<Field> fields, String column) {
    return IntStream.range(0, fields.size())
        .filter(i -> fields.get(i).name().equalsIgnoreCase(column))
        .findFirst()
        .orElse(-1);
  }
}
