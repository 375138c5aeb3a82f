package io.hudijoin.source.mysql.binlog;

import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.server.Login;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;

/** A place in one server's binlog. {@code gtids} is empty unless every transaction has one. */
public record ResumePoint(String serverUuid, String file, long offset, String gtids) {
  public static ResumePoint of(String serverUuid, BinlogOffset at) {
    return new ResumePoint(
        serverUuid,
        at.getFilename(),
        at.getPosition(),
        Objects.requireNonNullElse(at.getGtidSet(), ""));
  }

  /** Refuses a place that the server does not have, which no restart would mend. */
  public void requireAvailable(Login login, String password) {
    try (Connection server = login.connect(password)) {
      if (!holds(server, "@@global.server_uuid = ?", serverUuid)) {
        throw refusal(login, "is another server than the one that the job has read", "");
      }
      boolean purged = false;
      boolean foreign = false;
      if (!gtids.isBlank()) {
        // A job that began without GTIDs has not seen the first of them, as Flink CDC allows for.
        String read = gtids.replaceAll("(\\p{XDigit}{12}):(\\d+)", "$1:1-$2:$2");
        purged = !holds(server, "GTID_SUBSET(@@global.gtid_purged, ?)", read);
        foreign = !holds(server, "GTID_SUBSET(?, @@global.gtid_executed)", gtids);
      }
      if (gtids.isBlank() || !holds(server, "@@global.gtid_mode = ?", "ON")) {
        Map<String, Long> files = Binlog.files(server);
        long place = BinlogPosition.of(file, offset);
        purged |= !files.containsKey(file);
        foreign |=
            files.keySet().stream()
                .allMatch(each -> place > BinlogPosition.of(each, files.get(each)));
      }
      if (foreign) {
        throw refusal(
            login, "lacks changes that the job has read, as after a reset or a restore", "");
      } else if (purged) {
        throw refusal(
            login,
            "has purged binlog that the job has not read",
            " Keep the binlog for longer than the job may be down.");
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean holds(Connection server, String condition, String value)
      throws SQLException {
    try (PreparedStatement statement = server.prepareStatement("SELECT " + condition)) {
      statement.setString(1, value);
      ResultSet row = statement.executeQuery();
      return row.next() && row.getBoolean(1);
    }
  }

  private Refusal refusal(Login login, String what, String advice) {
    return new Refusal(
        "MySQL at %s %s. The job had read up to %s:%d.".formatted(login, what, file, offset),
        Refusal.START_OVER + advice);
  }
}
