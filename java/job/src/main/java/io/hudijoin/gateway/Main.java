package io.hudijoin.gateway;

import io.hudijoin.runtime.cluster.SessionCluster;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.Writer;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import py4j.GatewayServer;

/**
 * The JVM that Python starts. It reads a token and the path of its log from standard input, serves
 * the {@link Gateway} on loopback to whoever knows the token, prints its port, and ends when
 * standard input does.
 */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws IOException {
    PrintStream parent = System.out;
    if (Runtime.version().feature() > SessionCluster.NEWEST_JAVA) {
      parent.println("It is Java " + Runtime.version().feature() + ", which is too new.");
      return;
    }
    System.setOut(System.err);
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    String token = Objects.requireNonNull(in.readLine());
    GatewayServer server =
        new GatewayServer.GatewayServerBuilder(new Gateway(in.readLine()))
            .javaAddress(InetAddress.getByName("127.0.0.1"))
            .javaPort(0)
            .authToken(token)
            .build();
    server.start();
    parent.println("hudijoin-port " + server.getListeningPort());
    parent.flush();
    in.transferTo(Writer.nullWriter());
    // Python has stopped its runs, or has been killed. Either way the last checkpoint stands.
    Runtime.getRuntime().halt(0);
  }
}
