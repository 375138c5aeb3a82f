package io.hudijoin.source.mysql.snapshot;

import io.hudijoin.source.mysql.server.ServerLookups;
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
public record PendingCommits(ServerLookups server) {
  /** More than semi-synchronous replication waits by default. */
  private static final Duration PATIENCE = Duration.ofSeconds(12);

  private static final Pattern OWNED_GTID = Pattern.compile("\\d+#\\d+");

  /** Waits until queries see all that is in the binlog now. Returns false if it gives up. */
  public boolean await() {
    return await(PATIENCE, true);
  }

  /**
   * @param counting a busy server always has anonymous transactions. Commits are in order, and a
   *     session has one at a time, so the wait may end after more commits than there are sessions
   */
  boolean await(Duration patience, boolean counting) {
    long start = System.nanoTime();
    Set<String> owned = owned();
    boolean anonymous = hasAnonymous();
    long logged = anonymous && counting ? status("Binlog_cache_use") : 0;
    for (long pause = 50_000; anonymous || !owned.isEmpty(); pause += pause / 4) {
      if (System.nanoTime() - start > patience.toNanos()) {
        return false;
      }
      LockSupport.parkNanos(pause);
      owned.retainAll(owned());
      anonymous = anonymous && hasAnonymous() && !(counting && outnumberSessions(logged));
    }
    return true;
  }

  /** Sessions are counted last, since those that connect meanwhile can log and wait too. */
  private boolean outnumberSessions(long loggedBefore) {
    return status("Binlog_cache_use") - loggedBefore > status("Threads_connected");
  }

  private Set<String> owned() {
    String owned = server.global("gtid_owned");
    return new HashSet<>(OWNED_GTID.matcher(owned).results().map(MatchResult::group).toList());
  }

  private boolean hasAnonymous() {
    return status("Ongoing_anonymous_transaction_count") > 0;
  }

  private long status(String name) {
    return server.first("SHOW GLOBAL STATUS LIKE ?", row -> row.getLong(2), name).orElseThrow();
  }
}
