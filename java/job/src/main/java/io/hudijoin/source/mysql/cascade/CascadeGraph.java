package io.hudijoin.source.mysql.cascade;

import io.hudijoin.source.mysql.table.ForeignKey.Action;
import io.hudijoin.source.mysql.table.Reachable;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The foreign keys whose actions can change a table of the job, and the tables at their ends. A
 * table that has such a key is a <i>child</i>, and may be the parent of others too.
 */
public record CascadeGraph(List<Table> tables, List<Reference> references) {
  public static final CascadeGraph NONE = new CascadeGraph(List.of(), List.of());

  /**
   * The columns that the job reads from a table, and those of its keys. A row of it is an array of
   * {@link Cells} in this order.
   *
   * @param key empty unless it is a child
   * @param read whether a stream of the job is made from it
   * @param decoded false while its definition at this place in the binlog is not known, since it
   *     was found after a later change. The binlog's rows of it are then passed over
   */
  public record Table(
      TableName name, List<UsedColumn> columns, List<String> key, boolean read, boolean decoded) {
    /** The position of a column, or -1. */
    public int indexOf(String column) {
      return IntStream.range(0, columns.size())
          .filter(i -> columns.get(i).name().equalsIgnoreCase(column))
          .findFirst()
          .orElse(-1);
    }

    public int[] positions(List<String> names) {
      return names.stream().mapToInt(this::indexOf).toArray();
    }
  }

  /**
   * A foreign key.
   *
   * @param compared those of its columns whose equality in MySQL the job can tell
   * @param copies whether an update changes nothing in a child but these columns, and gives them
   *     the parent's values as they are
   */
  public record Reference(
      TableName child,
      List<String> columns,
      TableName parent,
      List<String> parentColumns,
      Action onDelete,
      Action onUpdate,
      List<String> compared,
      boolean copies) {}

  /** The position of a table, or -1. */
  public int indexOf(TableName table) {
    return tables.stream().map(Table::name).toList().indexOf(table);
  }

  public Table table(TableName name) {
    return tables.get(indexOf(name));
  }

  public boolean hasChild(TableName table) {
    return references.stream().anyMatch(reference -> reference.child.equals(table));
  }

  /** The tables of the job that cascades from a table can reach, and itself if it is one. */
  public List<TableName> readBelow(TableName table) {
    Set<TableName> reached =
        Reachable.from(
            Stream.of(table),
            parent ->
                references.stream().filter(key -> key.parent.equals(parent)).map(Reference::child));
    return tables.stream().filter(Table::read).map(Table::name).filter(reached::contains).toList();
  }

  /** The columns of a table that children refer to. */
  public List<String> referenced(TableName table) {
    return references.stream()
        .filter(reference -> reference.parent.equals(table))
        .flatMap(reference -> reference.parentColumns.stream())
        .distinct()
        .toList();
  }
}
