package io.hudijoin.source.mysql.snapshot;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * MySQL writes a transaction to the binlog, and sends it on, before queries can see it. In between,
 * its session owns a GTID or counts as an ongoing anonymous transaction.
 */
public final class PendingCommits {
  /** More than semi-synchronous replication waits by default. */
  private static final Duration PATIENCE = Duration.ofSeconds(12);

  private static final Pattern OWNED_GTID = Pattern.compile("\\d+#\\d+");

  private PendingCommits() {}

  /** Waits until queries see all that is in the binlog now. Returns false if it gives up. */
  public static boolean await(Connection server) throws SQLException {
    long start = System.nanoTime();
    try (Statement statement = server.createStatement()) {
      Set<String> owned = owned(statement);
      boolean anonymous = status(statement, "Ongoing_anonymous_transaction_count") > 0;
      // A busy server always has some. Commits are in order, and a session has one at a time.
      long enough =
          anonymous
              ? status(statement, "Binlog_cache_use") + status(statement, "Threads_connected")
              : 0;
      for (long pause = 50_000; anonymous || !owned.isEmpty(); pause += pause / 4) {
        if (System.nanoTime() - start > PATIENCE.toNanos()) {
          return false;
        }
        LockSupport.parkNanos(pause);
        owned.retainAll(owned(statement));
        anonymous =
            anonymous
                && status(statement, "Ongoing_anonymous_transaction_count") > 0
                && status(statement, "Binlog_cache_use") <= enough;
      }
      return true;
    }
  }

  private static Set<String> owned(Statement statement) throws SQLException {
    ResultSet row = statement.executeQuery("SELECT @@global.gtid_owned");
    row.next();
    return new HashSet<>(
        OWNED_GTID.matcher(row.getString(1)).results().map(MatchResult::group).toList());
  }

  private static long status(Statement statement, String name) throws SQLException {
    ResultSet row = statement.executeQuery("SHOW GLOBAL STATUS LIKE '" + name + "'");
    return row.next() ? row.getLong(2) : 0;
  }
}
