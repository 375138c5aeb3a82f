package io.hudijoin.mysql;

import io.debezium.relational.Table;
import io.debezium.relational.history.TableChanges.TableChange;
import io.hudijoin.Refusal;
import io.hudijoin.mysql.CapturedTable.LookUp;
import io.hudijoin.mysql.CapturedTable.Used;
import io.hudijoin.mysql.History.Place;
import io.hudijoin.mysql.sql.Collations;
import io.hudijoin.mysql.sql.Layout;
import io.hudijoin.mysql.sql.Milestone;
import io.hudijoin.mysql.sql.Milestone.Kind;
import io.hudijoin.mysql.sql.Session;
import io.hudijoin.mysql.sql.Statement;
import io.hudijoin.mysql.sql.TableName;
import io.hudijoin.mysql.sql.Write;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The captured tables and their {@link Templates}, as they are where the binlog is being read. */
final class Layouts implements Statement.Scope {
  private final Selection selection;
  private final Lookups server;
  private final CharacterSets text;
  private final History history;
  private final Reach reach;
  private final Map<TableName, Layout> layouts = new HashMap<>();
  private final Map<TableName, RowImages> images = new HashMap<>();
  private Place place = new Place("", 0);

  Layouts(Collection<TableChange> saved, Selection selection, Lookups server) {
    this.selection = selection;
    this.server = server;
    text = new CharacterSets(server);
    history = new History(server, selection::canonical);
    reach = new Reach(this, selection, server, history);
    for (TableChange carrier : saved) {
      TableName table = Carrier.name(carrier.getId());
      Layout layout = Carrier.layout(carrier);
      keep(
          table,
          layout.foreignKeys() == null
              ? layout.completedBy(server.find(table).orElse(Layout.NONE))
              : layout);
    }
    // An index can go between the job's check and the place that the binlog is first read from.
    layouts.keySet().forEach(table -> requireUnique(table, "."));
  }

  /** Null for a table that is not captured. */
  RowImages images(TableName named) {
    TableName table = selection.canonical(named);
    if (!layouts.containsKey(table) && selection.captures(table)) {
      throw new Refusal(
          "The binlog has rows of %s, which the job's user could not see when the job began."
              .formatted(table),
          "grant SELECT on it, or narrow the pattern of the shards. Then "
              + selection.reload(table));
    }
    return selection.captures(table)
        ? images.computeIfAbsent(
            table, any -> new RowImages(table, layouts.get(table), selection, server, text))
        : null;
  }

  /**
   * Stops at a statement that may change what the job has read. Returns the carriers of the tables
   * whose layouts it changes.
   *
   * @param next the position after the statement's event
   */
  List<Table> follow(Statement statement, String file, long next) {
    place = new Place(file, next);
    Write.of(statement)
        .ifPresent(write -> reach.requireNone(write, statement.session().databases(), place));
    if (!Milestone.of(statement.tokens(), statement.database()).isEmpty()) {
      reach.forget();
    }
    List<Table> carriers = new ArrayList<>();
    for (Statement.Change change : statement.changes(this)) {
      selection.requireFit(change.table(), change.layout());
      keep(change.table(), change.layout());
      carriers.add(Carrier.forBinlog(change.table(), change.layout(), selection).getTable());
      requireUnique(change.table(), ": " + statement.shown());
    }
    return carriers;
  }

  private void keep(TableName table, Layout layout) {
    images.remove(table);
    if (layout.equals(Layout.NONE)) {
      layouts.remove(table);
    } else {
      layouts.put(table, layout.withParents(selection::canonical));
    }
  }

  /**
   * An index that the server has again is no loss: a look-up is exact once its rows are unique, and
   * the next statement that drops it is seen too.
   */
  private void requireUnique(TableName table, String cause) {
    List<LookUp> broken =
        selection.lookUps(table).stream()
            .filter(each -> !layouts.get(table).uniqueOn(each.columns()))
            .filter(
                each -> server.find(table).filter(now -> now.uniqueOn(each.columns())).isEmpty())
            .toList();
    if (!broken.isEmpty()) {
      throw new Refusal(
          "MySQL table %s is left without the unique index on %s that a look-up rests on%s"
              .formatted(table, String.join(", ", broken.get(0).columns()), cause),
          "add the index and submit again. Or, to join all rows that match, "
              + Refusal.rebuild(broken.stream().map(LookUp::table).distinct().toList()));
    }
  }

  /** A statement is logged in the character set of the client that sent it. */
  Statement decode(BinlogEvents.Query query) {
    Session session = new Session(query.variables());
    String ascii = new String(query.sql(), StandardCharsets.US_ASCII);
    String characterSet =
        session.clientCollation() == 0 || ascii.chars().allMatch(c -> c < 0x80)
            ? "utf8mb4"
            : Collations.characterSetOf(server.collationById(session.clientCollation()));
    return new Statement(text.decoder(characterSet).apply(query.sql()), query.database(), session);
  }

  @Override
  public Collations collations() {
    return server;
  }

  @Override
  public int majorVersion() {
    return server.majorVersion();
  }

  @Override
  public TableName canonical(TableName table) {
    return selection.canonical(table);
  }

  @Override
  public boolean captures(TableName table) {
    return selection.captures(table);
  }

  @Override
  public boolean follows(TableName table, Layout layout) {
    return selection.follows(table, layout);
  }

  @Override
  public Collection<TableName> tables() {
    return layouts.keySet();
  }

  @Override
  public Layout layout(TableName table) {
    return layouts.get(selection.canonical(table));
  }

  @Override
  public Collection<String> usedColumns(TableName table) {
    return selection.used(table).stream().map(Used::name).toList();
  }

  /** The server is asked first, so that the binlog holds all that led to its answer. */
  @Override
  public Optional<Layout> ask(TableName table) {
    return server
        .find(table)
        .filter(
            now -> !history.happensAfter(place, table, Kind.CREATED, Kind.ALTERED, Kind.REPLACED))
        .map(now -> now.withParents(selection::canonical));
  }

  /** A row that has changed since is put right by that change, unless its key is what shifted. */
  @Override
  public boolean hasRepeatedTime(TableName table, String column, String zone) {
    return !server.isSteady(zone)
        && (layouts.get(table).key().stream().anyMatch(column::equalsIgnoreCase)
            || server.find(table).filter(now -> now.indexOf(column) >= 0).isEmpty()
            || server.hasRepeatedTime(table, column, zone));
  }

  @Override
  public String reload(TableName table) {
    return selection.reload(table);
  }

  @Override
  public boolean acceptsCascades() {
    return selection.spec().acceptsCascades();
  }
}
