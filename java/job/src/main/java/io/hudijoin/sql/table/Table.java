package io.hudijoin.sql.table;

import io.hudijoin.description.Declaration;
import io.hudijoin.error.Spelling;
import io.hudijoin.expression.SqlSyntax;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.Option;
import io.hudijoin.sql.script.Options;
import io.hudijoin.sql.script.Script;
import io.hudijoin.sql.script.ScriptError;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlCreateTableAs;
import org.apache.flink.sql.parser.ddl.SqlCreateTableLike;
import org.apache.flink.sql.parser.ddl.SqlTableColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlComputedColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlRegularColumn;
import org.apache.flink.sql.parser.ddl.constraint.SqlTableConstraint;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/**
 * A CREATE TABLE.
 *
 * @param warehouse the folder of its catalog, if that is one of Hudi and the table is not TEMPORARY
 * @param hints the OPTIONS hints of one use, which take the place of its own options
 */
public record Table(
    Script script,
    List<String> path,
    SqlCreateTable statement,
    List<Column> columns,
    String warehouse,
    List<SqlHint> hints)
    implements CatalogEntry {

  /** A stored column has a type, a computed one has an expression, and METADATA has neither. */
  public record Column(String name, int line, String type, boolean notNull, SqlNode expression) {
    public boolean isMetadata() {
      return type == null && expression == null;
    }
  }

  static void requireSupported(SqlCreateTable table) {
    if (table instanceof SqlCreateTableAs || table instanceof SqlCreateTableLike) {
      String fix = "list the table's columns, and fill it with INSERT INTO.";
      throw new ScriptError(table, "CREATE TABLE with AS or LIKE is not supported.", fix);
    } else if (table.getDistribution() != null) {
      String fix = "give a Hudi table the option 'hoodie.bucket.index.num.buckets'.";
      throw new ScriptError(table, "DISTRIBUTED is not supported.", fix);
    }
    List<SqlTableConstraint> keys = table.getFullConstraints();
    if (keys.size() > 1 || keys.stream().anyMatch(key -> key.isUnique() || key.isEnforced())) {
      throw new ScriptError(
          keys.get(keys.size() - 1),
          "Flink SQL takes one constraint a table, and only PRIMARY KEY ... NOT ENFORCED.",
          "write it as PRIMARY KEY (a, b) NOT ENFORCED.");
    }
  }

  static Table of(Script script, List<String> path, SqlCreateTable statement, String warehouse) {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (SqlNode node : statement.getColumnList()) {
      String name = ((SqlTableColumn) node).getName().getSimple();
      int line = Nodes.line(((SqlTableColumn) node).getName());
      if (columns.containsKey(name)) {
        String found = "Table %s has two columns %s.".formatted(Nodes.last(path), name);
        throw new ScriptError(line, found, "rename one.");
      } else if (node instanceof SqlRegularColumn stored) {
        boolean notNull = Boolean.FALSE.equals(stored.getType().getNullable());
        columns.put(name, new Column(name, line, type(stored), notNull, null));
      } else {
        SqlNode expression = node instanceof SqlComputedColumn computed ? computed.getExpr() : null;
        columns.put(name, new Column(name, line, null, false, expression));
      }
    }
    var table =
        new Table(script, path, statement, List.copyOf(columns.values()), warehouse, List.of());
    table.requireColumns(table.key(), table.line());
    table.requireColumns(table.partitionBy(), table.line());
    return table;
  }

  /** One spelling for each type. Flink enforces no length. */
  private static String type(SqlRegularColumn column) {
    LogicalType type;
    try {
      type =
          LogicalTypeParser.parse(SqlSyntax.text(column.getType()), Table.class.getClassLoader());
    } catch (ValidationException e) {
      type = null;
    }
    if (type == null || type.is(LogicalTypeRoot.UNRESOLVED)) {
      throw new ScriptError(
          column.getName(),
          "Column " + column.getName().getSimple() + " has a type that Flink SQL does not know.",
          "use Flink's types, such as STRING for TEXT and TIMESTAMP(3) for DATETIME.");
    } else if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return "STRING";
    }
    return type.is(LogicalTypeFamily.BINARY_STRING) ? "BYTES" : type.copy(true).asSummaryString();
  }

  @Override
  public int line() {
    return Nodes.line(statement);
  }

  /** Empty if none is declared. */
  public List<String> key() {
    List<SqlTableConstraint> keys = statement.getFullConstraints();
    return keys.isEmpty() ? List.of() : List.of(keys.get(0).getColumnNames());
  }

  public List<String> partitionBy() {
    return Nodes.names(statement.getPartitionKeyList());
  }

  public List<Column> stored() {
    return columns.stream().filter(column -> column.type != null).toList();
  }

  public List<String> storedNames() {
    return stored().stream().map(Column::name).toList();
  }

  /** None of them has been asked for yet. */
  public Options options() {
    List<Option> options = new ArrayList<>(Option.of(statement.getPropertyList()));
    for (SqlHint hint : hints) {
      int line = Nodes.line(hint);
      hint.getOptionKVPairs().forEach((key, value) -> options.add(new Option(key, value, line)));
    }
    return new Options(script, toString(), line(), options);
  }

  public String connector() {
    return warehouse != null && options().text("connector") == null
        ? "hudi"
        : options().required("connector").strip().toLowerCase(Locale.ROOT);
  }

  public Table hinted(List<SqlHint> given) {
    for (SqlHint hint : given) {
      if (!Nodes.name(hint).equals("OPTIONS")) {
        String found = "The hint " + Nodes.name(hint) + " does not apply to a table.";
        throw new ScriptError(hint, found, "put it right after SELECT, or remove it.");
      }
    }
    return new Table(script, path, statement, columns, warehouse, given);
  }

  public void requireColumns(List<String> names, int line) {
    List<String> known = storedNames();
    for (String name : names) {
      if (!known.contains(name)) {
        String found = this + " has no stored column " + name + "." + Spelling.suggest(name, known);
        throw new ScriptError(line, found, "use one of " + String.join(", ", known) + ".");
      }
    }
  }

  /** What the planner holds against the real table, if that is read. */
  public Declaration.Table declaration(List<String> key, boolean utc) {
    List<Declaration.Field> fields =
        stored().stream()
            .map(it -> new Declaration.Field(it.name, it.line, it.type, null))
            .toList();
    return new Declaration.Table(name(), line(), fields, key, utc);
  }

  /** As a sentence starts with it. Its statement may hold a password. */
  @Override
  public String toString() {
    return "Table " + name();
  }
}
