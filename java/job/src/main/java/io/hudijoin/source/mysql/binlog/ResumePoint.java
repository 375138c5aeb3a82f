package io.hudijoin.source.mysql.binlog;

import io.hudijoin.codec.Json;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.mysql.Selection;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.storage.Location;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;

/**
 * A place in one server's binlog.
 *
 * @param gtids empty unless every transaction has one
 * @param base that of the primary whose file this is
 * @param ahead the GTIDs of later transactions whose rows the job may hold. Null if they are
 *     unknown
 */
public record ResumePoint(
    String serverUuid, String file, long offset, String gtids, long base, String ahead) {
  /** A refill deletes the rows that the server lacks, and it may be an empty replica. */
  static final String IF_TRUSTED = "if that server has the right rows, " + Refusal.REFILL_ALL;

  public static ResumePoint of(String serverUuid, BinlogOffset at) {
    String gtids = Objects.requireNonNullElse(at.getGtidSet(), "");
    Map<String, String> keys = at.getOffset();
    return new ResumePoint(
        serverUuid,
        at.getFilename(),
        at.getPosition(),
        gtids,
        BinlogPosition.base(keys),
        BinlogCursor.ahead(keys));
  }

  public static Optional<ResumePoint> saved(ProgressStore store, String source) {
    return Json.read(bookmark(store, source), ResumePoint.class);
  }

  /** Refuses a place that the server does not have, which no restart would mend. */
  public void requireAvailable(Login login, String password, Selection.Spec source) {
    try (ServerLookups server = new ServerLookups(login, password)) {
      Failover.requireNone(login, source.primary(), server.uuid());
      boolean failedOver = base != source.primary().base();
      boolean purged = false;
      boolean foreign = failedOver && (base > source.primary().base() || !isContinuedBy(server));
      if (!gtids.isBlank()) {
        // A job that began without GTIDs has not seen the first of them, as Flink CDC allows for.
        String read = gtids.replaceAll("(\\p{XDigit}{12}):(\\d+)", "$1:1-$2:$2");
        purged = !server.holds("GTID_SUBSET(@@global.gtid_purged, ?)", read);
        foreign |= !hasExecuted(server, gtids);
      }
      if (!failedOver) {
        Map<String, Long> files = server.binlogFiles();
        purged |= (gtids.isBlank() || !server.hasGtids()) && !files.containsKey(file);
        // Even where the GTIDs fit: progress goes by position, so every end would count as reached.
        foreign |=
            files.keySet().stream()
                .allMatch(each -> position() > base + BinlogPosition.of(each, files.get(each)));
      }
      if (foreign) {
        throw Cause.SOURCE_REPLACED.refusal(
            found(login, "lacks changes that the job has read, as after a reset or a restore"),
            IF_TRUSTED);
      } else if (purged) {
        throw Cause.HISTORY_LOST
            .refusal(
                found(login, "has purged binlog that the job has not read"),
                Refusal.REFILL_ALL + " Keep the binlog for longer than the job may be down.")
            .about(source.names());
      } else if (failedOver && (ahead == null || !hasExecuted(server, ahead))) {
        throw Cause.HISTORY_LOST
            .refusal(
                found(login, "has taken over, and may lack rows that the job has loaded"),
                Refusal.REFILL_ALL)
            .about(source.names());
      }
    }
  }

  boolean isContinuedBy(ServerLookups server) {
    return !gtids.isBlank() && server.hasGtids() && hasExecuted(server, gtids);
  }

  public long position() {
    return base + (file.isEmpty() ? 0 : BinlogPosition.of(file, offset));
  }

  private static boolean hasExecuted(ServerLookups server, String set) {
    return server.holds("GTID_SUBSET(?, @@global.gtid_executed)", set);
  }

  private String found(Login login, String what) {
    return "MySQL at %s %s. The job had read up to %s:%d.".formatted(login, what, file, offset);
  }

  /**
   * Where a source would resume, for a check to ask MySQL whether it can. It is posted as a
   * checkpoint is taken, so the saved state is never further on, and a refusal never too early.
   */
  public static Location bookmark(ProgressStore store, String source) {
    return store.file(source + ":binlog");
  }
}
