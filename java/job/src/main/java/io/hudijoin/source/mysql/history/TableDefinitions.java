package io.hudijoin.source.mysql.history;

import io.debezium.relational.Table;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.plan.Reliance;
import io.hudijoin.plan.Reliance.Heir;
import io.hudijoin.plan.Reliance.LookUp;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.binlog.Event;
import io.hudijoin.source.mysql.cascade.CascadeGraph;
import io.hudijoin.source.mysql.cascade.flink.CascadeFinder;
import io.hudijoin.source.mysql.ddl.Ddl;
import io.hudijoin.source.mysql.ddl.Dialect;
import io.hudijoin.source.mysql.ddl.Milestone;
import io.hudijoin.source.mysql.ddl.Milestone.Kind;
import io.hudijoin.source.mysql.history.DdlHistory.Place;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.statement.Session;
import io.hudijoin.source.mysql.statement.Statement;
import io.hudijoin.source.mysql.statement.Write;
import io.hudijoin.source.mysql.table.AffectedTables;
import io.hudijoin.source.mysql.table.Collations;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.TableName;
import io.hudijoin.source.mysql.table.UsedColumn;
import io.hudijoin.source.mysql.values.CharacterSets;
import io.hudijoin.source.mysql.values.DebeziumTableStub;
import io.hudijoin.source.mysql.values.RowImages;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The captured tables, their templates and their ancestors (see {@link CurrentDefinitions}), as
 * they are where the binlog is being read.
 */
public final class TableDefinitions {
  private static final Logger LOG = LoggerFactory.getLogger(TableDefinitions.class);

  private final Selection selection;
  private final ServerLookups server;
  private final CharacterSets text;
  private final DdlHistory history;
  private final StatementReach reach;
  private final Map<TableName, ColumnLayout> layouts = new HashMap<>();
  private final Map<TableName, RowImages> images = new HashMap<>();
  private final Map<TableName, RowImages> cascadeImages = new HashMap<>();
  private CascadeGraph cascades = CascadeGraph.NONE;

  /** The tables whose layouts the cascades rest on, or wait for. */
  private Set<TableName> ancestors = Set.of();

  private Place place = new Place("", 0);

  public TableDefinitions(
      Map<TableName, ColumnLayout> saved, Selection selection, ServerLookups server) {
    this.selection = selection;
    this.server = server;
    text = new CharacterSets(server);
    history = new DdlHistory(server, selection::canonical);
    reach = new StatementReach(this, server, history);
    for (TableName table : saved.keySet()) {
      ColumnLayout layout = saved.get(table);
      if (layout.foreignKeys() == null) {
        layout = layout.completedBy(server.find(table).orElse(ColumnLayout.NONE));
      }
      keep(table, layout);
    }
    // An index can go between the job's check and the place that the binlog is first read from.
    layouts.keySet().forEach(table -> requireUnique(table, "."));
    tellHeirs();
  }

  /** Finds the cascades where the reading starts. Returns the stubs of the layouts it adds. */
  public List<Table> start(String file, long position) {
    place = new Place(file, position);
    return findCascades();
  }

  public CascadeGraph cascades() {
    return cascades;
  }

  /** Null for a table whose rows nothing needs. */
  public RowImages images(TableName named) {
    TableName table = selection.canonical(named);
    if (!selection.captures(table)) {
      return ancestors.contains(table) ? cascadeImages(table) : null;
    } else if (!layouts.containsKey(table)) {
      String found =
          "The binlog has rows of %s, which the job's user could not see when the job began.";
      String fix = "grant SELECT on it, or narrow the pattern of the shards. Then ";
      throw affected(List.of(table)).refusal(Cause.UNLOGGED_CHANGE, found.formatted(table), fix);
    }
    return images.computeIfAbsent(
        table,
        any -> {
          selection.requireFit(table, layouts.get(table));
          return images(table, selection.used(table), selection.key(table));
        });
  }

  /** Null unless the table is in the graph of the cascades, and its layout is known. */
  public RowImages cascadeImages(TableName table) {
    return cascadeImages.computeIfAbsent(
        table,
        any -> {
          if (cascades.indexOf(table) < 0 || !layouts.containsKey(table)) {
            return null;
          }
          List<String> old = new ArrayList<>(cascades.referenced(table));
          old.addAll(cascades.table(table).key());
          return images(table, cascades.table(table).columns(), old);
        });
  }

  private RowImages images(TableName table, List<UsedColumn> columns, List<String> old) {
    List<String> names = columns.stream().map(UsedColumn::name).toList();
    return new RowImages(
        table,
        selection.keyed(table, layouts.get(table)),
        names,
        old,
        affected(List.of(table)),
        server,
        text);
  }

  /**
   * A parent that is new to the job is asked for. If DDL on it is still to come, the answer serves
   * for the graph alone, and it is asked for again after each statement.
   */
  private List<Table> findCascades() {
    List<Table> stubs = new ArrayList<>();
    Map<TableName, Optional<ColumnLayout>> later = new HashMap<>();
    Set<TableName> asked = new HashSet<>();
    Function<TableName, ColumnLayout> asking =
        table -> {
          if (asked.add(table) && !layouts.containsKey(table)) {
            later.put(table, new CurrentDefinitions(selection, server).ancestor(table));
            ask(table).ifPresent(now -> stubs.add(define(table, now)));
          }
          return layouts.containsKey(table) ? layouts.get(table) : later.get(table).orElse(null);
        };
    List<TableName> known = List.copyOf(layouts.keySet());
    cascades = new CascadeFinder(selection, asking).find(known, layouts::containsKey);
    ancestors = asked;
    cascadeImages.clear();
    return stubs;
  }

  /**
   * Stops at a statement that may change what the job has read. Returns the stubs of the tables
   * whose layouts it changes.
   *
   * @param next the position after the statement's event
   */
  public List<Table> follow(Statement statement, String file, long next) {
    place = new Place(file, next);
    Write.of(statement)
        .ifPresent(write -> reach.requireNone(write, statement.session().databases(), place));
    boolean defines = !Milestone.of(statement.tokens(), statement.database()).isEmpty();
    if (defines) {
      reach.forget();
    }
    List<Table> stubs = followDdl(statement);
    if (!stubs.isEmpty()) {
      tellHeirs();
    }
    if (!stubs.isEmpty() || defines && !layouts.keySet().containsAll(ancestors)) {
      stubs.addAll(findCascades());
    }
    return stubs;
  }

  /** The log gives a statement's place, since its text may hold values. */
  private List<Table> followDdl(Statement statement) {
    List<Table> stubs = new ArrayList<>();
    try {
      Map<TableName, ColumnLayout> changed = new Ddl(statement, this).follow();
      for (TableName table : changed.keySet()) {
        stubs.add(define(table, changed.get(table)));
        requireUnique(table, ": " + statement.shown());
      }
      if (!changed.isEmpty()) {
        LOG.info(
            "DDL on {} before {} is followed: it changes no used value", changed.keySet(), place);
      }
    } catch (Refusal stop) {
      LOG.info("DDL on {} before {} cannot be followed: {}", stop.tables(), place, stop.cause());
      throw stop;
    }
    return stubs;
  }

  /** Returns the table's new stub. */
  private Table define(TableName table, ColumnLayout layout) {
    selection.requireFit(table, layout);
    keep(table, layout);
    return DebeziumTableStub.forBinlog(table, layout).getTable();
  }

  private void keep(TableName table, ColumnLayout layout) {
    images.remove(table);
    if (layout.equals(ColumnLayout.NONE)) {
      layouts.remove(table);
    } else {
      layouts.put(table, layout.withParents(selection::canonical));
    }
  }

  /**
   * An index that the server has again is no loss: a look-up is exact once its rows are unique, and
   * the next statement that drops it is seen too.
   */
  private boolean hasLost(TableName table, List<String> unique) {
    return !layouts.get(table).uniqueOn(unique)
        && server.find(table).filter(now -> now.uniqueOn(unique)).isEmpty();
  }

  /** One shard without the index is enough. */
  private void tellHeirs() {
    Map<Heir, Boolean> lost = new HashMap<>();
    for (TableName table : layouts.keySet()) {
      selection
          .heirs(table)
          .forEach(heir -> lost.merge(heir, hasLost(table, heir.columns()), Boolean::logicalOr));
    }
    Reliance.tell(List.copyOf(lost.keySet()), lost::get);
  }

  private void requireUnique(TableName table, String ending) {
    List<LookUp> broken =
        selection.lookUps(table).stream().filter(each -> hasLost(table, each.columns())).toList();
    if (!broken.isEmpty()) {
      throw Cause.DEFINITION_CHANGED
          .refusal(
              "MySQL table %s is left without the unique index on %s that a look-up rests on%s"
                  .formatted(table, String.join(", ", broken.get(0).columns()), ending),
              "add the index again. Or, to join all rows that match, "
                  + Refusal.refill(broken.stream().map(LookUp::table).distinct().toList()))
          .about(table.toString());
    }
  }

  /** A statement is logged in the character set of the client that sent it. */
  public Statement decode(Event event) throws IOException {
    Event.Query query = event.query();
    Session session = Session.of(query.variables());
    String ascii = new String(query.sql(), StandardCharsets.US_ASCII);
    String characterSet =
        session.clientCollation() == 0 || ascii.chars().allMatch(c -> c < 0x80)
            ? "utf8mb4"
            : Collations.characterSetOf(server.collationById(session.clientCollation()));
    return new Statement(text.decoder(characterSet).apply(query.sql()), query.database(), session);
  }

  public Dialect dialect(Session session) {
    return new Dialect(session, server, server.majorVersion());
  }

  public TableName canonical(TableName table) {
    return selection.canonical(table);
  }

  public boolean captures(TableName table) {
    return selection.captures(table);
  }

  /** Whether a table or database that is not captured is worth following. */
  public boolean follows(TableName table, ColumnLayout layout) {
    // With the layout of an ancestor, it may be that table under a new name.
    return selection.follows(table, layout)
        || ancestors.stream()
            .anyMatch(each -> each.equals(table) || layout.equals(layouts.get(each)));
  }

  /** The tables and databases that have a layout, by their canonical names. */
  public Collection<TableName> tables() {
    return layouts.keySet();
  }

  /** Null unless the table is followed and exists. */
  public ColumnLayout layout(TableName table) {
    return layouts.get(selection.canonical(table));
  }

  /** With none, a change that cannot be followed stops nothing, and the table is forgotten. */
  public Collection<String> usedColumns(TableName table) {
    boolean between = !selection.captures(table) && cascades.hasChild(table);
    return (between ? cascades.table(table).columns() : selection.used(table))
        .stream().map(UsedColumn::name).toList();
  }

  /**
   * How the server has a table or database, if the binlog shows no change since this place. The
   * server is asked first, so that the binlog holds all that led to its answer.
   */
  public Optional<ColumnLayout> ask(TableName table) {
    Kind[] changes = {Kind.CREATED, Kind.ALTERED, Kind.REPLACED};
    return server
        .find(table)
        .filter(now -> !history.happensAfter(place, table, changes))
        .map(now -> now.withParents(selection::canonical));
  }

  /**
   * Whether a TIMESTAMP column may have had a value here whose local time in a zone comes twice. A
   * row that has changed since is put right by that change, unless its key is what shifted.
   */
  public boolean hasRepeatedTime(TableName table, String column, String zone) {
    return !server.isSteady(zone)
        && (selection.keyed(table, layouts.get(table)).key().stream()
                .anyMatch(column::equalsIgnoreCase)
            || server.find(table).filter(now -> now.indexOf(column) >= 0).isEmpty()
            || server.hasRepeatedTime(table, column, zone));
  }

  /** What to load again when these tables cannot be followed. */
  public AffectedTables affected(List<TableName> tables) {
    Function<TableName, Stream<TableName>> read =
        table -> captures(table) ? Stream.of(table) : cascades.readBelow(table).stream();
    return selection.affected(
        tables.stream().map(this::canonical).flatMap(read).distinct().toList());
  }
}
