package io.hudijoin.mysql;

import io.hudijoin.Refusal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;

/** A place in one server's binlog. {@code gtids} is empty if the server has none. */
record ResumePoint(String serverUuid, String file, long offset, String gtids) {
  static ResumePoint of(String serverUuid, BinlogOffset at) {
    return new ResumePoint(
        serverUuid,
        at.getFilename(),
        at.getPosition(),
        Objects.requireNonNullElse(at.getGtidSet(), ""));
  }

  /** Refuses a place that the server does not have, which no restart would mend. */
  void requireAvailable(Login login, String password) {
    try (Connection server = login.connect(password)) {
      if (!holds(server, "@@global.server_uuid = ?", serverUuid)) {
        throw refusal(login, "is another server than the one that the job has read", "");
      }
      boolean purged;
      boolean foreign;
      if (!gtids.isBlank() && holds(server, "@@global.gtid_mode = ?", "ON")) {
        // A job that began without GTIDs has not seen the first of them, as Flink CDC allows for.
        String read = gtids.replaceAll("(\\p{XDigit}{12}):(\\d+)", "$1:1-$2:$2");
        purged = !holds(server, "GTID_SUBSET(@@global.gtid_purged, ?)", read);
        foreign = !holds(server, "GTID_SUBSET(?, @@global.gtid_executed)", gtids);
      } else {
        purged = true;
        foreign = true;
        ResultSet files = server.createStatement().executeQuery("SHOW BINARY LOGS");
        while (files.next()) {
          purged &= !files.getString(1).equals(file);
          foreign &=
              BinlogPosition.of(file, offset)
                  > BinlogPosition.of(files.getString(1), files.getLong(2));
        }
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
