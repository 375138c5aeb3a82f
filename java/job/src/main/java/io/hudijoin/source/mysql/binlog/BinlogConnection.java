package io.hudijoin.source.mysql.binlog;

import com.github.shyiko.mysql.binlog.network.Authenticator;
import com.github.shyiko.mysql.binlog.network.ClientCapabilities;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.ErrorPacket;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.SSLRequestCommand;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.debezium.connector.mysql.MySqlConnectorConfig.SecureConnectionMode;
import io.hudijoin.error.Cause;
import io.hudijoin.source.mysql.server.Tls;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.function.BooleanSupplier;

/**
 * The bytes of the events that a server sends, without the packets around them. The binlog client's
 * own loop would gather each event in the heap, and a compressed transaction is one event.
 */
final class BinlogConnection extends InputStream {
  private static final int CONNECT_MILLIS = 30_000;

  /** Silence is the only sign of a connection that was cut without a word. */
  private static final int SILENCE_MILLIS = 10_000;

  private static final int BUFFER_BYTES = 64 << 10;
  private static final int END = 0xfe;
  private static final int ERROR = 0xff;

  /**
   * NONE says that checksums are understood, and asks for none until a file says otherwise. An idle
   * server sends a heartbeat every 200 ms, and waits for a job that is held back.
   */
  private static final String SESSION =
      "SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE',"
          + " @master_heartbeat_period = 200000000, @source_heartbeat_period = 200000000,"
          + " net_write_timeout = 86400";

  private final Socket socket = new Socket();
  private final BooleanSupplier running;
  private final DataInputStream in;
  private int leftInPacket;

  /** Logs in and sends {@code dump}. Reading fails once {@code running} is false. */
  BinlogConnection(MySqlConnectorConfig config, Command dump, BooleanSupplier running)
      throws IOException {
    this.running = running;
    try {
      socket.connect(new InetSocketAddress(config.hostname(), config.port()), CONNECT_MILLIS);
      socket.setSoTimeout(CONNECT_MILLIS);
      PacketChannel channel = new PacketChannel(socket);
      logIn(channel, config);
      channel.write(new QueryCommand(SESSION));
      checked(channel.read());
      channel.write(dump);
      socket.setSoTimeout(SILENCE_MILLIS);
      in = new DataInputStream(new BufferedInputStream(channel.getInputStream(), BUFFER_BYTES));
    } catch (IOException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  private static void logIn(PacketChannel channel, MySqlConnectorConfig config) throws IOException {
    GreetingPacket greeting = new GreetingPacket(checked(channel.read()));
    boolean offered = (greeting.getServerCapabilities() & ClientCapabilities.SSL) != 0;
    if (config.sslModeEnabled() && offered) {
      SSLRequestCommand request = new SSLRequestCommand();
      request.setCollation(greeting.getServerCollation());
      channel.write(request);
      channel.upgradeToSSL(Tls.sockets(config), null);
    } else if (config.sslModeEnabled() && config.sslMode() != SecureConnectionMode.PREFERRED) {
      throw new IOException("MySQL offers no TLS");
    }
    new Authenticator(greeting, channel, null, config.username(), config.password()).authenticate();
    channel.authenticationComplete();
  }

  /** Moves to the first byte of the next event. False if the server has no more to send. */
  boolean nextEvent() throws IOException {
    int marker = read();
    if (marker == ERROR) {
      throw failure(readNBytes(leftInPacket));
    }
    return marker != END;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    read(one, 0, 1);
    return one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (!running.getAsBoolean()) {
      throw new InterruptedIOException("The binlog is no longer wanted");
    }
    try {
      while (leftInPacket == 0 && length > 0) {
        leftInPacket = Integer.reverseBytes(in.readInt()) & 0xffffff;
      }
      int count = Math.min(Math.min(length, leftInPacket), BUFFER_BYTES);
      in.readFully(into, offset, count);
      leftInPacket -= count;
      return count;
    } catch (SocketTimeoutException e) {
      throw new IOException(
          "MySQL has sent no binlog event or heartbeat for " + SILENCE_MILLIS / 1000 + " s");
    } catch (EOFException e) {
      throw new IOException("MySQL closed the binlog connection");
    }
  }

  @Override
  public int available() throws IOException {
    return in.available();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private static byte[] checked(byte[] packet) throws IOException {
    if ((packet[0] & 0xff) == ERROR) {
      throw failure(Arrays.copyOfRange(packet, 1, packet.length));
    }
    return packet;
  }

  private static ServerException failure(byte[] packet) throws IOException {
    ErrorPacket error = new ErrorPacket(packet);
    // MySQL has one error number for all that keeps it from sending the binlog.
    if (error.getErrorMessage().contains("when @@GLOBAL.GTID_MODE =")) {
      throw Cause.SOURCE_SETTING.refusal(
          "MySQL withholds transactions from before a change of gtid_mode, which the job has yet"
              + " to read: "
              + error.getErrorMessage(),
          "set gtid_mode to ON_PERMISSIVE or OFF_PERMISSIVE, and submit again. It can be changed"
              + " back once the job has caught up.");
    }
    return new ServerException(error.getErrorMessage(), error.getErrorCode(), error.getSqlState());
  }
}
