package io.hudijoin.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A server's binlog. Its readers fail once {@code running} is false. */
public record Binlog(MySqlConnectorConfig config, MySqlConnection jdbc, BooleanSupplier running) {
  public static final long FIRST_EVENT = 4;

  /** A reader without a server id displaces no other, and is not kept waiting at the end. */
  private static final long NO_SERVER_ID = 0;

  private static final int PING_SECONDS = 5;

  /** From a place on, without end. */
  BinlogReader follow(String file, long offset) throws IOException {
    return open(new DumpBinaryLogCommand(config.serverId(), file, offset));
  }

  /** All transactions but these, without end. */
  BinlogReader follow(GtidSet read) throws IOException {
    return open(new DumpBinaryLogGtidCommand(config.serverId(), "", FIRST_EVENT, read));
  }

  /** From a place to the present end. */
  public BinlogReader read(String file, long offset) throws IOException {
    return open(new DumpBinaryLogCommand(NO_SERVER_ID, file, offset));
  }

  /** The sizes of the files that the server still has, oldest first. */
  Map<String, Long> files() throws IOException {
    try {
      // The server ends a connection that idles. This closes it here too, so that a new one opens.
      jdbc.connection().isValid(PING_SECONDS);
      return files(jdbc.connection());
    } catch (SQLException e) {
      throw new IOException("MySQL did not list its binlog files", e);
    }
  }

  public static Map<String, Long> files(Connection server) throws SQLException {
    try (Statement statement = server.createStatement()) {
      Map<String, Long> sizes = new LinkedHashMap<>();
      ResultSet rows = statement.executeQuery("SHOW BINARY LOGS");
      while (rows.next()) {
        sizes.put(rows.getString(1), rows.getLong(2));
      }
      return sizes;
    }
  }

  private BinlogReader open(Command dump) throws IOException {
    return new BinlogReader(new BinlogConnection(config, dump, running));
  }
}
