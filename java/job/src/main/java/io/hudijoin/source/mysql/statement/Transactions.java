package io.hudijoin.source.mysql.statement;

import io.hudijoin.error.Refusal;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * Follows the statements that open and end transactions. Beside a table that has no transactions,
 * MySQL can log rows and then their rollback. If they were captured, the job stops.
 */
public final class Transactions {
  private final Map<String, Long> savepoints = new HashMap<>();
  private boolean open;
  private long capturedEvents;

  public boolean isOpen() {
    return open;
  }

  public void noteCapturedRows() {
    capturedEvents++;
  }

  public void end() {
    open = false;
    capturedEvents = 0;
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
      require(then == capturedEvents, "part of a transaction");
    } else if (sql.take("ROLLBACK")) {
      require(capturedEvents == 0, "a transaction");
      end();
    } else {
      return false;
    }
    return true;
  }

  private static void require(boolean harmless, String what) {
    if (!harmless) {
      throw new Refusal(
          "MySQL rolled back " + what + " after it had logged the rows, which the job may hold.",
          Refusal.START_OVER);
    }
  }
}
