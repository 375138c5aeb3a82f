package io.hudijoin.source.mysql.binlog;

import io.hudijoin.progress.ProgressEntry;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.sql.Statement;
import java.util.Map;

/** A binlog file and an offset in it as one number that rises as the log grows. */
public final class BinlogPosition {
  /** Where a server says that its binlog ends. */
  public record End(String server, String file, long offset) {
    public static End of(String server, Connection connection) throws SQLException {
      try (Statement statement = connection.createStatement()) {
        ResultSet status;
        try {
          status = statement.executeQuery("SHOW BINARY LOG STATUS");
        } catch (SQLSyntaxErrorException olderServer) {
          status = statement.executeQuery("SHOW MASTER STATUS");
        }
        status.next();
        return new End(server, status.getString(1), status.getLong(2));
      }
    }
  }

  private BinlogPosition() {}

  public static long of(String file, long offset) {
    return Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << Integer.SIZE | offset;
  }

  /** Every transaction that ends at or before Debezium's offset has been put out. */
  public static long of(Map<String, ?> debeziumOffset) {
    String file = (String) debeziumOffset.get("file");
    return file.isEmpty()
        ? ProgressEntry.IN_SNAPSHOT
        : of(file, ((Number) debeziumOffset.get("pos")).longValue());
  }
}
