package io.hudijoin.source.mysql.preflight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.hudijoin.description.Primary;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.server.Login;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Against a port that turns every client away, as a MySQL with too many connections does. */
class BinlogEndTest {
  /** A packet of 23 bytes with the error 1040. */
  private static final byte[] FULL =
      "\27\0\0\0\377\20\4Too many connections".getBytes(StandardCharsets.ISO_8859_1);

  private final AtomicInteger attempts = new AtomicInteger();
  private ServerSocket port;
  private BinlogEnd end;

  @BeforeEach
  void listen() throws IOException {
    port = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"));
    new Thread(this::turnAway).start();

    end =
        new BinlogEnd(
            new Login("127.0.0.1", port.getLocalPort(), "cdc", "required", null),
            new Primary("", 0),
            "password");
  }

  @AfterEach
  void close() throws IOException {
    end.close();
    port.close();
  }

  @Test
  void catchingUpIsRefusedInTheServersWords() {
    Refusal refusal = catchThrowableOfType(Refusal.class, end::now);
    assertThat(refusal.cause()).isEqualTo(Cause.UNREACHABLE);
    assertThat(refusal.found()).contains("does not answer", "Too many connections");
  }

  @Test
  void measuringLagDoesNotKnockAgainAtOnce() {
    for (int i = 0; i < 3; i++) {
      assertThat(end.ifAnswering()).isEmpty();
    }
    assertThat(attempts).hasValue(1);
  }

  private void turnAway() {
    while (true) {
      try (Socket client = port.accept()) {
        attempts.incrementAndGet();
        client.getOutputStream().write(FULL);
      } catch (IOException closed) {
        return;
      }
    }
  }
}
