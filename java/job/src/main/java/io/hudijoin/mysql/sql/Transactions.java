package io.hudijoin.mysql.sql;

import io.hudijoin.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Follows the statements that open and end transactions. MySQL can log rows and then their
 * rollback, with XA or beside a table that has no transactions. If they were captured, the job
 * stops.
 */
public final class Transactions {
  /** Prepared XA transactions that are known to hold no captured row. */
  private final Set<String> harmless = new HashSet<>();

  private final Map<String, Long> savepoints = new HashMap<>();
  private boolean open;
  private String xid;
  private long capturedEvents;

  public boolean isOpen() {
    return open;
  }

  public void noteCapturedRows() {
    capturedEvents++;
  }

  public void prepare() {
    if (capturedEvents == 0) {
      harmless.add(xid);
    }
    end();
  }

  public void end() {
    open = false;
    capturedEvents = 0;
    savepoints.clear();
  }

  public void follow(Tokens sql) {
    if (sql.take("BEGIN")) {
      open = true;
    } else if (sql.take("COMMIT")) {
      end();
    } else if (sql.take("XA START")) {
      xid = xid(sql);
      open = true;
    } else if (sql.take("XA COMMIT")) {
      harmless.remove(xid(sql));
    } else if (sql.take("XA ROLLBACK")) {
      require(harmless.remove(xid(sql)), "a prepared XA transaction");
    } else if (sql.take("SAVEPOINT")) {
      savepoints.put(sql.next().toLowerCase(Locale.ROOT), capturedEvents);
    } else if (sql.take("ROLLBACK TO")) {
      long then = savepoints.getOrDefault(sql.next().toLowerCase(Locale.ROOT), 0L);
      require(then == capturedEvents, "part of a transaction");
    } else if (sql.take("ROLLBACK")) {
      require(capturedEvents == 0, "a transaction");
      end();
    }
  }

  private static String xid(Tokens sql) {
    StringBuilder xid = new StringBuilder();
    while (!sql.done()) {
      xid.append(sql.next());
    }
    return xid.toString();
  }

  private static void require(boolean harmless, String what) {
    if (!harmless) {
      throw new Refusal(
          "MySQL rolled back " + what + " after it had logged the rows, which the job may hold.",
          Refusal.START_OVER);
    }
  }
}
