package io.hudijoin.source.mysql.history;

import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.cascade.CascadeGraph;
import io.hudijoin.source.mysql.cascade.flink.CascadeFinder;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.statement.Tokens;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.ForeignKey;
import io.hudijoin.source.mysql.table.TableName;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The tables from which foreign keys cascade into those of a job, as the server has them now. */
public final class Ancestors {
  private Ancestors() {}

  /** Refuses a table in a chain that the job's user may not read. */
  public static CascadeGraph graph(Selection selection, Login login, String password) {
    try (JdbcConnection jdbc =
        new JdbcConnection(JdbcConfiguration.empty(), any -> login.connect(password), "`", "`")) {
      ServerLookups server = new ServerLookups(jdbc);
      List<TableName> captured = new ArrayList<>();
      server.each(
          "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES",
          row ->
              captured.add(selection.canonical(new TableName(row.getString(1), row.getString(2)))));
      Map<TableName, ColumnLayout> layouts = new HashMap<>();
      captured.stream()
          .filter(selection::captures)
          .forEach(table -> server.find(table).ifPresent(layout -> layouts.put(table, layout)));
      layouts.forEach(selection::requireFit);
      return addTo(layouts, selection, server);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Adds their layouts to those of the captured tables. */
  public static CascadeGraph addTo(
      Map<TableName, ColumnLayout> layouts, Selection selection, ServerLookups server) {
    return CascadeFinder.find(
        List.copyOf(layouts.keySet()),
        table -> layouts.computeIfAbsent(table, any -> layout(table, server)),
        table -> true,
        selection);
  }

  /** Null if there is no such table. */
  static ColumnLayout layout(TableName table, ServerLookups server) {
    if (server.denies(table)) {
      String account = server.value("SELECT CURRENT_USER()");
      int at = account.lastIndexOf('@');
      throw new Refusal(
          "A foreign key cascades from %s towards a table of the job, whose user may not read it."
              .formatted(table),
          "run GRANT SELECT ON %s TO %s@%s, and submit again."
              .formatted(
                  table.quoted(),
                  Tokens.quote(account.substring(0, at)),
                  Tokens.quote(account.substring(at + 1))));
    }
    return server.find(table).orElse(null);
  }

  /** The captured tables among some layouts, and those that their cascading keys lead to. */
  public static Set<TableName> among(Map<TableName, ColumnLayout> layouts, Selection selection) {
    Set<TableName> reached = new HashSet<>();
    Deque<TableName> next =
        new ArrayDeque<>(layouts.keySet().stream().filter(selection::captures).toList());
    while (!next.isEmpty()) {
      ColumnLayout layout = layouts.get(next.peek());
      if (reached.add(next.pop()) && layout != null && layout.foreignKeys() != null) {
        layout.foreignKeys().stream()
            .filter(ForeignKey::cascades)
            .forEach(key -> next.add(selection.canonical(key.parent())));
      }
    }
    return reached;
  }
}
