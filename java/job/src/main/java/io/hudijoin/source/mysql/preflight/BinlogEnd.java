package io.hudijoin.source.mysql.preflight;

import io.hudijoin.description.Primary;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.binlog.BinlogPosition;
import io.hudijoin.source.mysql.binlog.Failover;
import io.hudijoin.source.mysql.server.Login;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.util.IOUtils;

/**
 * Asks a server where its binlog ends, as a {@link BinlogPosition}. Catching up and lag are
 * measured against that. A call blocks until the server answers or times out.
 */
public final class BinlogEnd implements AutoCloseable {
  /** A server blocks a host that fails to connect too often. */
  private static final Duration RETRY = Duration.ofSeconds(5);

  private final Login login;
  private final Primary primary;
  private final String password;
  private volatile Catalog kept;
  private long retryAtNanos = System.nanoTime();

  public BinlogEnd(Login login, Primary primary, String password) {
    this.login = login;
    this.primary = primary;
    this.password = password;
  }

  /**
   * Refuses a server that does not answer, or is another. It connects anew, so it waits for no
   * other call.
   */
  public long now() {
    try (Catalog server = Connections.open(login, password)) {
      return end(server);
    }
  }

  private long end(Catalog server) {
    Failover.requireNone(login, primary, server.uuid());
    return primary.base() + server.requireBinlog().end();
  }

  /** Empty while the server does not answer. The connection is kept for the next call. */
  public synchronized Optional<Long> ifAnswering() {
    if (System.nanoTime() - retryAtNanos < 0) {
      return Optional.empty();
    }
    try {
      Catalog server = Objects.requireNonNullElseGet(kept, () -> Connections.open(login, password));
      kept = server;
      return Optional.of(end(server));
    } catch (Refusal away) {
      close();
      retryAtNanos = System.nanoTime() + RETRY.toNanos();
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(kept);
    kept = null;
  }
}
