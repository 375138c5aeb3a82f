package io.hudijoin.plan.types;

import io.hudijoin.description.JobDescription.FromMySql;
import io.hudijoin.description.JobDescription.SourceColumn;
import io.hudijoin.description.SourceTable;
import io.hudijoin.error.Cause;
import io.hudijoin.row.Column;
import io.hudijoin.row.Content;
import io.hudijoin.row.Kind;
import io.hudijoin.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.types.logical.DecimalType;

/** Gives each MySQL column a kind that holds all of its values. */
public final class MySqlTypes {
  /** MySQL stores each as a spatial reference id of four bytes, and then well-known binary. */
  public static final Set<String> SPATIAL =
      Set.of(
          "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geomcollection",
          "geometrycollection");

  private static final int UNSIGNED_BIGINT_DIGITS = 20;

  private MySqlTypes() {}

  /** The columns of {@code metadata}, as in {@link FromMySql}, come last. */
  public static Schema schema(SourceTable table, Map<String, String> metadata) {
    List<Column> columns = new ArrayList<>();
    table.columns().forEach(each -> columns.add(readable(table, each)));
    for (String column : metadata.keySet()) {
      if (columns.stream().map(Column::name).anyMatch(column::equalsIgnoreCase)) {
        String found = "%s.%s has a column %s already, so metadata cannot have that name.";
        throw Cause.INVALID_JOB.refusal(
            found.formatted(table.database(), table.name(), column), "choose another.");
      }
      columns.add(
          metadata.get(column).equals(FromMySql.OP_TS)
              ? Column.of(column, Kind.TIMESTAMP)
              : Column.of(column, Kind.STRING).collated("utf8mb4_bin"));
    }
    return new Schema(columns, table.key(), table.uniques());
  }

  private static Column readable(SourceTable table, SourceColumn source) {
    Column column = column(source);
    if (column == null) {
      String name = table.database() + "." + table.name();
      String found =
          "Column %s of %s has the type %s, which hudijoin cannot read."
              .formatted(source.name(), name, source.dataType());
      String fix = "move the column to a table of its own, or store it as text or bytes.";
      throw Cause.INVALID_JOB.refusal(found, fix).about(name);
    }
    return column;
  }

  /** Null for a type that is not known. */
  public static Column column(SourceColumn source) {
    String name = source.name();
    return switch (source.dataType()) {
      case "tinyint", "smallint", "mediumint", "year" -> Column.of(name, Kind.INT);
      case "int" -> Column.of(name, source.unsigned() ? Kind.BIGINT : Kind.INT);
      case "bigint" ->
          source.unsigned()
              ? new Column(name, Kind.DECIMAL, UNSIGNED_BIGINT_DIGITS, 0, null)
              : Column.of(name, Kind.BIGINT);
      case "decimal" ->
          source.precision() <= DecimalType.MAX_PRECISION
              ? new Column(name, Kind.DECIMAL, source.precision(), source.scale(), null)
              : Column.of(name, Kind.STRING)
                  .containing(new Content(Content.Type.DECIMAL, source.scale()));
      case "float" -> Column.of(name, Kind.FLOAT);
      case "double" -> Column.of(name, Kind.DOUBLE);
      case "bit" ->
          source.precision() == 1
              ? Column.of(name, Kind.BOOLEAN)
              : Column.of(name, Kind.BYTES)
                  .containing(new Content(Content.Type.BIT, (source.precision() + 7) / Byte.SIZE));
      case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set" ->
          new Column(name, Kind.STRING, 0, 0, source.collation());
      case "json" -> Column.of(name, Kind.STRING).containing(new Content(Content.Type.JSON, 0));
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" ->
          Column.of(name, Kind.BYTES);
      case "date" -> Column.of(name, Kind.DATE);
      case "datetime" -> Column.of(name, Kind.DATETIME);
      case "timestamp" -> Column.of(name, Kind.TIMESTAMP);
      case "time" -> Column.of(name, Kind.TIME);
      default -> SPATIAL.contains(source.dataType()) ? Column.of(name, Kind.BYTES) : null;
    };
  }
}
