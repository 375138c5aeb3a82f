package io.hudijoin.sql;

import io.hudijoin.expression.SqlSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.flink.sql.parser.ddl.SqlCreateCatalog;
import org.apache.flink.sql.parser.ddl.SqlCreateDatabase;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlCreateTableAs;
import org.apache.flink.sql.parser.ddl.SqlCreateTableLike;
import org.apache.flink.sql.parser.ddl.SqlCreateView;
import org.apache.flink.sql.parser.ddl.SqlDropTable;
import org.apache.flink.sql.parser.ddl.SqlReset;
import org.apache.flink.sql.parser.ddl.SqlSet;
import org.apache.flink.sql.parser.ddl.SqlTableColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlComputedColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlRegularColumn;
import org.apache.flink.sql.parser.ddl.SqlTableOption;
import org.apache.flink.sql.parser.ddl.SqlUseCatalog;
import org.apache.flink.sql.parser.ddl.SqlUseDatabase;
import org.apache.flink.sql.parser.ddl.constraint.SqlTableConstraint;
import org.apache.flink.sql.parser.dml.RichSqlInsert;
import org.apache.flink.sql.parser.dml.SqlBeginStatementSet;
import org.apache.flink.sql.parser.dml.SqlEndStatementSet;
import org.apache.flink.sql.parser.dml.SqlExecute;
import org.apache.flink.sql.parser.dml.SqlStatementSet;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** The statements of a script. A statement set gives its INSERTs, since all are one job. */
final class Statements {
  private static final Pattern ONLY_PRINTS = Pattern.compile("(SHOW|DESCRIBE|EXPLAIN)\\b.*");

  private final Expressions expressions = new Expressions();
  private final Queries queries = new Queries(expressions);

  List<Part> of(List<? extends SqlNode> statements) {
    List<Part> parts = new ArrayList<>();
    for (SqlNode node : statements) {
      if (node instanceof SqlExecute execute) {
        parts.addAll(of(List.of(execute.getStatement())));
      } else if (node instanceof SqlStatementSet set) {
        parts.addAll(of(set.getInserts()));
      } else if (!(node instanceof SqlBeginStatementSet || node instanceof SqlEndStatementSet)) {
        parts.add(statement(node));
      }
    }
    return parts;
  }

  private Part statement(SqlNode node) {
    if (node instanceof SqlCreateCatalog catalog) {
      return Part.of("catalog", node)
          .with("name", catalog.catalogName())
          .with("ifNotExists", catalog.isIfNotExists())
          .with("options", options(catalog.getPropertyList()));
    } else if (node instanceof SqlCreateDatabase database) {
      return Part.of("database", node)
          .with("name", database.fullDatabaseName())
          .with("options", options(database.getPropertyList()));
    } else if (node instanceof SqlUseCatalog use) {
      return Part.of("use_catalog", node).with("name", use.catalogName());
    } else if (node instanceof SqlUseDatabase use) {
      return Part.of("use_database", node).with("name", use.fullDatabaseName());
    } else if (node instanceof SqlSet set && set.getKey() != null) {
      return Part.of("set", node)
          .with("key", set.getKeyString())
          .with("value", set.getValueString());
    } else if (node instanceof SqlReset reset) {
      return Part.of("reset", node).with("key", reset.getKeyString());
    } else if (node instanceof SqlCreateTable table) {
      return table(table);
    } else if (node instanceof SqlCreateView view) {
      return queries
          .view(view, view.getViewName(), view.getFieldList(), view.getQuery())
          .with("ifNotExists", view.isIfNotExists());
    } else if (node instanceof SqlDropTable drop) {
      return Part.of("drop", node).with("name", drop.fullTableName());
    } else if (node instanceof RichSqlInsert insert) {
      return insert(insert);
    }
    return other(node);
  }

  private static Part other(SqlNode node) {
    if (node.isA(SqlKind.QUERY) || !(node instanceof SqlCall)) {
      return Part.of("select", node);
    }
    String name = ((SqlCall) node).getOperator().getName().toUpperCase(Locale.ROOT);
    if (ONLY_PRINTS.matcher(name).matches() || node instanceof SqlSet || name.equals("ADD JAR")) {
      return Part.of("skipped", node).with("what", name);
    }
    return Part.refused(
        node,
        name + " is not supported.",
        "remove it. A script declares catalogs, databases, tables and views, and fills Hudi tables"
            + " with INSERT INTO ... SELECT.");
  }

  private Part insert(RichSqlInsert insert) {
    if (insert.isOverwrite() || insert.isUpsert() || !insert.getStaticPartitions().isEmpty()) {
      return Part.refused(
          insert,
          "INSERT OVERWRITE, UPSERT and PARTITION (...) are not supported, since the whole table is"
              + " kept equal to the query.",
          "write INSERT INTO, and select the partition's value as a column. To load a table anew,"
              + " use `submit --rebuild`.");
    }
    return Part.of("insert", insert)
        .with("name", ((SqlIdentifier) insert.getTargetTableID()).names)
        .with("hints", Queries.hints(insert.getTableHints()))
        .with("columns", Part.names(insert.getTargetColumnList()))
        .with("query", queries.query(insert.getSource()));
  }

  private Part table(SqlCreateTable table) {
    if (table instanceof SqlCreateTableAs || table instanceof SqlCreateTableLike) {
      return Part.refused(
          table,
          "CREATE TABLE with AS or LIKE is not supported.",
          "list the table's columns, and fill it with INSERT INTO.");
    } else if (table.getDistribution() != null) {
      return Part.refused(
          table,
          "DISTRIBUTED is not supported.",
          "give a Hudi table the option 'hoodie.bucket.index.num.buckets'.");
    }
    List<SqlTableConstraint> keys = table.getFullConstraints();
    if (keys.size() > 1 || keys.stream().anyMatch(key -> key.isUnique() || key.isEnforced())) {
      return Part.refused(
          keys.get(keys.size() - 1),
          "Flink SQL takes one constraint a table, and only PRIMARY KEY ... NOT ENFORCED.",
          "write it as PRIMARY KEY (a, b) NOT ENFORCED.");
    }
    return Part.of("table", table)
        .with("name", table.fullTableName())
        .with("ifNotExists", table.isIfNotExists())
        .with("temporary", table.isTemporary())
        .with("columns", table.getColumnList().stream().map(this::column).toList())
        .with("key", keys.isEmpty() ? List.of() : keys.get(0).getColumnNames())
        .with("partitionBy", Part.names(table.getPartitionKeyList()))
        .with("watermark", table.getWatermark().isPresent())
        .with("options", options(table.getPropertyList()));
  }

  private Part column(SqlNode node) {
    String name = ((SqlTableColumn) node).getName().getSimple();
    SqlNode at = ((SqlTableColumn) node).getName();
    if (node instanceof SqlComputedColumn computed) {
      return Part.of("computed", at)
          .with("name", name)
          .with("expression", expressions.of(computed.getExpr()));
    } else if (node instanceof SqlRegularColumn stored) {
      return Part.of("stored", at)
          .with("name", name)
          .with("type", type(SqlSyntax.text(stored.getType())))
          .with("notNull", Boolean.FALSE.equals(stored.getType().getNullable()));
    }
    return Part.of("metadata", at).with("name", name);
  }

  /** One spelling for each type, or null if Flink has no such type. Flink enforces no length. */
  private static String type(String text) {
    LogicalType type;
    try {
      type = LogicalTypeParser.parse(text, Statements.class.getClassLoader());
    } catch (ValidationException e) {
      return null;
    }
    if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return "STRING";
    } else if (type.is(LogicalTypeFamily.BINARY_STRING)) {
      return "BYTES";
    }
    return type.is(LogicalTypeRoot.UNRESOLVED) ? null : type.copy(true).asSummaryString();
  }

  private static List<Part> options(SqlNodeList options) {
    return options.stream()
        .map(SqlTableOption.class::cast)
        .map(
            option ->
                Part.of("option", option.getKey())
                    .with("key", option.getKeyString())
                    .with("value", option.getValueString()))
        .toList();
  }
}
