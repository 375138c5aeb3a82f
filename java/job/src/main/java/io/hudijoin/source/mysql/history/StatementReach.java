package io.hudijoin.source.mysql.history;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.ddl.Milestone.Kind;
import io.hudijoin.source.mysql.history.DdlHistory.Place;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.source.mysql.statement.Write;
import io.hudijoin.source.mysql.table.ColumnLayout;
import io.hudijoin.source.mysql.table.Reachable;
import io.hudijoin.source.mysql.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Stops at a write that is logged as a statement, unless it is shown that it changes no table of
 * the job: not by name, nor through a foreign key, a trigger, a view or a stored function. No
 * message shows the statement, since it holds a table's data.
 */
final class StatementReach {
  private static final String SESSION = "A session with binlog_format=STATEMENT or MIXED ";
  private static final String USE_ROW = "have every session use binlog_format=ROW, then ";

  private final TableDefinitions definitions;
  private final ServerLookups server;
  private final DdlHistory history;

  /** For each table that is known not to be a view, whether it is known to have no trigger. */
  private final Map<TableName, Boolean> plain = new HashMap<>();

  private final Map<TableName, Optional<ColumnLayout>> parents = new HashMap<>();

  StatementReach(TableDefinitions definitions, ServerLookups server, DdlHistory history) {
    this.definitions = definitions;
    this.server = server;
    this.history = history;
  }

  /** What was found out holds until the next DDL. */
  void forget() {
    plain.clear();
    parents.clear();
  }

  /** {@code databases} are as in the session. */
  void requireNone(Write write, List<String> databases, Place place) {
    List<TableName> written = write.written.stream().map(definitions::canonical).toList();
    for (TableName table : written) {
      if (definitions.captures(table) && definitions.layout(table) != null) {
        String found = SESSION + "wrote to %s, so the binlog lacks the rows.".formatted(table);
        throw definitions
            .affected(written.stream().filter(definitions::captures).toList())
            .refusal(Cause.UNLOGGED_CHANGE, found, USE_ROW);
      }
    }
    // The server's own DELETE empties a MEMORY table after a restart, and opens no other.
    if (databases == null && write.emptiesTable()) {
      return;
    }
    List<TableName> exposed = exposed(databases);
    if (exposed.isEmpty()) {
      return;
    }
    if (!write.onlyInserts && (databases == null || databases.isEmpty())) {
      exposed.forEach(table -> requireNoCascade(written, table));
    }
    for (String call : write.calls) {
      if (!server.isBuiltIn(call)) {
        throw unproven("called the stored function " + call, exposed, "");
      }
    }
    for (TableName table : written) {
      if (!isPlain(table, true, place)) {
        throw unproven(
            "wrote to %s, which may have a trigger or be a view".formatted(table),
            exposed,
            " If it is a table without triggers, let the job's user see that with GRANT TRIGGER ON %s, and submit again."
                .formatted(table.quoted()));
      }
    }
    for (TableName table : write.read) {
      if (!isPlain(definitions.canonical(table), false, place)) {
        throw unproven(
            "read %s in a write, which may be a view that calls a stored function".formatted(table),
            exposed,
            " If it is a table, let the job's user see that with GRANT SELECT ON %s, and submit again."
                .formatted(table.quoted()));
      }
    }
  }

  /** The captured tables in the databases that a write opened. */
  private List<TableName> exposed(List<String> databases) {
    List<TableName> captured = definitions.tables().stream().filter(definitions::captures).toList();
    if (databases == null || databases.isEmpty()) {
      return captured;
    }
    List<String> opened =
        databases.stream()
            .map(each -> definitions.canonical(TableName.ofDatabase(each)).database())
            .toList();
    return captured.stream().filter(table -> opened.contains(table.database())).toList();
  }

  private void requireNoCascade(List<TableName> written, TableName captured) {
    Reachable.from(
        Stream.of(captured),
        table -> {
          Optional<ColumnLayout> layout =
              Optional.ofNullable(definitions.layout(table))
                  .or(() -> parents.computeIfAbsent(table, definitions::ask));
          if (written.contains(table) || layout.isEmpty() && !written.isEmpty()) {
            TableName named = written.contains(table) ? table : written.get(0);
            String what = "wrote to %s, from which foreign keys may cascade".formatted(named);
            throw unproven(what, List.of(captured), "");
          }
          return layout.stream().flatMap(ColumnLayout::cascadingParents);
        });
  }

  /** Whether a name stood for no view at a place, and if it is {@code written}, had no trigger. */
  private boolean isPlain(TableName table, boolean written, Place place) {
    if (written
        ? plain.getOrDefault(table, false)
        : plain.containsKey(table) || definitions.layout(table) != null) {
      return true;
    }
    Kind[] doubts =
        written ? new Kind[] {Kind.REPLACED, Kind.TRIGGER_DROPPED} : new Kind[] {Kind.REPLACED};
    // What the server does not have was a temporary table, an alias or a WITH.
    boolean now =
        server.lacks(table)
            || server.find(table).isPresent() && !(written && server.mayHaveTriggers(table));
    boolean proven =
        now && !history.happensAfter(place, table, doubts)
            || history.showsWithoutTriggers(place, table);
    if (proven) {
      plain.put(table, written);
    }
    return proven;
  }

  private Refusal unproven(String what, List<TableName> exposed, String otherFix) {
    String found =
        SESSION
            + "%s, so the binlog may lack rows of %s%s."
                .formatted(what, exposed.get(0), exposed.size() > 1 ? " and other tables" : "");
    return definitions.affected(exposed).refusal(Cause.UNLOGGED_CHANGE, found, USE_ROW, otherFix);
  }
}
