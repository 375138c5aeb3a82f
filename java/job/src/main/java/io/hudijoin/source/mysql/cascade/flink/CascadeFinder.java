package io.hudijoin.source.mysql.cascade.flink;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.plan.types.MySqlTypes;
import io.hudijoin.row.collation.Collation;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.cascade.CascadeGraph;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Reference;
import io.hudijoin.source.mysql.cascade.CascadeGraph.Table;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.Field;
import io.hudijoin.source.mysql.table.ForeignKey;
import io.hudijoin.source.mysql.table.ForeignKey.Action;
import io.hudijoin.source.mysql.table.Reachable;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UniqueIndex;
import io.hudijoin.source.mysql.table.UsedColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Follows foreign keys up from the tables that a job reads. It takes a key only if its actions can
 * delete one of their rows, or change a column that the job uses.
 */
public final class CascadeFinder {
  private static final Set<String> ANY_LENGTH = Set.of("char", "varchar", "varbinary");

  private final Selection selection;
  private final Function<TableName, ColumnLayout> layouts;
  private final Map<TableName, Needs> needs =
      new TreeMap<>(Comparator.comparing(TableName::quoted));

  /** The changes of a table that must not be missed, and the keys that make some. */
  private static final class Needs {
    private final Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> referenced = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final List<ForeignKey> keys = new ArrayList<>();
    private boolean deletes;

    boolean isMetBy(ForeignKey key) {
      Predicate<String> needed =
          name -> columns.contains(name) || !keys.isEmpty() && referenced.contains(name);
      boolean changes = key.columns().stream().anyMatch(needed);
      return key.onDelete() == Action.CASCADE && deletes
          || changes && (key.onDelete() == Action.SET_NULL || key.onUpdate() != Action.RESTRICT);
    }
  }

  /** Names are canonical. {@code layouts} gives null for a table that does not exist. */
  public CascadeFinder(Selection selection, Function<TableName, ColumnLayout> layouts) {
    this.selection = selection;
    this.layouts = layouts;
  }

  /**
   * Gives the graph for {@code tables}, which are all captured tables and any others.
   *
   * @param decoded whether the binlog's rows of a table can be read by its layout
   */
  public CascadeGraph find(Collection<TableName> tables, Predicate<TableName> decoded) {
    for (TableName table : tables) {
      if (selection.captures(table) && !selection.sparesCascadesTo(table)) {
        needAll(table);
      }
    }
    for (boolean grown = true; grown; ) {
      grown = false;
      for (TableName table : List.copyOf(needs.keySet())) {
        try {
          grown |= takeKeys(table);
        } catch (Refusal refusal) {
          throw refusal.about(readBelow(table));
        }
      }
    }
    return graph(decoded);
  }

  /** The captured tables that a table's changes reach, itself included. */
  private List<String> readBelow(TableName top) {
    Function<TableName, Stream<TableName>> children =
        parent ->
            needs.keySet().stream()
                .filter(
                    child ->
                        needs.get(child).keys.stream().map(this::parent).anyMatch(parent::equals));
    return TableName.spelt(
        Reachable.from(Stream.of(top), children).stream().filter(selection::captures).toList());
  }

  private Needs needAll(TableName table) {
    Needs all = needs.computeIfAbsent(table, any -> new Needs());
    all.deletes = true;
    selection.used(table).stream().map(UsedColumn::name).forEach(all.columns::add);
    return all;
  }

  private boolean takeKeys(TableName table) {
    Needs child = needs.get(table);
    int before = child.keys.size();
    for (ForeignKey key : layouts.apply(table).foreignKeys()) {
      if (!child.keys.contains(key)
          && child.isMetBy(key)
          && !selection.spec().spared().keys().contains(key.name())
          && has(table, key.columns())
          && has(parent(key), key.parentColumns())) {
        // A child's state must be right in all of its columns.
        needAll(table).keys.add(key);
        child.columns.addAll(key.columns());
        child.columns.addAll(rowKey(table, key));
        Needs parent = needs.computeIfAbsent(parent(key), any -> new Needs());
        parent.deletes |= key.onDelete() != Action.RESTRICT;
        parent.referenced.addAll(key.parentColumns());
        if (key.onUpdate() != Action.RESTRICT) {
          parent.columns.addAll(key.parentColumns());
        }
      }
    }
    return child.keys.size() > before;
  }

  private TableName parent(ForeignKey key) {
    return selection.canonical(key.parent());
  }

  private boolean has(TableName table, List<String> columns) {
    ColumnLayout layout = layouts.apply(table);
    return layout != null && columns.stream().allMatch(name -> layout.indexOf(name) >= 0);
  }

  private List<String> rowKey(TableName table, ForeignKey key) {
    ColumnLayout layout = selection.keyed(table, layouts.apply(table));
    if (!layout.key().isEmpty() && has(table, layout.key())) {
      return layout.key();
    }
    for (UniqueIndex index : layout.uniques()) {
      List<String> names = index.columns();
      if (!names.isEmpty()
          && has(table, names)
          && fields(table, names).stream().noneMatch(Field::nullable)) {
        return names;
      }
    }
    String found =
        "Cascades pass through %s to a table of the job, and it has no primary key to tell its rows"
            + " by.";
    String fix = "add one. If they never do, give accept_cascades=['%s'] to hj.MySQL().";
    throw Cause.INVALID_JOB
        .refusal(found.formatted(table), fix.formatted(key.name()))
        .about(table.toString());
  }

  private CascadeGraph graph(Predicate<TableName> decoded) {
    List<Table> tables = new ArrayList<>();
    List<Reference> references = new ArrayList<>();
    for (TableName table : needs.keySet()) {
      Needs need = needs.get(table);
      boolean child = !need.keys.isEmpty();
      Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      columns.addAll(need.referenced);
      columns.addAll(child ? need.columns : List.of());
      if (!columns.isEmpty()) {
        List<Field> fields = fields(table, columns);
        List<UsedColumn> used = fields.stream().map(CascadeFinder::column).toList();
        List<String> key =
            child ? names(fields(table, rowKey(table, need.keys.get(0)))) : List.of();
        tables.add(new Table(table, used, key, selection.captures(table), decoded.test(table)));
        need.keys.stream()
            .map(foreign -> reference(table, foreign, fields))
            .sorted(Comparator.comparing(Reference::toString))
            .forEach(references::add);
      }
    }
    return new CascadeGraph(tables, references);
  }

  private Reference reference(TableName table, ForeignKey key, List<Field> kept) {
    List<Field> own = fields(table, key.columns());
    TableName parent = parent(key);
    List<Field> theirs = fields(parent, key.parentColumns());
    List<String> compared = new ArrayList<>();
    boolean copies = kept.stream().noneMatch(field -> isComputedFrom(own, field, table));
    for (int i = 0; i < own.size(); i++) {
      Field field = own.get(i);
      // InnoDB compares and copies what it stores: an ENUM's number, and a CHAR with its padding.
      boolean alike = isStoredAlike(field, theirs.get(i));
      copies &= alike;
      if (field.collation() == null
          ? alike
          : Collation.named(field.collation()).isPresent()
              && field.labels().equals(theirs.get(i).labels())) {
        compared.add(field.name());
      }
    }
    return new Reference(
        table, names(own), parent, names(theirs), key.onDelete(), key.onUpdate(), compared, copies);
  }

  private static boolean isStoredAlike(Field one, Field other) {
    return one.type().equals(other.type())
        && one.labels().equals(other.labels())
        && (ANY_LENGTH.contains(one.type())
            || one.type().endsWith("int")
            || one.length() == other.length() && one.scale() == other.scale());
  }

  private boolean isComputedFrom(List<Field> inputs, Field field, TableName table) {
    return field.generated()
        && layouts.apply(table).fields().stream()
            .filter(other -> other != field && field.mayRead(other))
            .anyMatch(other -> other.generated() || inputs.contains(other));
  }

  private List<Field> fields(TableName table, Collection<String> names) {
    return names.stream().map(layouts.apply(table)::field).toList();
  }

  private static List<String> names(List<Field> fields) {
    return fields.stream().map(Field::name).toList();
  }

  private static UsedColumn column(Field field) {
    return new UsedColumn(
        field.name(), field.type(), MySqlTypes.column(field.described()).kind(), field.collation());
  }
}
