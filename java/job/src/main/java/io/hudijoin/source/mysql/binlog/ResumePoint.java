package io.hudijoin.source.mysql.binlog;

import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.progress.ProgressStore;
import io.hudijoin.source.mysql.server.Login;
import io.hudijoin.source.mysql.server.ServerLookups;
import io.hudijoin.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;

/** A place in one server's binlog. {@code gtids} is empty unless every transaction has one. */
public record ResumePoint(String serverUuid, String file, long offset, String gtids) {
  /** A refill deletes the rows that the server lacks, and it may be an empty replica. */
  static final String IF_TRUSTED = "if that server has the right rows, " + Refusal.REFILL_ALL;

  public static ResumePoint of(String serverUuid, BinlogOffset at) {
    String gtids = Objects.requireNonNullElse(at.getGtidSet(), "");
    return new ResumePoint(serverUuid, at.getFilename(), at.getPosition(), gtids);
  }

  /** Refuses a place that the server does not have, which no restart would mend. */
  public void requireAvailable(Login login, String password, List<String> tables) {
    try (ServerLookups server = new ServerLookups(login, password)) {
      if (!server.uuid().equals(serverUuid)) {
        throw replaced(login, "is another server than the one that the job has read");
      }
      boolean purged = false;
      boolean foreign = false;
      if (!gtids.isBlank()) {
        // A job that began without GTIDs has not seen the first of them, as Flink CDC allows for.
        String read = gtids.replaceAll("(\\p{XDigit}{12}):(\\d+)", "$1:1-$2:$2");
        purged = !server.holds("GTID_SUBSET(@@global.gtid_purged, ?)", read);
        foreign = !server.holds("GTID_SUBSET(?, @@global.gtid_executed)", gtids);
      }
      Map<String, Long> files = server.binlogFiles();
      if (gtids.isBlank() || !server.hasGtids()) {
        purged |= !files.containsKey(file);
      }
      // Even where the GTIDs fit: progress goes by position, so every end would count as reached.
      long place = file.isEmpty() ? 0 : BinlogPosition.of(file, offset);
      foreign |=
          files.keySet().stream()
              .allMatch(each -> place > BinlogPosition.of(each, files.get(each)));
      if (foreign) {
        throw replaced(login, "lacks changes that the job has read, as after a reset or a restore");
      } else if (purged) {
        throw Cause.HISTORY_LOST
            .refusal(
                found(login, "has purged binlog that the job has not read"),
                Refusal.REFILL_ALL + " Keep the binlog for longer than the job may be down.")
            .about(tables);
      }
    }
  }

  private Refusal replaced(Login login, String what) {
    return Cause.SOURCE_REPLACED.refusal(found(login, what), IF_TRUSTED);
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
