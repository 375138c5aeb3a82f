package io.hudijoin.row;

import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The columns and primary key of a stream of keyed changes. A row of kind DELETE is sure to hold
 * its key columns and nothing else. Any other row is an upsert.
 *
 * @param uniques other sets of columns in which no two rows agree, unless one holds a NULL
 */
public record Schema(List<Column> columns, List<String> key, List<List<String>> uniques)
    implements Serializable {
  public Schema {
    columns = List.copyOf(columns);
    key = List.copyOf(key);
    uniques = List.copyOf(uniques);
  }

  public Schema(List<Column> columns, List<String> key) {
    this(columns, key, List.of());
  }

  /** Whether rows of the two are stored alike. An index that comes or goes changes no row. */
  public boolean storesAs(Schema other) {
    return columns.equals(other.columns) && key.equals(other.key);
  }

  public boolean hasFloatInKey() {
    return key.stream()
        .map(name -> column(name).kind())
        .anyMatch(kind -> kind == Kind.FLOAT || kind == Kind.DOUBLE);
  }

  public Schema renamed(UnaryOperator<String> rename) {
    return new Schema(
        columns.stream().map(column -> column.named(rename.apply(column.name()))).toList(),
        key.stream().map(rename).toList(),
        uniques.stream().map(unique -> unique.stream().map(rename).toList()).toList());
  }

  /** Those of the wanted columns that are here, in that order, and then the rest of the key. */
  public Schema keeping(List<String> wanted) {
    List<String> kept =
        Stream.concat(wanted.stream().filter(names()::contains), key.stream()).distinct().toList();
    return new Schema(
        kept.stream().map(this::column).toList(),
        key,
        uniques.stream().filter(kept::containsAll).toList());
  }

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  public Column column(String name) {
    return columns.get(names().indexOf(name));
  }

  public int[] positions(List<String> wanted) {
    return wanted.stream().mapToInt(names()::indexOf).toArray();
  }

  public TypeInformation<RowData> rowType() {
    return InternalTypeInfo.ofFields(
        columns.stream().map(Column::logicalType).toArray(LogicalType[]::new),
        names().toArray(String[]::new));
  }

  @Override
  public String toString() {
    return columns + " key " + key;
  }
}
