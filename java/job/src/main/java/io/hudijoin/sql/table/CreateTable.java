package io.hudijoin.sql.table;

import io.hudijoin.expression.SqlSyntax;
import io.hudijoin.sql.script.Nodes;
import io.hudijoin.sql.script.Option;
import io.hudijoin.sql.script.Script;
import io.hudijoin.sql.script.ScriptError;
import io.hudijoin.sql.table.Table.Column;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlTableColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlComputedColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlMetadataColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlRegularColumn;
import org.apache.flink.sql.parser.ddl.SqlTableLike;
import org.apache.flink.sql.parser.ddl.SqlTableLike.FeatureOption;
import org.apache.flink.sql.parser.ddl.SqlTableLike.MergingStrategy;
import org.apache.flink.sql.parser.ddl.constraint.SqlTableConstraint;
import org.apache.flink.sql.parser.error.SqlValidateException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Reads a CREATE TABLE, and merges in what its LIKE or its AS gives, by Flink's rules. */
final class CreateTable {
  private final SqlCreateTable statement;
  private final List<String> path;
  private final int line;
  private final List<Option> options;
  private Map<String, Column> columns = new LinkedHashMap<>();
  private List<String> key = List.of();
  private List<String> partitionBy;
  private boolean hasWatermark;

  CreateTable(SqlCreateTable statement, List<String> path) {
    this.statement = statement;
    this.path = path;
    line = Nodes.line(statement);
    if (statement.getDistribution() != null) {
      String fix = "give a Hudi table the option 'hoodie.bucket.index.num.buckets'.";
      throw new ScriptError(line, "DISTRIBUTED is not supported.", fix);
    }
    if (!onlyNamesColumns()) {
      statement.getColumnList().forEach(node -> add(columns, column((SqlTableColumn) node)));
      key = key(statement.getFullConstraints());
    }
    partitionBy = Nodes.names(statement.getPartitionKeyList());
    options = new ArrayList<>(Option.of(statement.getPropertyList()));
    hasWatermark = statement.getWatermark().isPresent();
  }

  Table table(Script script, String warehouse) {
    List<Column> all = List.copyOf(columns.values());
    var table =
        new Table(script, path, line, all, key, partitionBy, options, hasWatermark, warehouse);
    table.requireColumns(key, line);
    table.requireColumns(partitionBy, line);
    return table;
  }

  /** The base's columns come first. */
  void like(SqlTableLike clause, Table base) {
    Map<FeatureOption, MergingStrategy> how = strategies(clause);
    Map<String, Column> merged = new LinkedHashMap<>();
    for (Column column : base.columns()) {
      if (column.type() != null || how.get(feature(column)) != MergingStrategy.EXCLUDING) {
        merged.put(column.name(), column);
      }
    }
    for (Column column : columns.values()) {
      Column earlier = merged.get(column.name());
      if (earlier != null && (earlier.type() != null || feature(earlier) != feature(column))) {
        throw twice("a column " + column.name(), base, "rename it, or leave it out.");
      } else if (earlier != null && how.get(feature(column)) != MergingStrategy.OVERWRITING) {
        throw twice("a column " + column.name(), base, orAdd("OVERWRITING " + feature(column)));
      }
      merged.put(column.name(), column);
    }
    columns = merged;
    if (how.get(FeatureOption.CONSTRAINTS) != MergingStrategy.EXCLUDING && !base.key().isEmpty()) {
      if (!key.isEmpty()) {
        throw twice("a PRIMARY KEY", base, orAdd("EXCLUDING CONSTRAINTS"));
      }
      key = base.key();
    }
    if (how.get(FeatureOption.PARTITIONS) != MergingStrategy.EXCLUDING
        && !base.partitionBy().isEmpty()) {
      if (!partitionBy.isEmpty()) {
        throw twice("a PARTITIONED BY", base, orAdd("EXCLUDING PARTITIONS"));
      }
      partitionBy = base.partitionBy();
    }
    inheritOptions(base, how.get(FeatureOption.OPTIONS));
    hasWatermark |=
        base.hasWatermark() && how.get(FeatureOption.WATERMARKS) != MergingStrategy.EXCLUDING;
  }

  /**
   * Columns that only the statement has come first, and one that the query has too takes the type
   * that the statement gives it. A list of bare names puts the query's columns in that order.
   */
  void as(List<Column> selected) {
    Map<String, Column> query = new LinkedHashMap<>();
    selected.forEach(column -> add(query, column));
    Map<String, Column> merged = new LinkedHashMap<>(columns);
    merged.keySet().removeAll(query.keySet());
    List<String> order =
        onlyNamesColumns() ? Nodes.names(statement.getColumnList()) : List.copyOf(query.keySet());
    if (order.size() != query.size() || !Set.copyOf(order).equals(query.keySet())) {
      throw new ScriptError(
          line,
          "Table %s lists other columns than its query gives.".formatted(Nodes.last(path)),
          "list each of " + String.join(", ", query.keySet()) + " once, or leave the list out.");
    }
    order.forEach(name -> merged.put(name, columns.getOrDefault(name, query.get(name))));
    columns = merged;
  }

  private boolean onlyNamesColumns() {
    return statement.getColumnList().stream().anyMatch(SqlIdentifier.class::isInstance);
  }

  private void inheritOptions(Table base, MergingStrategy how) {
    for (Option own : how == MergingStrategy.INCLUDING ? options : List.<Option>of()) {
      if (base.with().stream().anyMatch(it -> it.key().equals(own.key()))) {
        throw twice("the option '" + own.key() + "'", base, orAdd("OVERWRITING OPTIONS"));
      }
    }
    options.addAll(0, how == MergingStrategy.EXCLUDING ? List.of() : base.with());
  }

  private Map<FeatureOption, MergingStrategy> strategies(SqlTableLike clause) {
    try {
      clause.validate();
    } catch (SqlValidateException e) {
      throw new ScriptError(
          clause.getSourceTable(),
          "LIKE names a feature twice, or overwrites one that cannot be overwritten.",
          "name each once, and use OVERWRITING only for GENERATED, METADATA, OPTIONS and"
              + " WATERMARKS.");
    }
    Map<FeatureOption, MergingStrategy> how = new EnumMap<>(FeatureOption.class);
    clause.getOptions().forEach(it -> how.put(it.getFeatureOption(), it.getMergingStrategy()));
    MergingStrategy all = how.get(FeatureOption.ALL);
    how.putIfAbsent(FeatureOption.OPTIONS, all == null ? MergingStrategy.OVERWRITING : all);
    for (FeatureOption feature : FeatureOption.values()) {
      how.putIfAbsent(feature, all == null ? MergingStrategy.INCLUDING : all);
    }
    return how;
  }

  /** Null for a stored column. */
  private static FeatureOption feature(Column column) {
    if (column.metadata() != null) {
      return FeatureOption.METADATA;
    }
    return column.expression() == null ? null : FeatureOption.GENERATED;
  }

  private ScriptError twice(String what, Table base, String fix) {
    String found = "Table %s has %s, and so has %s, which it is LIKE.";
    return new ScriptError(line, found.formatted(Nodes.last(path), what, base.name()), fix);
  }

  private static String orAdd(String option) {
    return "remove it, or put " + option + " in parentheses after the LIKE.";
  }

  private void add(Map<String, Column> to, Column column) {
    if (to.put(column.name(), column) != null) {
      String found = "Table %s has two columns %s.".formatted(Nodes.last(path), column.name());
      throw new ScriptError(column.line(), found, "rename one.");
    }
  }

  private static List<String> key(List<SqlTableConstraint> keys) {
    if (keys.size() > 1 || keys.stream().anyMatch(it -> it.isUnique() || it.isEnforced())) {
      throw new ScriptError(
          keys.get(keys.size() - 1),
          "Flink SQL takes one constraint a table, and only PRIMARY KEY ... NOT ENFORCED.",
          "write it as PRIMARY KEY (a, b) NOT ENFORCED.");
    }
    return keys.isEmpty() ? List.of() : List.of(keys.get(0).getColumnNames());
  }

  private static Column column(SqlTableColumn node) {
    String name = node.getName().getSimple();
    int line = Nodes.line(node.getName());
    if (node instanceof SqlRegularColumn stored) {
      boolean notNull = Boolean.FALSE.equals(stored.getType().getNullable());
      return new Column(name, line, type(node.getName(), stored.getType()), notNull);
    } else if (node instanceof SqlMetadataColumn it) {
      String type = type(node.getName(), it.getType());
      var metadata = new Table.Metadata(it.getMetadataAlias().orElse(name), type, it.isVirtual());
      return new Column(name, line, null, false, null, metadata);
    }
    SqlNode expression = ((SqlComputedColumn) node).getExpr();
    return new Column(name, line, null, false, expression, null);
  }

  private static String type(SqlIdentifier column, SqlDataTypeSpec spec) {
    String type;
    try {
      type = spell(LogicalTypeParser.parse(SqlSyntax.text(spec), Table.class.getClassLoader()));
    } catch (ValidationException e) {
      type = null;
    }
    if (type == null) {
      throw new ScriptError(
          column,
          "Column " + column.getSimple() + " has a type that Flink SQL does not know.",
          "use Flink's types, such as STRING for TEXT and TIMESTAMP(3) for DATETIME.");
    }
    return type;
  }

  /** One spelling for each type, or null for an unknown one. Flink enforces no length. */
  private static String spell(LogicalType type) {
    if (type.is(LogicalTypeRoot.UNRESOLVED)) {
      return null;
    } else if (type instanceof ArrayType array) {
      String element = spell(array.getElementType());
      return element == null ? null : "ARRAY<" + element + ">";
    } else if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return "STRING";
    }
    return type.is(LogicalTypeFamily.BINARY_STRING) ? "BYTES" : type.copy(true).asSummaryString();
  }
}
