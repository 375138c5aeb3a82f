package io.hudijoin.source.mysql.statement;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.table.TableName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Follows the statements that open and end transactions. Beside a table that has no transactions,
 * MySQL can log rows and then their rollback. If they were captured, the job stops.
 */
public final class Transactions {
  private final Map<String, Long> savepoints = new HashMap<>();

  /** The number of each captured table's last row event. */
  private final Map<TableName, Long> lastEvents = new LinkedHashMap<>();

  private boolean open;
  private long capturedEvents;

  public boolean isOpen() {
    return open;
  }

  public void noteCapturedRows(TableName table) {
    lastEvents.put(table, ++capturedEvents);
  }

  public void end() {
    open = false;
    lastEvents.clear();
    savepoints.clear();
  }

  /** False for a statement that is about something else. */
  public boolean follow(Tokens sql) {
    if (sql.take("BEGIN")) {
      open = true;
    } else if (sql.take("COMMIT")) {
      end();
    } else if (sql.take("SAVEPOINT")) {
      savepoints.put(sql.next().toLowerCase(Locale.ROOT), capturedEvents);
    } else if (sql.take("ROLLBACK TO")) {
      long then = savepoints.getOrDefault(sql.next().toLowerCase(Locale.ROOT), 0L);
      requireNoRowsAfter(then, "part of a transaction");
    } else if (sql.take("ROLLBACK")) {
      requireNoRowsAfter(0, "a transaction");
      end();
    } else {
      return false;
    }
    return true;
  }

  private void requireNoRowsAfter(long event, String what) {
    List<TableName> undone =
        lastEvents.keySet().stream().filter(table -> lastEvents.get(table) > event).toList();
    if (!undone.isEmpty()) {
      String found =
          "MySQL rolled back " + what + " after it had logged the rows, which the job may hold.";
      throw Cause.UNLOGGED_CHANGE.refusal(found, Refusal.REFILL_ALL).about(TableName.spelt(undone));
    }
  }
}
