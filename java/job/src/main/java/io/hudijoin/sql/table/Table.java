package io.hudijoin.sql.table;

import io.hudijoin.description.Declaration;
import io.hudijoin.error.Spelling;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.Option;
import io.hudijoin.sql.script.Options;
import io.hudijoin.sql.script.Script;
import io.hudijoin.sql.script.ScriptError;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlNode;

/**
 * A table as {@link CreateTable} has read it.
 *
 * @param key empty if none is declared
 * @param with its options. Of two with one key, the later counts
 * @param warehouse the folder of its catalog, if that is one of Hudi and the table is not TEMPORARY
 */
public record Table(
    Script script,
    List<String> path,
    int line,
    List<Column> columns,
    List<String> key,
    List<String> partitionBy,
    List<Option> with,
    boolean hasWatermark,
    String warehouse)
    implements CatalogEntry {

  /**
   * A stored column has a type, a computed one has an expression, and METADATA has neither. The
   * type is empty where AS leaves it to an expression.
   */
  public record Column(
      String name, int line, String type, boolean notNull, SqlNode expression, Metadata metadata) {
    public Column(String name, int line, String type, boolean notNull) {
      this(name, line, type, notNull, null, null);
    }
  }

  /** {@code key} says what the column holds, such as table_name. */
  public record Metadata(String key, String type, boolean virtual) {}

  public List<Column> stored() {
    return columns.stream().filter(column -> column.type != null).toList();
  }

  public List<String> storedNames() {
    return stored().stream().map(Column::name).toList();
  }

  /** None of them has been asked for yet. */
  public Options options() {
    return new Options(script, toString(), line, with);
  }

  public String connector() {
    return warehouse != null && options().text("connector") == null
        ? "hudi"
        : options().required("connector").strip().toLowerCase(Locale.ROOT);
  }

  /** With the OPTIONS hints of one use, which take the place of its own options. */
  public Table hinted(List<SqlHint> hints) {
    List<Option> all = new ArrayList<>(with);
    for (SqlHint hint : hints) {
      if (!Nodes.name(hint).equals("OPTIONS")) {
        String found = "The hint " + Nodes.name(hint) + " does not apply to a table.";
        throw new ScriptError(hint, found, "put it right after SELECT, or remove it.");
      }
      hint.getOptionKVPairs()
          .forEach((option, value) -> all.add(new Option(option, value, Nodes.line(hint))));
    }
    return new Table(script, path, line, columns, key, partitionBy, all, hasWatermark, warehouse);
  }

  public void requireColumns(List<String> names, int at) {
    List<String> known = storedNames();
    for (String name : names) {
      if (!known.contains(name)) {
        String found = this + " has no stored column " + name + "." + Spelling.suggest(name, known);
        throw new ScriptError(at, found, "use one of " + String.join(", ", known) + ".");
      }
    }
  }

  /** What the planner holds against the real table, if that is read. */
  List<Declaration.Field> fields() {
    return stored().stream()
        .map(it -> new Declaration.Field(it.name, it.line, it.type, null))
        .toList();
  }

  Declaration.Table declaration(List<String> uniqueOn) {
    return new Declaration.Table(name(), line, fields(), uniqueOn);
  }

  /** As a sentence starts with it. Its options may hold a password. */
  @Override
  public String toString() {
    return "Table " + name();
  }
}
