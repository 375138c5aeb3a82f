package io.hudijoin.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.hudijoin.source.mysql.server.ServerLookups;
import java.io.IOException;
import java.util.function.BooleanSupplier;

/** A server's binlog. Its readers fail once {@code running} is false. */
public record Binlog(MySqlConnectorConfig config, ServerLookups server, BooleanSupplier running) {
  public static final long FIRST_EVENT = 4;

  /** A reader without a server id displaces no other, and is not kept waiting at the end. */
  private static final long NO_SERVER_ID = 0;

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

  private BinlogReader open(Command dump) throws IOException {
    return new BinlogReader(new BinlogConnection(config, dump, running));
  }
}
