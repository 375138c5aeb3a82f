package io.hudijoin.source.mysql;

import io.debezium.config.Configuration;
import io.hudijoin.codec.Json;
import io.hudijoin.description.Access.Cascades;
import io.hudijoin.description.Primary;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.plan.Reliance.Heir;
import io.hudijoin.plan.Reliance.LookUp;
import io.hudijoin.plan.types.MySqlTypes;
import io.hudijoin.row.Column;
import io.hudijoin.source.mysql.cascade.CascadeGraph;
import io.hudijoin.source.mysql.table.AffectedTables;
import io.hudijoin.source.mysql.table.Collations;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Says of any table of a server what the job reads from it. One can feed several streams. */
public record Selection(Spec spec, CascadeGraph snapshotGraph, List<Predicate<TableName>> feeds) {
  /** Debezium's setting that holds the {@link Spec}, for the classes that Flink CDC creates. */
  static final String SETTING = "database.hudijoin";

  private static final Map<String, Selection> PARSED =
      Collections.synchronizedMap(new WeakHashMap<>());

  /**
   * {@code primary}, {@code caseless} and {@code spared} are as in the description.
   *
   * @param snapshotGraph the cascades for which the snapshot reads more columns, as JSON
   */
  public record Spec(
      List<CapturedTable> tables,
      Primary primary,
      boolean caseless,
      Cascades spared,
      String snapshotGraph)
      implements Serializable {
    Spec(List<CapturedTable> tables, Primary primary, boolean caseless, Cascades spared) {
      this(tables, primary, caseless, spared, Json.print(CascadeGraph.NONE));
    }

    public List<String> names() {
      return tables.stream().map(CapturedTable::name).toList();
    }

    Spec with(CascadeGraph graph) {
      return new Spec(tables, primary, caseless, spared, Json.print(graph));
    }
  }

  public Selection(Spec spec) {
    this(spec, Json.parse(spec.snapshotGraph, CascadeGraph.class), feeds(spec));
  }

  private static List<Predicate<TableName>> feeds(Spec spec) {
    return spec.tables.stream()
        .map(each -> TableName.matching(each.databases(), each.tables(), spec.caseless))
        .toList();
  }

  /** A reader's connection has its settings without their prefix. */
  public static Selection of(Configuration settings) {
    String json = settings.getString(SETTING, settings.getString("hudijoin"));
    return PARSED.computeIfAbsent(json, any -> new Selection(Json.parse(json, Spec.class)));
  }

  /** One spelling for all that the server takes for the same table. */
  public TableName canonical(TableName table) {
    return spec.caseless ? table.lowerCase() : table;
  }

  /** The numbers of the streams that a table feeds. */
  public IntStream streams(TableName table) {
    return IntStream.range(0, feeds.size()).filter(i -> feeds.get(i).test(table));
  }

  public boolean captures(TableName table) {
    return streams(table).findAny().isPresent();
  }

  /** The streams that a table which is created later can feed. */
  public List<CapturedTable> shards() {
    return spec.tables.stream().filter(each -> each.shardColumn() != null).toList();
  }

  /** Whether a layout is kept: that of a captured table, or of a template for shards. */
  public boolean follows(TableName table, ColumnLayout layout) {
    Predicate<UsedColumn> has = column -> layout.indexOf(column.name()) >= 0;
    Predicate<CapturedTable> fits =
        each -> table.namesDatabase() || each.used().stream().allMatch(has);
    return layout.collation() != null && (captures(table) || shards().stream().anyMatch(fits));
  }

  /** The look-ups that rest on a table's unique indexes. */
  public List<LookUp> lookUps(TableName table) {
    return captured(table).stream().flatMap(each -> each.reliance().lookUps().stream()).toList();
  }

  /** The written tables whose unique columns do. */
  public List<Heir> heirs(TableName table) {
    return captured(table).stream().flatMap(each -> each.reliance().heirs().stream()).toList();
  }

  public List<UsedColumn> used(TableName table) {
    return captured(table).stream().flatMap(each -> each.used().stream()).distinct().toList();
  }

  /** The used columns, and those that cascades need. */
  public List<UsedColumn> inSnapshot(TableName named) {
    TableName table = canonical(named);
    return snapshotGraph.hasChild(table) ? snapshotGraph.table(table).columns() : used(table);
  }

  public boolean sparesCascadesTo(TableName table) {
    return spec.spared.logged()
        || captured(table).stream().allMatch(each -> spec.spared.tables().contains(each.name()));
  }

  public List<String> key(TableName table) {
    return captured(table).get(0).key();
  }

  public AffectedTables affected(List<TableName> tables) {
    Stream<CapturedTable> streams = tables.stream().flatMap(table -> captured(table).stream());
    return new AffectedTables(
        tables, streams.flatMap(each -> each.readers().stream()).distinct().toList());
  }

  /** Refuses a table that the job's streams cannot hold. */
  public void requireFit(TableName table, ColumnLayout layout) {
    for (CapturedTable stream : captured(table)) {
      requireKey(table, layout, stream);
      for (UsedColumn used : stream.used()) {
        Column planned = stream.schema().column(used.name());
        int position = layout.indexOf(used.name());
        if (position < 0) {
          throw misfit(Cause.COLUMN_MISSING, table, "no column " + used.name(), planned);
        }
        Column found = MySqlTypes.column(layout.fields().get(position).described());
        if (found == null
            || !spelling(found.named(used.name())).equals(spelling(planned))
            || !Objects.equals(found.content(), planned.content())) {
          Object shown = found == null ? used.name() + " of an unknown type" : found;
          throw misfit(Cause.DEFINITION_CHANGED, table, "the column " + shown, planned);
        }
      }
    }
  }

  private void requireKey(TableName table, ColumnLayout layout, CapturedTable stream) {
    String found = null;
    if (!layout.key().isEmpty()) {
      found = layout.hasKey(stream.key()) ? null : "the primary key " + layout.key();
    } else if (!stream.key().equals(key(table))) {
      found = "the key %s elsewhere in the job".formatted(key(table));
    } else if (!stream.declaredKey() && !layout.ensuresKey(stream.key())) {
      found = "no such key";
    }
    if (found != null) {
      throw misfit(Cause.DEFINITION_CHANGED, table, found, stream.key());
    }
  }

  /** A captured table's layout, with the key that the job reads it by. */
  public ColumnLayout keyed(TableName table, ColumnLayout layout) {
    return layout.key().isEmpty() && captures(table) ? layout.orKeyedBy(key(table)) : layout;
  }

  private static Column spelling(Column column) {
    return column.collated(Collations.canonical(column.collation()));
  }

  private Refusal misfit(Cause cause, TableName table, String found, Object needed) {
    String text = "MySQL table %s has %s, and the job needs %s.".formatted(table, found, needed);
    return affected(List.of(table))
        .refusal(cause, text, "if it has shards, give them all the same columns and key. Then ");
  }

  /** The streams that a table feeds. */
  public List<CapturedTable> captured(TableName table) {
    return streams(table).mapToObj(spec.tables::get).toList();
  }
}
