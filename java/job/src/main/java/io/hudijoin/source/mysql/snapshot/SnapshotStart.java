package io.hudijoin.source.mysql.snapshot;

import com.github.shyiko.mysql.binlog.event.EventType;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.binlog.Binlog;
import io.hudijoin.source.mysql.binlog.BinlogCursor;
import io.hudijoin.source.mysql.binlog.BinlogFollower;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import io.hudijoin.source.mysql.binlog.BinlogReader;
import io.hudijoin.source.mysql.binlog.Event;
import io.hudijoin.source.mysql.binlog.Event.LogicalClock;
import io.hudijoin.source.mysql.history.TableDefinitions;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;

/**
 * Finds a place in the binlog before which a snapshot sees every transaction. The end is not one:
 * MySQL logs a transaction first, and commits it once the log is synced and a replica has answered.
 *
 * <p>The start of the current file is one, since a rotation waits for those commits. But old rows
 * would undo what has changed since without row events, and may have older layouts. So the place is
 * the latest that can be shown to be safe, which on most servers is the end after a moment's wait.
 */
public record SnapshotStart(Binlog binlog) {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /**
   * Empty if something before {@code end} may be uncommitted that cannot be read under the layouts
   * of now. A later end will do once it has committed.
   */
  public Optional<BinlogOffset> before(BinlogOffset end, TableDefinitions layouts)
      throws IOException {
    String file = end.getFilename();
    boolean committed = new PendingCommits(binlog.server()).await(PATIENCE, false);
    long offset = committed ? end.getPosition() : firstInDoubt(file, end.getPosition());
    String gtids =
        binlog.server().value("SELECT IF(@@global.gtid_mode = 'ON', @@global.gtid_executed, NULL)");
    try (BinlogReader reader = binlog.read(file, offset)) {
      BinlogOffset start = BinlogCursor.at(reader.next().file(), offset, gtids);
      return offset == end.getPosition() || isReadable(reader, start, end, layouts)
          ? Optional.of(start)
          : Optional.empty();
    }
  }

  /**
   * For a server that is never at rest, or holds a commit up. Commits keep the order of the log,
   * and each transaction there names one that had committed before it.
   */
  private long firstInDoubt(String file, long end) throws IOException {
    TreeMap<Long, Long> offsets = new TreeMap<>();
    try (BinlogReader reader = binlog.read(file, Binlog.FIRST_EVENT)) {
      for (Event event = reader.next(); event != null; event = reader.next()) {
        if (!event.file().name().equals(file) || event.start() >= end && offsets.isEmpty()) {
          return end;
        } else if (event.isFirst()) {
          LogicalClock clock = event.logicalClock();
          offsets.headMap(clock.lastCommitted(), true).clear();
          if (event.start() < end) {
            offsets.put(clock.sequenceNumber(), event.start());
          }
        }
      }
    }
    return offsets.isEmpty() ? end : offsets.firstEntry().getValue();
  }

  /** Tries the stretch that the job would read although the snapshot may hold it already. */
  private boolean isReadable(
      BinlogReader reader, BinlogOffset start, BinlogOffset end, TableDefinitions layouts)
      throws IOException {
    // It converts rows, and keeps none.
    BinlogFollower.Sink trial = change -> layouts.images(change.table()).whole(change.after());
    BinlogFollower follower = new BinlogFollower(binlog, layouts, new BinlogCursor(start), trial);
    long last = BinlogPosition.of(end.getFilename(), end.getPosition());
    try {
      for (Event event = reader.next();
          event != null && event.position() < last;
          event = reader.next()) {
        if (event.isStatement() && !isAboutTransaction(event, layouts)) {
          return false;
        }
        follower.accept(event);
      }
      return true;
    } catch (Refusal unreadable) {
      return false;
    }
  }

  private static boolean isAboutTransaction(Event event, TableDefinitions layouts)
      throws IOException {
    return event.type() == EventType.QUERY
        && layouts.decode(event).tokens().takeAny("BEGIN", "COMMIT", "SAVEPOINT", "ROLLBACK", "XA");
  }
}
