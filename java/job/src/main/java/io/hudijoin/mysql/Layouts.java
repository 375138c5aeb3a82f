package io.hudijoin.mysql;

import io.debezium.relational.history.TableChanges.TableChange;
import io.hudijoin.Refusal;
import io.hudijoin.mysql.CapturedTable.Used;
import io.hudijoin.mysql.sql.Layout;
import io.hudijoin.mysql.sql.Statement;
import io.hudijoin.mysql.sql.TableName;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** The captured tables as they are at the place that the binlog is being read. */
final class Layouts implements Statement.Scope {
  private final Selection selection;
  private final Lookups server;
  private final CharacterSets text;
  private final Map<TableName, Layout> layouts = new HashMap<>();
  private final Map<TableName, RowImages> images = new HashMap<>();

  Layouts(Collection<TableChange> saved, Selection selection, Lookups server) {
    this.selection = selection;
    this.server = server;
    text = new CharacterSets(server);
    saved.forEach(carrier -> layouts.put(Carrier.name(carrier.getId()), Carrier.layout(carrier)));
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
    return layouts.containsKey(table)
        ? images.computeIfAbsent(
            table, any -> new RowImages(table, layouts.get(table), selection, server, text))
        : null;
  }

  /** Returns the table's new carrier. */
  TableChange apply(Statement.Change change) {
    TableName table = selection.canonical(change.table());
    selection.requireFit(table, change.layout());
    layouts.put(table, change.layout());
    images.remove(table);
    return Carrier.forBinlog(table, change.layout(), selection);
  }

  /** A statement is logged in the character set of the client that sent it. */
  Statement decode(BinlogEvents.Query query) {
    String ascii = new String(query.sql(), StandardCharsets.US_ASCII);
    String characterSet =
        query.collation() == 0 || ascii.chars().allMatch(c -> c < 0x80)
            ? "utf8mb4"
            : server.remember(
                "SELECT CHARACTER_SET_NAME FROM information_schema.COLLATIONS WHERE ID = "
                    + query.collation());
    return new Statement(
        text.decoder(characterSet).apply(query.sql()), query.database(), query.sqlMode());
  }

  @Override
  public boolean captures(TableName table) {
    return selection.captures(table);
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

  @Override
  public Layout ask(TableName table) {
    return server.layout(table);
  }

  @Override
  public String collationOfDatabase(String database) {
    return server.collationOfDatabase(database);
  }

  @Override
  public String defaultOf(String characterSet) {
    return server.defaultOf(characterSet);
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
